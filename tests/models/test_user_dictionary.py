"""How a user's dictionary changes the cutting of a text."""

import pytest
from helpers import CASES, python

from glyph_hf.hanzi.characters import text_rules
from glyph_hf.io.word_lists import read_dictionary
from glyph_hf.models.segmentation import Segmenter


@pytest.mark.parametrize("segmenter", ["rjieba", pytest.param("jieba", marks=pytest.mark.slow)])
def test_a_dictionary_competes_in_the_lattice(segmenter):
    words = read_dictionary(CASES / "d-kimono.txt") | {"大学": 0, "C++": 0, "甲乙丙鸡排": 0}
    cut = Segmenter(text_rules(segmenter, user_words=words)).words
    assert cut("产品和服务") == ["产品", "和", "服务"]
    assert cut("大学生穿和服学C++吃甲乙丙鸡排") == "大学生 穿 和服 学 C++ 吃 甲乙丙鸡排".split()


@pytest.mark.slow
def test_segment_takes_a_dictionary():
    command = ["-m", "glyph_hf", "segment", "--user-dict", CASES / "d-upper.txt"]
    assert "甲乙丙鸡排" in python(*command, input="我们去吃甲乙丙鸡排。").stdout.split()
