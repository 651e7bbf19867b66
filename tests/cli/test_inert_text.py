"""Users' text starts no formula in a spreadsheet, and steers no terminal."""

import csv
import io
import json
import re
import sys

import pytest
from helpers import CASES
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf import WordVectors
from glyph_hf.cli.printing import print_cells
from glyph_hf.support.inert_text import with_formula, without_formula

ESCAPES = "\x1b[2J\x9b31m\x07"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
OWN_STYLES = re.compile(r"\x1b\[(0|1|2|1;31|1;32)m")
cells = st.text("=+-@＝\"' \t\r\n1a醫\x1b", max_size=6)


def as_a_spreadsheet_reads(output):
    return list(csv.reader(io.StringIO(output), "excel-tab"))


@given(st.lists(cells, min_size=2, max_size=4))
def test_a_row_stays_one_row_of_text_and_numbers(row):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdout", output := io.StringIO())
        print_cells(*row)
    (read,) = as_a_spreadsheet_reads(output.getvalue())
    assert len(read) == len(row)
    for cell in read:
        assert not re.match(r"\s*[-+=@＝]", cell) or re.fullmatch(r"[-+]1+|-", cell)


@given(cells)
def test_the_mark_can_be_taken_off_again(cell):
    assert with_formula(without_formula(cell)) == cell


def test_a_linked_table(cli, model):
    command = "suggest 中華電信 長榮海運 --link --threshold 0 --model", model
    output = cli(*command, "--words", CASES / "table-formulas.csv")[1]
    first, second = as_a_spreadsheet_reads(output)
    assert (first[1], first[-1]) == ('\'=HYPERLINK("x","中華電信")', "'@SUM(1)")
    assert (second[1], second[-1]) == ("長榮海運 [2J", "-5")


def test_a_projectors_labels(tmp_path):
    (tmp_path / "a.txt").write_text("2 2\n=1+1 1 0\n-5 0 1\n")
    WordVectors.from_pretrained(tmp_path / "a.txt").export(tmp_path / "out", "projector")
    assert (tmp_path / "out" / "metadata.tsv").read_text() == "'=1+1\n-5\n"
    assert list(WordVectors.from_pretrained(tmp_path / "out")) == ["=1+1", "-5"]


@pytest.mark.parametrize("terminal", [False, True])
def test_no_command_prints_an_escape(cli, model, tmp_path, monkeypatch, terminal):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    text = f"醫生{ESCAPES}醫院"
    (tmp_path / "a.csv").write_text(f"{text}\ntext,{text}\n{text},{text}\n{text},x\n", "utf-8")
    (tmp_path / "v.txt").write_text(f"2 2\n醫生 1 0\n{text} 1 0.1\n", "utf-8")
    (tmp_path / "list.txt").write_text(text, "utf-8")
    commands = [
        f"index --corpus a.csv --output-dir out --model {model}",
        *(f"search 醫生 --index out {flag}" for flag in ("", "--json")),
        *(f"duplicates --corpus a.csv --explain {flag}" for flag in ("", "--json")),
        *(f"suggest 醫生 --words list.txt --model {model} {flag}" for flag in ("", "--json")),
        *(f"similar 醫生 --model v.txt --format {kind}" for kind in ("tsv", "solr")),
        f"correct --json {text}",
        f"similar 醫生 --model {text}",
        *([f"correct {text}", "segment"] if terminal else []),
    ]
    for command in commands:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        _, output, errors = cli(command)
        assert "2J" in output + errors, command
        assert not CONTROL.search(OWN_STYLES.sub("", output + errors)), command
    assert json.loads(cli("correct --json", text)[1])["text"] == text
