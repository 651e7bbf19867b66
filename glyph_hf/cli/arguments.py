"""Arguments and output that several commands share."""

import argparse
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glyph_hf.options import describe_option, flag, own_fields_first

from .messages import with_flags

if TYPE_CHECKING:
    from glyph_hf.word_vectors import WordVectors

MODEL_HELP = "bundled, a model folder, a Hub id (perhaps with @REVISION) or a vector file"
_LISTS = ("pairs", "analogies", "categories", "queries")


def add_options(parser: argparse.ArgumentParser, options: Any) -> None:
    """An argument for each field of an options class, its own before those that it inherits."""
    for item in own_fields_first(options):
        rules = item.metadata
        if rules.get("python_only"):
            continue
        settings: dict[str, Any] = {
            "help": with_flags(describe_option(item)),
            "default": argparse.SUPPRESS,
        }
        if rules["kind"] is bool:
            settings["action"] = "store_true"
        else:
            settings |= {
                "type": rules["kind"] if rules["kind"] in (int, float) else str,
                "required": rules.get("required", False),
            }
        if rules.get("many"):
            settings |= {"nargs": "+", "action": "extend"}
        parser.add_argument(flag(item.name), **settings)


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name not in ("run", "flags")}


def add_model(parser: argparse.ArgumentParser, many: bool = False) -> None:
    several: dict[str, Any] = {"nargs": "+", "action": "extend"} if many else {}
    parser.add_argument("--model", help=f"{MODEL_HELP} (default: the bundled model)", **several)
    parser.add_argument("--revision", help="the Hub model's branch, tag or commit")
    parser.add_argument(
        "--encoding", default="utf-8", help="of a vector file or list (default utf-8)"
    )


def open_vectors(arguments: argparse.Namespace) -> "WordVectors":
    from glyph_hf.word_vectors import WordVectors

    return WordVectors.from_pretrained(
        arguments.model, revision=arguments.revision, encoding=arguments.encoding
    )


def queries(given: Sequence[str], encoding: str) -> Iterator[str]:
    """Those on the command line, or else standard input's lines, each answered as it comes."""
    from glyph_hf.corpus.sources import lines_of
    from glyph_hf.corpus.text_files import available_lines

    if given:
        yield from given
        return
    for line in lines_of(chain(available_lines(sys.stdin.buffer, encoding), ["\n"])):
        if line.strip():
            yield line.strip()
            sys.stdout.flush()


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def add_errors(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--errors",
        type=str.lower,
        choices=("any", "ocr", "typing"),
        default="any",
        help="ocr confuses shapes, and typing sounds",
    )


def between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"expected a number from {low} to {high}, not {text}")
        return float(text)

    return number


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tasks", nargs="+", default=[], metavar="NAME", type=str.lower, help="test sets by name"
    )
    for name in _LISTS:
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"your own list of {name}")
    parser.add_argument(
        "--oov",
        choices=("drop", "compose"),
        default="drop",
        help="drop items with unknown words, or score them all",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def selection(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("tasks", "oov", "encoding", *_LISTS)}


def print_cells(*cells: object) -> None:
    """One line, with tabs between the cells alone."""
    print(*(" ".join(str(cell).split()) for cell in cells), sep="\t")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    def width(cell: object) -> int:
        return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in str(cell))

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(
                f"{cell}{' ' * (most - width(cell))}"
                for cell, most in zip(row, widths, strict=True)
            ).rstrip()
        )
