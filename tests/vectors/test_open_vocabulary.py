"""Every word counts: numbers, Latin words, and words that the model never saw."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import python

import glyph_hf
from glyph_hf import WordVectors
from glyph_hf.models.subwords import subwords_of_word
from glyph_hf.vectors.stored import StoredModel


@pytest.mark.parametrize(
    "pair", [("如何安裝 Python", "如何安裝 Docker"), ("307 公車路線", "262 公車路線")]
)
def test_nothing_vanishes(bundled, model, pair):
    for vectors in (bundled, WordVectors.from_pretrained(model)):
        first, second = vectors.encode(pair, normalize=True)
        assert first @ second < 0.98


@pytest.mark.slow
def test_an_unknown_latin_word_has_one_vector_everywhere(model):
    from transformers import AutoModel, AutoTokenizer

    vectors = WordVectors.from_pretrained(model)
    np.testing.assert_array_equal(vectors["WiFi"], vectors["WIFI"])
    opened = f"glyph_hf.WordVectors.from_pretrained({str(model)!r})"
    code = f"import glyph_hf; print({opened}['WiFi'].tolist())"
    np.testing.assert_array_equal(json.loads(python("-c", code).stdout), vectors["WiFi"])
    inputs = AutoTokenizer.from_pretrained(model)("WiFi 262", return_tensors="pt")
    hidden = AutoModel.from_pretrained(model)(**inputs).last_hidden_state[0].detach()
    np.testing.assert_allclose(hidden, vectors[["WiFi", "262"]], atol=1e-6)


@pytest.mark.slow
def test_plain_and_han_models_have_no_such_vectors(train):
    for folder in (train("skipgram"), train(keep="han")):
        with pytest.raises(KeyError):
            WordVectors.from_pretrained(folder)["WiFi"]


def test_a_word_is_composed_from_the_known_words_in_it(bundled):
    stored = StoredModel.load(Path(glyph_hf.bundled_model()))
    lexicon = stored.lexicon
    parts = subwords_of_word(lexicon, "醫院鋼鐵")
    assert {lexicon.first_word + bundled.get_index(w) for w in ("醫院", "鋼鐵")} <= set(parts)
    characters = sum(map(stored.subword_vector, parts[:4]))
    expected = (characters + 2 * bundled["醫院"] + 2 * bundled["鋼鐵"]) / 8
    np.testing.assert_allclose(bundled["醫院鋼鐵"], expected, atol=1e-6)


def test_composed_words_are_counted(model, tmp_path):
    (tmp_path / "p.txt").write_text("醫生 護士 9\n醫學 鯉魚 1\n醫學 藥 7\n", encoding="utf-8")
    result = glyph_hf.evaluate(model, pairs=tmp_path / "p.txt", oov="compose")["pairs"]
    assert (result["words"], result["composed"], result["missing"]) == (5, 1, 0)
