"""The `glyph-hf` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import io
import logging
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from glyph_hf import __version__
from glyph_hf.models.errors import GlyphError, UnknownWordError

from .messages import FlagFormatter, with_flags

_COMMANDS = {
    "train": "train word or character vectors",
    "distill": "make a model from a sentence-transformers teacher",
    "adapt": "train a model's text vectors on your own documents",
    "discover": "list a corpus's words that the segmenter lacks",
    "similar": "words' nearest neighbours, or a list of synonyms",
    "analogy": "A is to B as C is to what?",
    "suggest": "the words that a writer most likely meant",
    "index": "make documents searchable",
    "search": "find the documents of an index that match a query",
    "duplicates": "group the texts that are near-copies",
    "reproduce": "train a paper's models, and write its tables",
    "evaluate": "score a model",
    "compare": "whether two models really differ",
    "train-glyphs": "train a glyph encoder",
    "train-segmenter": "train a word segmenter",
    "segment": "put spaces between the words of standard input",
    "export": "write a model in another format, or smaller",
    "report": "write an HTML report on models",
    "push": "upload a model or dataset folder to the Hub",
    "datasets": "write the test sets as parquet repositories",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GlyphError(f"{message}; see `{self.prog} --help`")


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="glyph-hf", description="Chinese word vectors that learn from how characters look."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        # An abbreviation that works today could be ambiguous in a later release.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if arguments[:1] == [name]:
            module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
            module.add_arguments(command)
            flags = set(re.findall(r"--[a-z-]+", command.format_usage()))
            command.set_defaults(run=module.run, flags=flags)
    return parser.parse_args(list(map(_dashed, arguments)))


def _dashed(argument: str) -> str:
    name, equals, value = argument.partition("=")
    return name.replace("_", "-") + equals + value if name.startswith("--") else argument


def main(arguments: Sequence[str] | None = None) -> int:
    logger, handler = logging.getLogger("glyph_hf"), logging.StreamHandler()
    formatter = FlagFormatter()
    handler.setFormatter(formatter)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may not hold every character
        sys.stdout.reconfigure(errors="backslashreplace")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        parsed = _parse(list(sys.argv[1:] if arguments is None else arguments))
        formatter.flags = parsed.flags
        parsed.run(parsed)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has what it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (GlyphError, UnknownWordError, OSError) as error:
        print(
            "glyph-hf: error:",
            *with_flags(str(error), formatter.flags).splitlines(),
            file=sys.stderr,
        )
        return 2
    except MemoryError:
        print(
            "glyph-hf: error: out of memory; use less text, a smaller model or a larger machine",
            file=sys.stderr,
        )
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
