"""Headers and quotes, which every table is read by."""

import csv

import pandas as pd
import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import GlyphError
from glyph_hf.io.pairs import read_training_pairs
from glyph_hf.io.sources import FileReader
from glyph_hf.io.word_lists import read_entries


def rows_of(path):
    return [document.row for document in FileReader().source([path]).documents()]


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


def test_what_only_looks_like_a_header_or_a_label(saved, caplog):
    assert read_entries(saved("a.txt", "Apple, Inc\n台積電\n鴻海"))[0] == "Apple, Inc"
    assert len(read_training_pairs(saved("a.csv", "查訂單編號,請登入\n甲,乙")).matches) == 2
    assert read_training_pairs(saved("a.csv", "q,a,label\n甲,乙,退貨")) == ([("甲", "乙")], [])
    assert "'退貨' and its column are not used" in caplog.text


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
