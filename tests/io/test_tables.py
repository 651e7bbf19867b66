"""Lists and tables as people save them."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import GlyphError, SearchIndex
from glyph_hf.evaluation.lists import read_queries
from glyph_hf.io.pairs import read_training_pairs
from glyph_hf.io.sources import FileReader
from glyph_hf.io.word_lists import read_dictionary, read_entries, read_words

DRUGS = ["普拿疼", "胃散", "感冒糖漿"]
REFUND, ADDRESS = ("怎麼退貨", "到訂單頁申請"), ("怎麼改地址", "請聯絡客服")


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        lines = [json.dumps(row) for row in content] if isinstance(content, list) else [content]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return save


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


@given(
    st.lists(
        st.text('醫生魚a ,;"\t\n', min_size=1).map(lambda t: f"藥{t}丸"), min_size=1, max_size=5
    ),
    st.sampled_from(",;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, entries, mark, quoting):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=mark, quoting=quoting)
        writer.writerows([("id", "name"), *enumerate(entries)])
    assert read_entries(path) == entries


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
    ],
)
def test_unclear_pairs_are_refused(saved, content, message):
    with pytest.raises(GlyphError, match=message):
        read_training_pairs(saved("a.csv", content))


def test_what_only_looks_like_a_header_or_a_label(saved, caplog):
    assert read_entries(saved("a.txt", "Apple, Inc\n台積電\n鴻海"))[0] == "Apple, Inc"
    assert len(read_training_pairs(saved("a.csv", "查訂單編號,請登入\n甲,乙")).matches) == 2
    assert read_training_pairs(saved("a.csv", "q,a,label\n甲,乙,退貨")) == ([("甲", "乙")], [])
    assert "'退貨' and its column are not used" in caplog.text


def test_a_tab_inside_a_cell_does_not_separate_a_csv_file(saved):
    pairs = read_training_pairs(saved("a.csv", "頭痛\t發燒,看醫生\n口渴,喝水\n累了,睡覺"))
    assert pairs.matches[0] == ("頭痛\t發燒", "看醫生")


def test_parquet_is_a_table_too(tmp_path):
    table = pd.DataFrame({"query": ["甲", None], "pos": [["乙", "丙"], ["丁"]]})
    table.to_parquet(tmp_path / "a.parquet")
    assert read_training_pairs(tmp_path / "a.parquet").matches == [("甲", "乙"), ("甲", "丙")]
    assert read_entries(tmp_path / "a.parquet", column="pos") == ["乙", "丙", "丁"]


def test_a_null_text_is_an_empty_row(bundled, saved):
    for texts in (["醫生", None], ["醫生", np.nan], pd.Series(["醫生", None], dtype="string")):
        with pytest.warns(UserWarning, match="1 of 2 texts"):
            assert bundled.encode(texts).any(1).tolist() == [True, False]
        hits = SearchIndex.from_texts(texts, bundled).search("醫生")
        assert [hit.text for hit in hits] == ["醫生", ""]
        assert bundled.suggest("醫聲", words=texts)[0][0] == "醫生"
    rows = [{"query": "甲", "passage": "乙"}, {"query": None, "passage": "丙"}, {"query": None}]
    assert read_queries(saved("a.jsonl", rows)) == [("甲", "乙", 1), ("", "丙", 0)]


def rows_of(path):
    return [document.row for document in FileReader().source([path]).documents()]


def test_a_table_with_no_header_keeps_its_first_row(saved):
    assert read_entries(CASES / "table-no-header.csv") == ["華碩", "宏碁", "微星"]
    assert read_entries(saved("a.csv", "ASUS,TBD\n宏碁,120\n微星,80"))[0] == "ASUS"
    assert read_entries(saved("a.csv", "上市櫃,資本額(億)\n宏碁,120")) == ["宏碁"]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("華碩,一百\n宏碁,120\n微星,80", 1),
        ("\nASUS,Taipei\n宏碁,新北\n微星,新北", 2),
        ("蘋果,水果\n詞語,語文\n鯉魚,動物", 2),
    ],
)
def test_a_row_that_may_be_a_header_is_refused(saved, content, line):
    with pytest.raises(GlyphError, match=rf"line {line} \(.*\) may be a header or a row"):
        read_entries(saved("a.csv", content))
    assert len(read_entries(saved("a.csv", f"name,note\n{content}"))) == 3


def test_naming_a_column_settles_its_header(saved):
    assert read_entries(saved("a.csv", "華碩,一百\n宏碁,120"), column="華碩") == ["宏碁"]


@pytest.mark.parametrize(
    "content",
    [
        (CASES / "table-stray-quote.csv").read_text("utf-8"),
        'text,answer\n"如何退貨,七天內\n如何換貨,十天內\n螢幕27",可以',
        'id,text\n1,"甲\n2,乙\n3,丙"\n4,"丁,戊"',
        'text\n"如何退貨\n螢幕是27"\n如何換貨',
        'id,text\n1,"甲\n2,乙',
    ],
)
def test_a_stray_quote_is_named_by_its_line(saved, content):
    with pytest.raises(GlyphError, match="line 2: a quote"):
        rows_of(saved("a.csv", content))


@pytest.mark.parametrize("mark", ",\t")
@pytest.mark.parametrize("columns", [["text"], ["id", "text"], ["text", "id"]])
@pytest.mark.parametrize("text", ["醫院\n門診\n時間", "甲\n\n乙,丙\n丁", '說"好"\n乙\n\n'])
def test_a_quoted_cell_of_several_lines_is_one(tmp_path, mark, columns, text):
    table = pd.DataFrame({"id": ["1", "2", "3"], "text": [text, "掛號", text]})[columns]
    path = tmp_path / ("a.csv" if mark == "," else "a.tsv")
    table.to_csv(path, sep=mark, index=False)
    assert rows_of(path) == table.to_dict("records")


def test_quotes_in_tsv(saved):
    assert rows_of(CASES / "table-long-cell.tsv") == [
        {"text": "醫院\n門診\n時間"},
        {"text": "掛號"},
    ]
    texts = ['"如何退貨', *["如何換貨"] * 150, '螢幕是27"']
    lines = (f"{number}\t{text}" for number, text in enumerate(texts))
    assert [
        row["text"] for row in rows_of(saved("a.tsv", "\n".join(["id\ttext", *lines])))
    ] == texts
    assert read_entries(saved("a.csv", '甲,"一\n二\n三\n四"\n乙,五')) == ["甲", "乙"]


def test_two_columns_with_one_name(saved, refused):
    message = refused("duplicates --corpus", CASES / "duplicates-two-text-columns.csv")
    assert "two columns have one name, 'text'" in message
    ids = saved("a.csv", "id,text,id\n1,醫生,2")
    assert "one name, 'id'" in refused("duplicates --id-column id --corpus", ids)
    for read, content in [
        (read_entries, "name,Name\n甲,乙"),
        (read_training_pairs, "query,query,answer\n甲,乙,丙"),
    ]:
        with pytest.raises(GlyphError, match="two columns have one name"):
            read(saved("a.csv", content))
    with pytest.raises(GlyphError, match="line 2 has the key 'text' twice"):
        rows_of(saved("a.jsonl", '{"text": "甲"}\n{"text": "乙", "text": "丙"}'))
    (row,) = rows_of(saved("a.csv", "note,text,note\n甲,醫生,乙"))
    assert row == {"note": "甲", "text": "醫生", "note 3": "乙"}
