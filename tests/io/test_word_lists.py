"""Lists of entries and of words, as people save them."""

import json

import numpy as np
import pandas as pd
import pytest

from glyph_hf import SearchIndex
from glyph_hf.evaluation.lists import read_queries
from glyph_hf.io.word_lists import read_dictionary, read_entries, read_words

DRUGS = ["普拿疼", "胃散", "感冒糖漿"]


@pytest.mark.parametrize("read", [read_entries, read_words])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff普拿疼\r\n\r\n 胃散 \r\n感冒糖漿"),
        ("a.txt", "```\n普拿疼\n胃散\n感冒糖漿\n```"),
        ("a.txt", "普拿疼 12 n\n胃散 3 nz\n感冒糖漿 9 l"),
        ("a.txt", "普拿疼\t12\n胃散\t3\n感冒糖漿\t9"),
        ("a.txt", "id,name\n1,普拿疼\n2,胃散\n3,感冒糖漿"),
        ("a.txt", json.dumps(DRUGS)),
        ("a.json", json.dumps(DRUGS, indent=2)),
        ("a.json", json.dumps([DRUGS[0], None, *DRUGS[1:]])),
        ("a.json", json.dumps({"words": DRUGS}, indent=2)),
        ("a.json", json.dumps([{"id": n, "name": drug} for n, drug in enumerate(DRUGS)])),
        ("a.jsonl", DRUGS),
        (
            "a.jsonl",
            [{"name": DRUGS[0]}, {"name": None}, *({"n": 1, "name": d} for d in DRUGS[1:])],
        ),
        ("a.csv", "sep=;\n本院用藥;\n\n普拿疼;1\n胃散;2\n感冒糖漿;4"),
        ("a.csv", "藥品,庫存\n普拿疼,NaN\n胃散,2e3\n感冒糖漿,４．５"),
        ("a.csv", "# Exported: 2020-01-01\n普拿疼,1\n胃散,2\n感冒糖漿,4"),
        ("a.csv", "本院,數字,\n藥品,庫存,Notes\n普拿疼,1,\n胃散,2,\n感冒糖漿,4,"),
        ("a.csv", "名稱\n普拿疼\n胃散\n感冒糖漿"),
        ("a.csv", "藥品,庫存\n普拿疼,1\n胃散,2\n感冒糖漿,4\n合計,7"),
        ("a.csv", "drug,stock\n普拿疼,1\n胃散,2\n感冒糖漿,4\nTOTAL:,"),
        (
            "a.csv",
            "本院用藥;;\n;;\n編號;藥品名稱;規格\nA1;普拿疼;5g\nA2;胃散;\nA3;感冒糖漿;1g\n總計;;3",
        ),
        ("a.csv", ",name\n0,普拿疼\n1,胃散\n2,\n3,感冒糖漿"),
    ],
)
def test_a_list_in_any_form(saved, read, name, content):
    assert read(saved(name, content)) == DRUGS


@pytest.mark.parametrize("read", [read_entries, read_words])
def test_a_number_is_part_of_an_entry_unless_counts_are_taken(saved, read):
    entries = ["Pixel 8", "Pixel 9", "民生路 10", "民生路 20"]
    assert read(path := saved("a.txt", "\n".join(entries))) == entries
    assert read_dictionary(path) == {"Pixel": 9, "民生路": 20}


def test_entries_keep_their_units_and_commas(saved):
    for entries in (
        ["普拿疼 500 mg", "胃散 5 g"],
        ["台北市,中正區", "台南市,東區"],
        ['12" 披薩', "#1"],
    ):
        assert read_entries(saved("a.txt", "\n".join(entries))) == entries


def test_what_discover_prints_is_a_list_of_words(saved):
    assert read_words(saved("a.txt", "台積電 120\n鴻海 40")) == ["台積電", "鴻海"]


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.csv", "id,藥\n1,普拿疼\n2,胃散", "藥"),
        ("a.csv", "SKU,Drug\nA-1,普拿疼\nA-2,胃散", "drug"),
        ("a.csv", "1,普拿疼\n2,胃散", "2"),
        ("a.txt", "1,普拿疼\n2,胃散", "2"),
        ("a.txt", "X01\t普拿疼\nX02\t胃散", "2"),
        ("a.jsonl", [{"n": 1, "藥": "普拿疼"}, {"n": 2, "藥": "胃散"}], "藥"),
    ],
)
def test_ids_are_never_searched_in_silence(cli, refused, model, saved, name, content, column):
    for command in ("suggest 普拿藤", "similar"):
        options = [command, "--model", model, "--words", saved(name, content)]
        assert "--column" in refused(*options)
        assert "no column 'price'" in refused(*options, "--column price")
    assert cli("suggest 普拿藤", *options[1:], "--column", column)[1].startswith("普拿疼\t")
    assert read_words(options[-1], column=column) == DRUGS[:2]


def test_a_total_that_does_not_add_up_is_a_word(saved, caplog):
    assert read_words(saved("a.csv", "醫生,12\n護士,30\n合計,5")) == ["醫生", "護士", "合計"]
    assert "line 3 (合計) does not add up" in caplog.text


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
def test_a_cell_with_line_breaks_stays_one_row_of_output(cli, model, saved, name):
    path = saved(name, '"醫生\n值班"\n鯉魚\n')
    assert read_entries(path) == ["醫生\n值班", "鯉魚"]
    output = cli("suggest --top 1 --model", model, "--words", path, "醫生值班 鯉魚")[1]
    assert output == "醫生值班\t醫生 值班\t1.0000\n鯉魚\t鯉魚\t1.0000\n"


def test_a_null_text_is_an_empty_row(bundled, saved):
    for texts in (["醫生", None], ["醫生", np.nan], pd.Series(["醫生", None], dtype="string")):
        with pytest.warns(UserWarning, match="1 of 2 texts"):
            assert bundled.encode(texts).any(1).tolist() == [True, False]
        hits = SearchIndex.from_texts(texts, bundled).search("醫生")
        assert [hit.text for hit in hits] == ["醫生", ""]
        assert bundled.suggest("醫聲", words=texts)[0][0] == "醫生"
    rows = [{"query": "甲", "passage": "乙"}, {"query": None, "passage": "丙"}, {"query": None}]
    assert read_queries(saved("a.jsonl", rows)) == [("甲", "乙", 1), ("", "丙", 0)]
