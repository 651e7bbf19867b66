"""Which rows make up a word, and what each adds to the trained model."""

import json

import numpy as np
import pytest
from helpers import TOPICS
from reference import (
    entries_of_word,
    random_features,
)

from glyph_hf import WordVectors
from glyph_hf.training.options import TrainOptions
from glyph_hf.training.word2vec import objective
from glyph_hf.training.word2vec.composition import Layout, compose


def entries_of(arch, word, non_compositional=()):
    """The input entries and the target entries of `word`, each as (section, forward, update)."""
    words = ["河海", "海河", "海", "5G"]
    options = TrainOptions(output_dir="x", arch=arch).resolved()
    layout = Layout(words, options, random_features("河海"))

    def section_of(row):
        if row < layout.word_count:
            return "word"
        if row < layout.first_term:
            return "character"
        assert row < layout.first_output
        is_frozen = any(rows.start <= row < rows.stop for rows, _ in layout.frozen())
        return "glyph" if is_frozen else "radical"

    def described(composition):
        entries = entries_of_word(composition, words.index(word))
        return [(section_of(row), forward, update) for row, forward, update in entries]

    inputs, targets = compose(words, np.ones(len(words)), layout, options, non_compositional)
    return described(inputs), described(targets)


def test_each_architecture_has_exactly_its_terms():
    word = [("word", 1, 1)]
    characters = [("character", 0.5, 1)] * 2
    radicals = [("radical", 0.5, 1)] * 2
    glyphs = [("glyph", 0.5, 0)] * 2
    assert entries_of("cbow", "河海") == (word, [])
    assert entries_of("cbow+cwe", "河海") == (word + characters, [])
    assert entries_of("cbow+cwe+mge", "河海") == (word + characters, radicals)
    assert entries_of("skipgram+cwe+ctxg", "河海") == (word + characters + glyphs, [])
    assert entries_of("cbow+cwe+targ", "河海") == (word + characters, glyphs)
    assert entries_of("cbow+cwe+ctxg", "5G") == (word, [])
    assert entries_of("cbow+cwe+mge", "海河", non_compositional={"海河"}) == (word, [])


@pytest.mark.parametrize("arch", ["cbow+cwe+mge", "cbow+cwe+ctxg", "cbow+cwe+targ"])
def test_each_term_reaches_the_trained_vectors(train, arch):
    with_term = WordVectors.from_pretrained(train(arch)).vectors
    without = WordVectors.from_pretrained(train("cbow+cwe")).vectors
    assert np.abs(with_term - without).max() > 0.05
    if not arch.endswith("mge"):
        with_blank_glyphs = WordVectors.from_pretrained(train(arch, glyph_scale=0)).vectors
        np.testing.assert_allclose(with_blank_glyphs, without, atol=1e-5)


def test_characters_place_an_unknown_word_and_positions_tell_its_order(train, model):
    single = WordVectors.from_pretrained(train("skipgram+cwe"))
    by_position = WordVectors.from_pretrained(model)
    assert single.most_similar("鯊鮭", topn=1)[0][0] in TOPICS[1]
    np.testing.assert_allclose(single["魚漁"], single["漁魚"])
    assert not np.allclose(by_position["金銅"], by_position["銅金"])


def test_non_compositional_words_teach_their_characters_nothing(train, tmp_path):
    (tmp_path / "list.txt").write_text("池塘\n", encoding="utf-8")
    folder = train("skipgram+cwe", non_compositional=tmp_path / "list.txt")
    characters = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))["characters"]
    assert "池" not in characters
    assert "鯉" in characters


@pytest.mark.parametrize("char_mode", [pytest.param("single", marks=pytest.mark.slow), "position"])
def test_glyphs_that_are_added_once_give_the_same_model(train, monkeypatch, tmp_path, char_mode):
    def layout_without_folding(*arguments, **keywords):
        return Layout(*arguments, **keywords | {"fold": False})

    once = WordVectors.from_pretrained(train(None, char_mode=char_mode))
    monkeypatch.setattr(objective, "Layout", layout_without_folding)
    folder = train(None, char_mode=char_mode, output_dir=tmp_path / "out")
    each_time = WordVectors.from_pretrained(folder)
    words = [*once.index_to_key, "醫學", "鱧魚"]
    assert not np.array_equal(once[words], each_time[words])
    np.testing.assert_allclose(once[words], each_time[words], atol=1e-3)
