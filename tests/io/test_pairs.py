"""Pairs of texts, with their labels and hard negatives."""

import json

import pandas as pd
import pytest

from glyph_hf import GlyphError
from glyph_hf.io.pairs import read_training_pairs
from glyph_hf.io.word_lists import read_entries

REFUND = ("怎麼退貨", "到訂單頁申請")
ADDRESS = ("怎麼改地址", "請聯絡客服")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "怎麼退貨\t到訂單頁申請\n怎麼改地址\t\t請聯絡客服"),
        ("a.txt", "怎麼退貨 到訂單頁申請\n怎麼改地址 請聯絡客服"),
        ("a.csv", "常見問題\n怎麼退貨,到訂單頁申請\n怎麼改地址,請聯絡客服"),
        ("a.csv", "user,bot\n怎麼退貨,到訂單頁申請\n怎麼改地址,請聯絡客服"),
        ("a.csv", "user,bot,\n怎麼退貨,到訂單頁申請,\n怎麼改地址,請聯絡客服,"),
        ("a.csv", "用戶問,客服回覆\n怎麼退貨,到訂單頁申請\n怎麼改地址,請聯絡客服"),
        ("a.csv", "Answer;類別;Question\n到訂單頁申請;甲;怎麼退貨\n請聯絡客服;乙;怎麼改地址"),
        ("a.csv", "1,怎麼退貨,到訂單頁申請\n2,怎麼改地址,請聯絡客服\n3,還有嗎,"),
        ("a.csv", "query,pos\n怎麼退貨,['到訂單頁申請']\n怎麼改地址,['請聯絡客服']"),
        ("a.txt", "問題，答案\n怎麼退貨，到訂單頁申請\n怎麼改地址，請聯絡客服"),
        ("a.json", json.dumps([REFUND, ADDRESS])),
        ("a.jsonl", [REFUND, ADDRESS]),
        ("a.jsonl", [{"in": q, "out": a} for q, a in (REFUND, ("空的", None), ADDRESS)]),
    ],
)
def test_pairs_in_any_form(saved, name, content):
    assert read_training_pairs(saved(name, content)) == ([REFUND, ADDRESS], [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "s1,s2,Label\n甲,乙,1\n甲,丙,1\n甲,丁,0"),
        ("a.tsv", "甲\t乙\t1\n甲\t丙\t1\n甲\t丁\t0"),
        ("a.csv", "anchor,positive,negative_1,negative_2\n甲,乙,,丁\n甲,丙,,"),
        ("a.jsonl", [{"query": "甲", "pos": ["乙", "丙"], "neg": ["丁"], "prompt": "找答案"}]),
        ("a.jsonl", [{"text1": "甲", "text2": t, "label": t != "丁"} for t in "乙丙丁"]),
    ],
)
def test_labels_and_hard_negatives(saved, name, content):
    pairs = read_training_pairs(saved(name, content))
    assert pairs == ([("甲", "乙"), ("甲", "丙")], [("甲", "丁")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("q,a,score\n甲,乙,1\n甲,丙,4.5", "line 3: a label is 1"),
        ("q,a,label\n甲,乙,0", "no pair labelled 1"),
        ("甲,乙,丙\n丁,戊,己", "line 1: a label is 1"),
        ("x,y,z\n甲,乙,丙", "expected 2 cells, not 3"),
        ("甲\n乙", "expected 2 cells, not 1"),
        ("我想退貨，謝謝\n地址錯了，請修改", "expected 2 cells, not 1"),
    ],
)
def test_unclear_pairs_are_refused(saved, content, message):
    with pytest.raises(GlyphError, match=message):
        read_training_pairs(saved("a.csv", content))


def test_a_tab_inside_a_cell_does_not_separate_a_csv_file(saved):
    pairs = read_training_pairs(saved("a.csv", "頭痛\t發燒,看醫生\n口渴,喝水\n累了,睡覺"))
    assert pairs.matches[0] == ("頭痛\t發燒", "看醫生")


def test_parquet_is_a_table_too(tmp_path):
    table = pd.DataFrame({"query": ["甲", None], "pos": [["乙", "丙"], ["丁"]]})
    table.to_parquet(tmp_path / "a.parquet")
    assert read_training_pairs(tmp_path / "a.parquet").matches == [("甲", "乙"), ("甲", "丙")]
    assert read_entries(tmp_path / "a.parquet", column="pos") == ["乙", "丙", "丁"]


@pytest.mark.parametrize("header", ["", "id,text\n"])
def test_numbered_texts_are_not_pairs(tmp_path, header):
    path = tmp_path / "a.csv"
    path.write_text(header + "1,怎麼退貨\n2,怎麼改地址\n", encoding="utf-8")
    with pytest.raises(GlyphError, match="a number and one text"):
        read_training_pairs(path)


def test_a_header_can_say_that_numbers_are_queries(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("query,answer\n404,找不到網頁\n403,沒有權限\n", encoding="utf-8")
    assert read_training_pairs(path).matches == [("404", "找不到網頁"), ("403", "沒有權限")]
