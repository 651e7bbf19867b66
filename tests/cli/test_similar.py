"""`glyph-hf similar --json`."""

import json

import pytest


@pytest.fixture
def vectors(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("4 2\n甲 1 0\n乙 0.8 0.6\n丙 0.6 0.8\n丁 -1 0\n", encoding="utf-8")
    return path


@pytest.fixture
def similar(cli, vectors):
    def run(*arguments, model=vectors):
        status, output, _ = cli("similar --json", *arguments, "--model", model)
        assert status == 0
        return [json.loads(line) for line in output.splitlines()]

    return run


def neighbours(line):
    return [neighbour["word"] for neighbour in line["neighbours"]]


def test_a_line_has_the_query_and_its_neighbours(similar):
    expected = [{"word": "乙", "cosine": 0.8}, {"word": "丙", "cosine": 0.6}]
    assert similar("甲 --top 2") == [{"query": "甲", "neighbours": expected}]


def test_each_word_gets_its_line_even_with_nothing_to_show(similar):
    lines = similar("甲 丁 unknown 甲 --threshold 0.7")
    assert [line["query"] for line in lines] == ["甲", "丁", "unknown", "甲"]
    assert [neighbours(line) for line in lines] == [["乙"], [], [], ["乙"]]


def test_words_from_a_file(similar, tmp_path):
    (tmp_path / "words.txt").write_text("甲\n丁\n", encoding="utf-8")
    lines = similar("--topn 1 --words", tmp_path / "words.txt")
    assert [neighbours(line) for line in lines] == [["乙"], ["丙"]]


def test_the_script_is_honoured(similar):
    [line] = similar("醫生 --script simplified", model="bundled")
    assert "医师" in neighbours(line)


def test_one_word_may_lack_neighbours_but_not_a_vector(similar, refused, vectors):
    assert similar("丁 --threshold 0.7") == [{"query": "丁", "neighbours": []}]
    assert "unknown" in refused("similar unknown --json --model", vectors)


def test_json_is_refused_with_a_format(refused):
    assert "--json or --format, not both" in refused("similar 甲 --json --format tsv")


@pytest.mark.parametrize(
    ("word", "remark"),
    [("鱧魚湯", "composed from its parts"), ("溦信", "read as 微信"), ("医生", None)],
)
def test_a_word_with_no_row_is_remarked_on(cli, word, remark):
    _, output, errors = cli("similar", word)
    assert len(output.splitlines()) == 10
    assert remark in errors if remark else errors == ""
