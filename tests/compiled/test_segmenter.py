"""The compiled segmenter against rjieba itself, which `Segmenter.tokens` calls."""

import gzip
import lzma
import random
from functools import cache

import numpy as np
import pytest
from helpers import DATA
from hypothesis import given, settings
from hypothesis import strategies as st
from models.sample_texts import SEGMENTERS, texts

from glyph_hf.compiled.segmenter import CompiledSegmenter
from glyph_hf.hanzi.characters import text_rules
from glyph_hf.hanzi.jieba_dictionary import dictionary_columns
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.vectors.loading import open_model

PIECES = [
    *"研究 研究生 生命 起源 臺灣 台湾 銀行 行长 的 了 在 我們 蔡 英文 龘".split(),
    *"𠀀 𰀀 㐀 鿕 鿖 々 〇".split(),
    *"a Z 0 9 ab . _ - % + # & C++ c# AT&T T恤 卡拉OK é あ ² ， 。".split(),
    *[" ", "\t", "\r", "\n", "\0"],
]
mixed_texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
user_words = st.lists(st.sampled_from(PIECES[:-7]), min_size=1, max_size=3).map("".join)
cutter_of = cache(CompiledSegmenter)


def assert_cuts_alike(cutter, text):
    text = cutter.normalize(text)
    expected = Segmenter.tokens(cutter, text)
    assert cutter.tokens(text) == expected
    assert np.diff(cutter.cut(text).edges).tolist() == list(map(len, expected))


@given(texts | mixed_texts, st.sampled_from(SEGMENTERS))
def test_any_text(text, segmenter):
    assert_cuts_alike(cutter_of(segmenter), text)


@given(st.sampled_from(PIECES), st.sampled_from(PIECES), st.integers(60, 1100))
@settings(max_examples=50)
def test_long_runs(first, second, times):
    for segmenter in (SEGMENTERS[0], SEGMENTERS[2]):
        assert_cuts_alike(cutter_of(segmenter), "我" + (first + second) * times)


@given(
    st.dictionaries(user_words, st.sampled_from([0, 3, 10**4, 10**8]), max_size=25), st.randoms()
)
@settings(max_examples=20)
def test_user_dictionaries(counts, chance):
    cutter = CompiledSegmenter(Segmenter(text_rules(user_words=counts)))
    parts = random.Random(chance.getrandbits(32)).choices([*PIECES, *counts], k=3000)
    assert_cuts_alike(cutter, "".join(parts))


def test_characters_at_random_go_through_the_hmm_alike():
    points = np.random.default_rng(0).integers(0x4E00, 0xA000, 50_000)
    assert_cuts_alike(cutter_of(SEGMENTERS[0]), "".join(map(chr, points)))


def test_it_knows_jiebas_words_from_the_users():
    cutter = CompiledSegmenter(Segmenter(text_rules(user_words=["醫生鯉魚", "醫院"])))
    for word in [
        "醫生鯉魚",
        "醫院",
        "醫生",
        "醫生鯉",
        "T恤",
        "龘龘",
        *dictionary_columns().words[::500],
    ]:
        assert cutter.in_dictionary(word) == Segmenter.in_dictionary(cutter, word), word


@pytest.mark.slow
def test_real_text_with_the_bundled_models_dictionary():
    """The start of each file. `benchmarks/texts.py cutting` compares all of the wide corpus."""
    paths = [*DATA.glob("corpus/*.txt.gz"), *DATA.glob("general/*.txt.xz")]
    if not paths:
        pytest.skip("the wide corpus is not in ../shared/data")
    cutter = CompiledSegmenter(open_model(None).lexicon.segmenter)
    for path in paths:
        with (gzip if path.suffix == ".gz" else lzma).open(path, "rt", encoding="utf-8") as file:
            assert_cuts_alike(cutter, file.read(100_000))
