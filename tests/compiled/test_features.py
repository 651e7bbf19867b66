"""Compiled text vectors against the rule in plain Python, summed in float64."""

from functools import cache

import numpy as np
import pytest
from helpers import FIXTURES, TOPICS, plant_corpus
from hypothesis import given
from hypothesis import strategies as st

import glyph_hf
from glyph_hf.models.pooling import TextFeatures
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.text_encoder import TextEncoder

PIECES = [
    *TOPICS[0],
    *"医生 醫 院 鱧 鯖 𠮷 乾 干 幹 了解 瞭解 后 後".split(),
    *"国务院台湾事务办公室 醫苼 図書館 カ量 々".split(),
    *"java Java GPT wifi Wi Fi ab x 4 07 . - _ % C++ +++ é ß Ａ ① T恤 😀 ， …".split(),
    *[" ", "\n", "\0", "\u0301", "\u200b"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
word_lists = st.lists(st.lists(st.sampled_from(PIECES), max_size=3).map("".join), max_size=5)


@pytest.fixture(scope="module")
def folders(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("latin")
    latin = plant_corpus(folder / "a.txt", [[*TOPICS[0], "java", "WiFi", "4", "ab", "Straße"]])
    (folder / "terms.txt").write_text("C++\n+++\n", encoding="utf-8")
    (folder / "vectors.txt").write_text("醫生 1 0\nＡ 0 1\na 1 1\n後 2 1\n后 1 2\n", "utf-8")
    return {
        "bundled": glyph_hf.bundled_model(),
        "trained": train(corpus=latin, segmenter="rjieba", user_dict=folder / "terms.txt"),
        "han only": train(segmenter="rjieba", keep="han", user_dict=folder / "terms.txt"),
        "no characters": train("skipgram"),
        "imported": folder / "vectors.txt",
        **{name: FIXTURES / name for name in ("format-1/words", "format-3/int8", "format-3/rnn")},
    }


@cache
def opened(folder):
    model = open_model(folder)
    return model, TextEncoder(model), TextFeatures(model.lexicon)


def by_the_rule(model, features, text):
    words = model.lexicon.segmenter.words(text) if isinstance(text, str) else text
    tensors = model.tensors
    total = np.zeros(model.dim)
    weight = 0.0
    for word, (_, ids) in zip(words, features.of(words), strict=True):
        for feature in ids:
            subword = feature - features.first_subword
            row = tensors["text_offsets"][feature] if subword < 0 else model.subword_vector(subword)
            total += tensors["text_weights"][feature] * row
            weight += tensors["text_weights"][feature]
        if not ids and (vector := model.vector(word)) is not None:
            total += vector
            weight += 1
    return total / (weight or 1) @ tensors["text_projection"]


@pytest.mark.parametrize(
    "name",
    [
        *["bundled", "trained", "han only", "no characters", "imported"],
        *["format-1/words", "format-3/int8", "format-3/rnn"],
    ],
)
@given(batch=st.lists(texts, max_size=4) | st.lists(texts | word_lists, max_size=3))
def test_vectors_follow_the_rule(folders, name, batch):
    model, encoder, features = opened(folders[name])
    expected = np.reshape([by_the_rule(model, features, text) for text in batch], (-1, model.dim))
    np.testing.assert_allclose(encoder.encode(batch), expected, atol=2e-5)


@given(batch=st.lists(texts, min_size=1, max_size=4))
def test_the_words_that_each_text_has(batch):
    model, encoder, features = opened(glyph_hf.bundled_model())
    _, used = encoder.encode_with_words(batch)
    for row, text in enumerate(batch):
        parts = features.parts(model.lexicon.segmenter.words(text))
        rows = {feature - features.first_word for word in parts for feature in word}
        assert used[[row]].indices.tolist() == sorted(row for row in rows if row >= 0)
