"""Writing a file again without its copies."""

import gzip
from functools import partial

import pandas as pd
import pytest
from helpers import CASES
from openpyxl import load_workbook

from glyph_hf.io.workbooks import write_workbook


@pytest.mark.parametrize(
    ("name", "encoding", "kept", "copy", "rest"),
    [
        ("a.txt", "utf-8", "\ufeff如何退貨\r\n\r\n", "如何退货？\r\n", "鯉魚"),
        ("a.txt", "cp950", "如何退貨\n", "如何退貨呢\n", "鯉魚\n"),
        (
            "a.csv",
            "utf-8-sig",
            "標題\nid;text;n\n1;如何退貨;007\n2;;\n",
            '3;"如何\n退货";x\n',
            "4;鯉魚;\n",
        ),
        ("a.tsv", "utf-16", "text\tn\r\n鯉魚\t1\r\n如何退貨\t2\r\n", "如何退貨\t3", ""),
        (
            "a.jsonl",
            "utf-8",
            '{"text":"如何退貨", "n":1.0}\n{}\n',
            '{"text":"如何退货"}\n',
            '{"text":"鯉魚"}',
        ),
    ],
)
def test_the_file_is_written_again_as_it_was(cli, tmp_path, name, encoding, kept, copy, rest):
    (tmp_path / name).write_bytes((kept + copy + rest).encode(encoding))
    options = "--corpus", tmp_path / name, "--output-file", tmp_path / f"new-{name}.gz"
    assert cli("duplicates --encoding", encoding, *options)[0] == 0
    written = gzip.decompress((tmp_path / f"new-{name}.gz").read_bytes())
    assert written == (kept + rest).encode(encoding)


@pytest.mark.parametrize("name", ["a.parquet", "a.json", "indented.json"])
def test_other_formats_keep_their_columns(cli, refused, tmp_path, name):
    table = pd.DataFrame({"text": ["退貨", "", "退货", "鯉魚"], "n": range(4)})
    source = tmp_path / name
    if name == "a.parquet":
        table.to_parquet(source)
    else:
        table.to_json(source, orient="records", indent=2 if name == "indented.json" else 0)
    command = "duplicates --corpus", source, "--output-file"
    assert cli(*command, tmp_path / f"new-{name}")[0] == 0
    read = pd.read_parquet if name == "a.parquet" else pd.read_json
    assert read(tmp_path / f"new-{name}").to_dict("list") == table.drop(2).to_dict("list")
    assert "exists" in refused(*command, source)
    assert "suffix" in refused(*command, tmp_path / "b.csv")


def test_rows_with_other_labels_are_kept(cli, tmp_path):
    source = CASES / "duplicates-labels.csv"
    command = "duplicates --text-column review --corpus", source, "--output-file"
    assert "line 3 in 'label'" in cli(*command, tmp_path / "a.csv")[2]
    assert (tmp_path / "a.csv").read_bytes() == source.read_bytes()


def test_only_rows_that_add_nothing_are_dropped(cli, tmp_path):
    rows = [
        "id,text,回覆,category_id,created_at\n",
        "1,如何退貨,,7,2020\n",
        "2,如何退货,七天內,7,2021\n",
        "3,如何退貨呢,七天內,7,2022\n",
        "4,如何退貨,,8,2023\n",
        "5,如何退貨,,,2024\n",
    ]
    (tmp_path / "a.csv").write_text("".join(rows), "utf-8")
    (tmp_path / "a.csv").chmod(0o600)
    cli("duplicates --corpus", tmp_path / "a.csv", "--output-file", tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text("utf-8") == "".join(rows[n] for n in (0, 1, 2, 4))
    assert (tmp_path / "b.csv").stat().st_mode & 0o777 == 0o600


def test_json_is_kept_byte_for_byte(cli, tmp_path):
    source = CASES / "duplicates-numbers.json"
    assert cli("duplicates --corpus", source, "--output-file", tmp_path / "a.json")[0] == 0
    lines = source.read_bytes().splitlines(keepends=True)
    assert (tmp_path / "a.json").read_bytes() == b"".join(lines[:2] + lines[3:])


@pytest.mark.parametrize(
    ("encoding", "kept", "copy"),
    [
        ("cp950", "如何退貨".encode("cp950") + b"\xa2\xcc\n", "如何退貨十\n".encode("cp950")),
        ("utf-16", "\ufeff如何退貨\n".encode("utf-16-be"), "如何退货\n".encode("utf-16-be")),
        ("utf-8-sig", "如何退貨\n".encode(), "如何退货\n".encode()),
    ],
)
def test_bytes_that_would_be_encoded_otherwise(cli, tmp_path, encoding, kept, copy):
    (tmp_path / "a.txt").write_bytes(kept + copy)
    files = "--corpus", tmp_path / "a.txt", "--output-file", tmp_path / "b.txt"
    assert cli("duplicates --encoding", encoding, *files)[0] == 0
    assert (tmp_path / "b.txt").read_bytes() == kept


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"])
def test_a_group_column_drops_nothing(cli, tmp_path, suffix):
    import pandas as pd

    texts = ["如何退貨", "鯉魚", None, "如何退货？"]
    table = pd.DataFrame({"id": ["007", "=1", "a\nb", "9"], "text": texts})
    source = tmp_path / f"a.{suffix}"
    target = tmp_path / f"b.{suffix}"
    if suffix == "xlsx":
        write_workbook(source, [list(table), *zip(table["id"], texts, strict=True)])
        read = partial(pd.read_excel, dtype={"id": str})
    elif suffix == "parquet":
        table.to_parquet(source)
        read = pd.read_parquet
    elif suffix.startswith("json"):
        table.to_json(source, orient="records", lines=suffix == "jsonl")
        read = partial(pd.read_json, lines=suffix == "jsonl", dtype=False)
    else:
        separator = "," if suffix == "csv" else "\t"
        table.to_csv(source, sep=separator, index=False)
        read = partial(pd.read_csv, sep=separator, dtype={"id": str})

    assert cli("duplicates --group-column group --corpus", source, "--output-file", target)[0] == 0
    written = read(target)
    assert written.pop("group").fillna(0).tolist() == [1, 0, 0, 1]
    assert written.fillna("").equals(table.fillna(""))


def test_a_workbook_is_written_without_its_copies(cli, refused, tmp_path):
    write_workbook(tmp_path / "a.xlsx", [["id", "text"], [1, "=退貨"], [2, "鯉魚"], [3, "=退货"]])
    command = ["duplicates --corpus", tmp_path / "a.xlsx", "--output-file", tmp_path / "b.xlsx"]
    assert "already" in refused(*command, "--group-column ID")
    assert cli(*command)[0] == 0
    rows = load_workbook(tmp_path / "b.xlsx", data_only=True).active.values
    assert list(rows) == [("id", "text"), (1, "=退貨"), (2, "鯉魚")]
