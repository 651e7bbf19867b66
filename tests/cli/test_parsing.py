"""From a command line to an options object, without running the command."""

from pathlib import Path

import pytest

from glyph_hf.cli import main
from glyph_hf.cli.parsing import COMMANDS, load_command, parse


def options_of(line):
    command, values = parse(line.split())
    return command.options_class(**values)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_every_flag(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    shown = capsys.readouterr().out.replace(",", " ").split()
    assert load_command(name).flags <= set(shown)


@pytest.mark.parametrize(
    ("line", "default"),
    [
        ("similar 甲", 10),
        ("analogy 甲 乙 丙", 10),
        ("suggest", 5),
        ("search --index i", 10),
        ("compare a b", 5),
        ("discover", None),
    ],
)
def test_top_has_a_default_and_an_alias(line, default):
    assert options_of(line).top == default
    assert options_of(f"{line} --top 3").top == options_of(f"{line} --topn 3").top == 3


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("compare a b c", {"first": "a", "others": ["b", "c"]}),
        ("suggest", {"word": [], "errors": "any", "link": False}),
        ("search --index i --where a=1 --where b=2 甲", {"where": ["a=1", "b=2"], "query": ["甲"]}),
        ("evaluate --model a b --model c", {"model": ["a", "b", "c"]}),
        ("export --format Word2Vec --output a_b --max_words=7", {"output": "a_b", "max_words": 7}),
        ("reproduce SU-LEE --output-dir out", {"paper": "su-lee", "seeds": 3}),
        ("push out me/model", {"folder": Path("out"), "private": None}),
        ("report", {"output": Path("report.html")}),
    ],
)
def test_what_is_typed_becomes_options(line, expected):
    options = options_of(line)
    assert {name: getattr(options, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "COMMAND"),
        ("dance", "dance"),
        ("analogy 甲 乙", "required: C"),
        ("search 甲", "required: --index"),
        ("similar 甲 --top 0", "--top must be a whole number from 1, not 0"),
        ("similar 甲 --thresh 0.5", "unrecognized"),
        ("similar 甲 --script latin", "traditional, simplified"),
        ("correct --threshold 2", "--threshold must be a number from 0 to 1"),
        ("correct --column 1", "--column goes with --words"),
        ("train --output-dir out --texts 甲", "unrecognized"),
    ],
)
def test_a_mistake_is_named(refused, line, message):
    assert message in refused(line)
