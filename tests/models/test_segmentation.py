"""Normalising a text and cutting it into words."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from models.sample_texts import JIEBA, SEGMENTERS, texts

from glyph_hf.hanzi.characters import default_segmenter, text_rules
from glyph_hf.io.word_lists import read_words
from glyph_hf.models.segmentation import MAX_WORD_LENGTH, Segmenter

CRF_RULES = text_rules("crf")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("醫生在醫院工作。", ["醫生", "在", "醫院", "工作"]),
        ("\u2f08\u2f1d", ["人口"]),
        ("\u2e9f\u89aa", ["母親"]),
        ("\uf90a屬", ["金屬"]),
        ("ＡＢＣ１２３", ["ABC123"]),
        ("醫\ufe00\u200b\u00ad生\U000e0100", ["醫生"]),
        ("𠮷，𩸙，〇，々", ["𠮷", "𩸙", "〇", "々"]),
        ("卡拉OK", ["卡拉", "OK"]),
        ("T恤，5G，iPhone，2024，3.5%", ["T恤", "5G", "iPhone"]),
        ("ㄅㄆㄇ cafe\u0301", ["ㄅㄆㄇ", "café"]),
        ("好😀\ue000嗎", ["好", "嗎"]),
        ("", []),
    ],
)
def test_stated_rules(text, words):
    assert default_segmenter().words(text) == words


def test_keep_han_drops_other_words():
    assert Segmenter(text_rules(keep="han")).words("5G手機和T恤") == ["手機", "和"]


def test_any_space_separates_cut_text():
    assert Segmenter(text_rules("whitespace")).words("醫生\u3000在\t醫院   工作\u00a0。") == [
        "醫生",
        "在",
        "醫院",
        "工作",
    ]


def test_rjieba_cuts_traditional_text_as_it_cuts_simplified():
    text = "仁德國小的學生參加發表會"
    assert default_segmenter().words(text) != JIEBA.words(text)
    traditional, simplified = map(
        default_segmenter().words, ["我們參加國際會議", "我们参加国际会议"]
    )
    assert list(map(len, traditional)) == list(map(len, simplified))


@given(texts)
def test_normalising_twice_changes_nothing(text):
    normalize = default_segmenter().normalize
    assert normalize(normalize(text)) == normalize(text)


@given(texts, st.sampled_from(SEGMENTERS))
def test_nothing_is_lost_and_offsets_point_into_the_text(text, segmenter):
    assert "".join(segmenter.tokens(segmenter.normalize(text))) == segmenter.normalize(text)
    assert "".join(segmenter.cut_as_given(text)) == text
    found = segmenter.words_with_offsets(text)
    assert [word for word, _ in found] == segmenter.words(text)
    for word, (start, end) in found:
        assert word in segmenter.normalize(text[start:end])


@given(st.integers(0, 600), st.integers(500, 530))
def test_a_long_run_is_found_wherever_it_starts(start, length):
    parts = []

    class Recorder:
        def cut(self, text):
            parts.append(text)
            return [text]

    Segmenter(CRF_RULES, Recorder()).tokens("，" * start + "啊" * length + "，")
    assert max(part.count("啊") for part in parts) == min(length, 512)


@pytest.mark.parametrize("segmenter", SEGMENTERS)
@pytest.mark.parametrize("character", "啊𠮷a7")
def test_a_long_run_reaches_the_cutter_in_short_pieces(segmenter, character):
    pieces = segmenter.tokens(character * 30_000)
    assert sum(map(len, pieces)) == 30_000
    assert max(map(len, pieces)) <= MAX_WORD_LENGTH


def test_user_dictionary(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("卡拉OK 10 n\r\n\r\nC++\r\n臺南市政府 nz\r\nＡＩ\t3\r\n", encoding="utf-8-sig")
    assert read_words(path) == ["卡拉OK", "C++", "臺南市政府", "AI"]
    segmenter = pickle.loads(
        pickle.dumps(Segmenter(text_rules(keep="han", user_words=read_words(path))))
    )
    assert segmenter.words("臺南市政府唱卡拉OK學C++寄MAIL用AI") == [
        "臺南市政府",
        "唱",
        "卡拉OK",
        "學",
        "C++",
        "寄",
        "用",
        "AI",
    ]
