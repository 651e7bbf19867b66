"""Arguments that several commands share."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import describe_option, flag, own_fields_first

from .messages import with_flags

if TYPE_CHECKING:
    from glyph_hf.word_vectors import WordVectors

Parser = argparse.ArgumentParser
Arguments = argparse.Namespace
Run = Callable[[Arguments], None]
MODEL_HELP = "bundled, a model folder, a Hub id (perhaps with @REVISION) or a vector file"
TOP_FLAGS = "--top", "--topn"


def add_options(parser: Parser, options: Any) -> None:
    """An argument for each field of an options class, its own before those that it inherits."""
    for item in own_fields_first(options):
        rules, kind = item.metadata, item.metadata["kind"]
        if rules.get("python_only"):
            continue
        settings: dict[str, Any] = {"action": "store_true"}
        if kind is not bool:
            settings = {"type": kind if kind in (int, float) else str}
            settings["required"] = rules.get("required", False)
        if rules.get("many"):
            settings |= {"nargs": "+", "action": "extend"}
        flags = TOP_FLAGS if item.name == "top" else [flag(item.name)]
        text = with_flags(describe_option(item))
        parser.add_argument(*flags, help=text, default=argparse.SUPPRESS, **settings)


def given_options(arguments: Arguments, *others: str) -> dict[str, Any]:
    """As keywords for a job, without the `others`, which are the command's own."""
    return {n: value for n, value in vars(arguments).items() if n not in ("run", "flags", *others)}


def add_model(parser: Parser, many: bool = False) -> None:
    several: dict[str, Any] = {"nargs": "+", "action": "extend"} if many else {}
    parser.add_argument("--model", help=f"{MODEL_HELP} (default: the bundled model)", **several)
    parser.add_argument("--revision", help="the Hub model's branch, tag or commit")
    add_encoding(parser)


def add_encoding(parser: Parser, of: str = "a vector file or list") -> None:
    parser.add_argument("--encoding", default="utf-8", help=f"of {of} (default utf-8)")


def add_top(parser: Parser, default: int, what: str) -> None:
    parser.add_argument(*TOP_FLAGS, type=positive, default=default, help=f"how many {what}")


def add_switch(parser: Parser, name: str, text: str) -> None:
    parser.add_argument(name, action="store_true", help=text)


def add_choice(parser: Parser, name: str, choices: str, text: str, **settings: Any) -> None:
    parser.add_argument(name, type=str.lower, choices=choices.split(), help=text, **settings)


def add_errors(parser: Parser) -> None:
    text = "ocr expects look-alike characters, and typing sound-alikes"
    add_choice(parser, "--errors", "any ocr typing", text, default="any")


def add_list(parser: Parser, what: str) -> None:
    parser.add_argument("--words", type=Path, metavar="FILE", help=f"{what}: a list or a table")
    parser.add_argument("--column", help="which column of the table: a name, or a number from 1")


def check_column(arguments: Arguments) -> None:
    if arguments.column and not arguments.words:
        raise GlyphError("`column` goes with `words`")


def add_corrector_settings(parser: Parser) -> None:
    text = "a Hugging Face masked language model, to judge the doubtful places"
    parser.add_argument("--masked-lm", metavar="NAME", help=text)
    text = "the least confidence that an edit needs (default 0.5)"
    parser.add_argument("--threshold", type=between(0, 1), help=text)


def add_script(parser: Parser, default: str) -> None:
    add_choice(parser, "--script", "traditional simplified", f"default: {default}")


def add_query_arguments(parser: Parser, top: int) -> None:
    add_model(parser)
    add_top(parser, top, "words to print")
    add_script(parser, "the query's, or the model's own if the query reads the same in both")


def open_vectors(arguments: Arguments) -> "WordVectors":
    from glyph_hf.word_vectors import WordVectors

    return WordVectors.from_pretrained(
        arguments.model, revision=arguments.revision, encoding=arguments.encoding
    )


def queries(given: Sequence[str], encoding: str, blanks: bool = False) -> Iterator[str]:
    """Those on the command line, or else standard input's lines, each answered as it comes."""
    from glyph_hf.io.sources import lines_of
    from glyph_hf.io.text_files import available_lines

    if given:
        yield from given
        return
    for line in lines_of(available_lines(sys.stdin.buffer, encoding)):
        if line.strip() or blanks:
            yield line.strip()
            sys.stdout.flush()


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"expected a number from {low} to {high}, not {text}")
        return float(text)

    return number
