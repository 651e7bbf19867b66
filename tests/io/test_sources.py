"""A corpus in every format, and files that cannot be one."""

import bz2
import csv
import gzip
import json
import lzma

import pyarrow as pa
import pytest
from pyarrow import parquet

from glyph_hf import GlyphError
from glyph_hf.io import text_files
from glyph_hf.io.datasets_source import paragraphs
from glyph_hf.io.sources import FileReader
from glyph_hf.io.text_files import zstd

LINES = ["醫生在醫院工作，護士也是。", "null", '學生說："老師好", NA']
TEXT = "\n".join(LINES) + "\n"


def read(*paths, **options):
    return list(paragraphs(FileReader(**options).source(paths)))


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    ("name", "content", "codec"),
    [
        ("a b [1] 語料.txt", TEXT.encode("utf-8-sig"), "utf-8"),
        ("crlf.txt", "\r\n" + TEXT.replace("\n", "\r\n\r\n"), "utf-8"),
        ("cr.txt", TEXT.replace("\n", "\r").strip(), "utf-8"),
        *((f"{codec}.txt", TEXT.encode(codec), codec) for codec in ("cp950", "gb18030", "utf-16")),
        ("a.txt.gz", gzip.compress(TEXT.encode(), mtime=0), "utf-8"),
        ("a.bz2", bz2.compress(TEXT.encode()), "utf-8"),
        ("a.XZ", lzma.compress(TEXT.encode()), "utf-8"),
        ("a.zst", zstd.compress(TEXT.encode()), "utf-8"),
        ("a.jsonl", "".join(json.dumps({"text": line}) + "\n\n" for line in LINES), "utf-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_saved_another_way(tmp_path, name, content, codec):
    assert read(write(tmp_path / name, content), encoding=codec) == LINES


@pytest.mark.parametrize("separator", ",;\t")
def test_spreadsheets(tmp_path, separator):
    with (tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [["My corpus"], [], ["id", "Text "], *enumerate(LINES), ["", ""]]
        )
    assert read(tmp_path / "a.csv") == LINES


def test_parquet_folders_and_globs(tmp_path):
    (tmp_path / "data").mkdir()
    parquet.write_table(pa.table({"body": LINES}), tmp_path / "data" / "train.parquet")
    assert read(tmp_path / "data", tmp_path / "**" / "*.parquet", columns=["body"]) == LINES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"id": 1, "body": "醫生"}', "no column 'text'.*'id', 'body'"),
        ("a.csv", "id,body\n1,醫生", "no column 'text'.*'id', 'body'"),
        ("a.csv", "id,text\n1,醫生,醫院", "line 2: more cells"),
        ("a.csv", 'id,text\n1,"醫生\n2,醫院', "line 2: a quote is not closed"),
        ("a.jsonl", '{"text": "醫生"}\n{"text', "line 2"),
        ("a.txt", TEXT.encode("cp950"), "a.txt is not utf-8 text at byte 0.*`encoding`"),
        ("a.txt", TEXT.encode("utf-16"), "`encoding`"),
        ("a.txt", "醫生\n".encode() * 200_000 + b"\xff", "at byte 1,400,000"),
        ("a.txt", "\n \n", "is empty"),
        ("a.gz", gzip.compress(TEXT.encode(), mtime=0)[:-12], "whole file"),
        ("a.zst", zstd.compress(TEXT.encode())[:-12], "whole file"),
        ("a.parquet", "醫生", "as parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_bad_files_are_named(tmp_path, name, content, message):
    with pytest.raises(GlyphError, match=message):
        read(write(tmp_path / name, content))


def test_skipping_bad_bytes_is_counted(tmp_path, caplog):
    path = write(tmp_path / "a.txt", "醫生".encode() + b"\xff\xfe")
    assert read(path, skip_bad_bytes=True) == ["醫生"]
    assert "undecodable bytes: 2" in caplog.text


def test_a_record_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_RECORD", 1000)
    with pytest.raises(GlyphError, match="line 1: over 1,000"):
        read(write(tmp_path / "a.jsonl.gz", gzip.compress(b'{"text": "' + b"a" * 10**7)))
