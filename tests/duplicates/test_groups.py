"""What `find_duplicates` takes, and how it makes groups of pairs."""

import random
from itertools import product
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import GlyphError, SearchIndex, find_duplicates
from glyph_hf.duplicates import loose
from glyph_hf.duplicates.describing import describe
from glyph_hf.duplicates.judging import Judge

TEXTS = ["如何退貨", "鯉魚", "如何申請補助", "如何退货？", "如何申请补助", " 如何退貨 "]


@pytest.mark.parametrize("container", [list, tuple, iter, np.array, pd.Series])
def test_groups_are_positions_in_any_iterable(container):
    assert find_duplicates(container(TEXTS)) == [[0, 3, 5], [2, 4]]


@pytest.mark.parametrize("threshold", [None, 0.9])
@pytest.mark.parametrize("texts", [[], [""], ["鯉魚"], ["鯉魚", "醫生"]])
def test_there_may_be_no_groups(texts, threshold):
    assert find_duplicates(texts, threshold) == []


def test_a_null_keeps_its_position_and_counts_as_an_empty_text():
    assert find_duplicates([None, "鯉魚", "鲤鱼"]) == [[1, 2]]
    assert find_duplicates([None, "鯉魚", " ", float("nan"), pd.NA]) == [[0, 2, 3, 4]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("texts", "如何退貨"),
        ("texts", None),
        ("texts", ["如何退貨", 7]),
        ("texts", [["如何", "退貨"]]),
        ("texts", pd.DataFrame({"text": TEXTS})),
        ("threshold", 0),
        ("threshold", 90),
        ("threshold", "0.9"),
        ("threshold", True),
        ("threshold", float("nan")),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(GlyphError, match=f"`{name}`"):
        find_duplicates(**{"texts": TEXTS, name: value})


def test_a_threshold_gives_looser_groups_but_keeps_numbers_and_names_apart(bundled):
    question = "請問民眾想要到{}的戶政事務所辦理{}的時候應該準備哪些證明文件以及費用"
    fillings = ("台北", "第一類"), ("台北", "那第一類"), ("台北", "第二類"), ("台南", "第一類")
    texts = [question.format(city, service) for city, service in fillings]
    assert find_duplicates(texts) == []
    assert find_duplicates(texts, threshold=0.9) == [[0, 1]]

    index = SearchIndex.from_texts(texts, bundled, list("abcd"))
    assert index.duplicates() == []
    assert index.duplicates(0.9) == [["a", "b"]]


def test_groups_do_not_chain():
    text = "".join(map(chr, range(0x6C20, 0x6C48)))
    ever_shorter = [text[:length] for length in range(40, 20, -2)]
    assert find_duplicates(ever_shorter, 0.9) == [[0, 1, 2, 3], [4, 5, 6], [7, 8, 9]]


def test_two_copies_of_one_text_may_differ_from_each_other():
    assert find_duplicates(["收件人：钟志明", "收件人：鍾志明", "收件人：鐘志明"]) == [[0, 1]]


def test_a_template_joins_only_its_true_copies():
    characters = "文明志智建健國家佳偉名鳴信心義益成誠功工"
    names = random.Random(0).sample(list(map("".join, product(characters, repeat=3))), 3000)
    texts = [f"您訂購的{name}已經送達指定門市，請於期限內前往領取" for name in names]
    assert find_duplicates([*texts, texts[7] + "，謝謝"]) == [[7, 3000]]


def counting_calls(owner, name):
    return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


@pytest.mark.parametrize("threshold", [None, 0.9])
def test_planted_copies_are_found_with_few_comparisons(threshold):
    chance = random.Random(0)
    characters = [chr(point) for point in range(0x6C00, 0x6C90)]
    texts = [f"關於本市{''.join(chance.choices(characters, k=26))}如何申請" for _ in range(3000)]
    if threshold:
        texts += [text[:15] + text[16:] for text in texts[:300]]
    else:
        texts += [text.replace("申請", "伸請") for text in texts[:300]]

    with (
        counting_calls(Judge, "differences") as strict_comparisons,
        counting_calls(loose, "are_similar") as loose_comparisons,
    ):
        groups = find_duplicates(texts, threshold)
    assert groups == [[position, 3000 + position] for position in range(300)]
    assert 300 <= strict_comparisons.call_count + loose_comparisons.call_count < 20 * len(texts)


@pytest.mark.slow
@given(
    st.lists(
        st.text("退貨货的嗎呢謝一十1.-，？ \n😀\u0301\ud800", max_size=8), min_size=1, max_size=8
    )
)
def test_every_member_is_a_copy_of_the_first_alone(texts):
    texts = [*texts, texts[0]]
    groups = find_duplicates(texts)
    assert groups[0][-1] == len(texts) - 1
    for first, *others in groups:
        for member in others:
            assert find_duplicates([texts[first], texts[member]]) == [[0, 1]]
            assert "wording" not in describe(texts[first], texts[member], Judge())
