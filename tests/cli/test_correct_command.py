"""`glyph-hf correct`: pipes, JSON, the terminal, and mistakes."""

import io
import json
import subprocess
import sys

import pytest
from helpers import ROOT
from spelling.sentences import RIGHT, WRONG

from glyph_hf.cli import main

pytestmark = pytest.mark.usefixtures("corrector_opened_once")


@pytest.fixture
def piped(monkeypatch, capsysbinary):
    def run(content, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        assert main(["correct", *map(str, arguments)]) == 0
        return capsysbinary.readouterr().out

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp950", "gb18030", "utf-16"])
def test_a_pipe_keeps_every_other_byte(piped, encoding):
    text = "{0}\r\n\r\n  {0} \r```\n" + WRONG + "\n```\n{0}"
    named = encoding.removesuffix("-sig")
    found = piped(text.format(WRONG).encode(encoding), "--encoding", named)
    assert found == text.format(RIGHT).encode(encoding)


def test_json_has_a_record_for_each_line(piped):
    lines = piped(f"\ufeff{WRONG}\r\n\r\n好".encode(), "--json").splitlines()
    first, *others = map(json.loads, lines)
    assert others == [{"text": "", "edits": []}, {"text": "好", "edits": []}]
    assert first["edits"][0].pop("confidence") > 0.5
    edit = {"start": 1, "end": 2, "original": "因", "replacement": "應"}
    assert first == {"text": RIGHT, "edits": [edit]}


def test_a_terminal_shows_each_edit_in_its_sentence(cli, monkeypatch):
    assert cli("correct", WRONG, "好")[1] == f"{RIGHT}\n好\n"
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    monkeypatch.setenv("TERM", "dumb")
    corrected, edit = cli("correct", f"很晚了。{WRONG}晚安\x1b[2J")[1].splitlines()
    assert corrected == f"很晚了。{RIGHT}晚安 [2J"
    assert edit.split()[1] == "我[因→應]該早點睡。"


def test_the_command_refuses_what_cannot_work(refused, monkeypatch, model):
    assert "put < before" in refused("correct", ROOT / "README.md")
    assert "train-corrector" in refused("correct 好 --model", model)
    assert "--masked-lm" in refused("correct 好 --masked-lm", ROOT / "docs")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(WRONG.encode("cp950"))))
    assert "--encoding" in refused("correct")


@pytest.mark.slow
def test_each_line_is_answered_before_the_next_is_read():
    command = [sys.executable, "-m", "glyph_hf", "correct"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for written, expected in [(WRONG, RIGHT), ("```", "```"), (WRONG, WRONG)]:
            process.stdin.write(f"{written}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == f"{expected}\n"
