"""The command `index` on tables and lines, and `search` on what it wrote."""

import json
import sys
from pathlib import Path

import pytest
from helpers import python

from glyph_hf import SearchIndex

FAQ = """常見問題
id,title,body,答案,source

a,醫生,,看\x1b[2J病,網站
b,,鯉魚,釣魚,
c,鋼鐵,老師,上課,書
"""
INDEX_FAQ = "index --output-dir out --id-column id --text-column title --text-column body"


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("faq.csv").write_text(FAQ, "utf-8")
    Path("a.csv").write_text('Key,text\r\n007,"醫生\n手術"\r\nb,鯉魚\r\n', "utf-8-sig")
    Path("b.jsonl").write_text('{"key": 3, "text": "鋼鐵"}\n{"key": 4, "text": "钢铁!"}', "utf-8")


@pytest.fixture
def indexed_faq(cli, model):
    assert cli(INDEX_FAQ, "--corpus faq.csv --model", model)[0] == 0


def best_ids(json_lines):
    return [json.loads(line)["hits"][0]["id"] for line in json_lines.splitlines()]


def test_rows_are_appended_with_their_ids(cli, refused, model):
    command = "index --id-column key --output-dir out --corpus"
    assert cli(command, "a.csv --model", model)[0] == 0
    assert "--append" in refused(command, "b.jsonl")
    assert "--id-column" in refused(command, "b.jsonl --append --id-column name")
    assert cli(command, "b.jsonl --append")[0] == 0
    assert SearchIndex.load("out").ids == ["007", "b", 3, 4]
    id, _, text = cli("search 護士 --top 1 --index out")[1].split("\t")
    assert (id, text) == ("007", "醫生 手術\n")


@pytest.mark.slow
def test_queries_from_standard_input(cli, model):
    cli("index --id-column key --output-dir out --corpus a.csv b.jsonl --model", model)
    search = ["-m", "glyph_hf", "search", "--json", "--index", "out"]
    assert best_ids(python(*search, input="蝦\n\n鋼鐵").stdout) == ["b", 3]


def test_duplicates_reads_the_same_rows(cli):
    assert cli("duplicates --json --id-column key --corpus b.jsonl")[1] == "[[3, 4]]\n"
    assert cli("duplicates --corpus b.jsonl")[1] == "1\t0\t鋼鐵\n1\t1\t钢铁!\n"


def test_a_new_index_and_skipped_pictures_are_announced(cli, model):
    Path("logo.png").write_bytes(b"\x89PNG\xff")
    status, _, errors = cli(INDEX_FAQ, "--append --corpus faq.csv logo.png --model", model)
    assert status == 0
    assert "is not an index" in errors
    assert "media files: 1" in errors


def test_markdown_as_a_corpus_gets_a_warning(cli, model):
    Path("notes.md").write_text("醫生在醫院", "utf-8")
    assert "a line at a time" in cli("index --output-dir out --corpus notes.md --model", model)[2]


def test_text_columns_are_searched_and_the_others_kept(indexed_faq, cli):
    assert best_ids(cli("search 鯉魚 鋼鐵 老師 --json --index out")[1]) == ["b", "c", "c"]
    hit = json.loads(cli("search 鋼鐵 --json --index out")[1])["hits"][0]
    assert hit["metadata"] == {"答案": "上課", "source": "書", "_source": "faq.csv", "line": 6}


def test_a_search_is_narrowed_by_columns_and_scores(indexed_faq, cli, refused):
    output = cli("search 醫生 --index out --where 答案=釣魚 --where 答案=上課")[1]
    rows = [line.split("\t") for line in output.splitlines()]
    assert sorted(id for id, _score, _passage in rows) == ["b", "c"]
    assert cli("search 醫生 --index out --threshold 0.7")[1].count("\n") == 1
    assert "KEY=VALUE" in refused("search 醫生 --index out --where 答案")


def test_rows_are_replaced_only_on_request(indexed_faq, cli, refused, model):
    assert "'none'" in refused(INDEX_FAQ, "--overwrite --corpus faq.csv --text-column none")
    assert "--replace" in refused(INDEX_FAQ, "--append --corpus faq.csv")
    assert "with 3 documents" in cli(INDEX_FAQ, "--replace --corpus faq.csv")[2]
    assert "is not an index" in refused("index --append --corpus faq.csv --output-dir", model)


def test_a_terminal_shows_the_place_and_the_matched_words(indexed_faq, cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = cli("search 醫生 --top 1 --index out")[1]
    assert "faq.csv:4" in shown
    assert "\x1b[1;31m醫生\x1b[0m" in shown
    assert "看 [2J病" in shown


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    ("encoding", "bad"), [("utf-8", b"\xff"), ("cp950", b"\xff\n"), ("utf-16-le", b"\0\xdc")]
)
def test_a_bad_byte_is_named_by_its_line(refused, name, encoding, bad):
    Path(name).write_bytes(("text\r\n" + "醫生在醫院\r\n" * 60_000).encode(encoding) + bad)
    message = refused("index --output-dir out --corpus", name, "--encoding", encoding)
    assert "line 60002" in message.replace(",", "")
