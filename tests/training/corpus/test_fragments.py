"""The segmenter's guesses that are no words."""

import random

import pytest
from helpers import TOPICS

import glyph_hf
from glyph_hf.training.corpus.discovery import known_words
from glyph_hf.training.corpus.fragments import find_fragments

COMMON = {"的": 900_000, "與": 6000, "以": 4000, "今": 9000, "廟": 900, "圈": 300, "恩": 100}
WORDS = {"鴻海": 70, "賴清德": 120, "台積電": 380, "嘻哈": 150, "達悟族": 75}


def fragments_among(guesses):
    return find_fragments(COMMON | WORDS | guesses, known_words(["之乎者也"]), WORDS)


@pytest.mark.parametrize(
    ("guess", "word"),
    [
        ("與鴻海", "鴻海"),
        ("賴清德以", "賴清德"),
        ("賴清德今", "賴清德"),
        ("廟廟", "廟"),
        ("積電", "台積電"),
        ("這座", "座"),
    ],
)
def test_a_fragment_stands_for_its_word(guess, word):
    assert fragments_among({guess: 6}) == {guess: word}


@pytest.mark.parametrize(
    "guess", "嘻哈圈 恩恩 達悟 綠能 線上 王建中 于美人 這個 之乎者也 A的".split()
)
def test_a_name_or_a_word_is_kept(guess):
    assert fragments_among({guess: 6}) == {}


def test_a_fragment_of_a_fragment_stands_for_the_word():
    assert fragments_among({"與鴻海": 20, "與鴻海以": 5})["與鴻海以"] == "鴻海"


def test_training_counts_a_fragment_as_its_word(tmp_path):
    chance = random.Random(0)
    every = [word for topic in TOPICS for word in topic if len(word) > 1]
    names = ["鴻海"] * 200 + ["與鴻海"] * 20
    texts = ["，".join([*chance.choices(every, k=6), name]) for name in names]
    options = {"texts": texts, "dim": 4, "subsample": 0, "no_evaluation": True}
    assert "與鴻海" in glyph_hf.train(**options, no_discover=True, output_dir=tmp_path / "plain")
    vectors = glyph_hf.train(**options, output_dir=tmp_path / "default")
    assert "與鴻海" not in vectors
    assert vectors._stored.lexicon.word_counts()["鴻海"] == len(names)
