"""The `glyph-hf` command.

A subcommand is a function, named after it, that adds its arguments to a parser and returns what
to run. It imports what it needs itself, so that no command pays for another's libraries.
"""

import argparse
import io
import logging
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from glyph_hf import __version__
from glyph_hf.models.errors import GlyphError, UnknownWordError
from glyph_hf.support.inert_text import one_line

from . import correcting, jobs, matching, publishing, scores, texts, words
from .arguments import Parser, Run
from .messages import FlagFormatter, with_flags

_COMMANDS: dict[Callable[[Parser], Run], str] = {
    jobs.train: "train word or character vectors",
    jobs.distill: "make a model from a sentence-transformers teacher",
    jobs.adapt: "train a model's text vectors on your own documents",
    jobs.discover: "list a corpus's words that the segmenter lacks",
    words.similar: "words' nearest neighbours, or a list of synonyms",
    words.analogy: "A is to B as C is to what?",
    matching.suggest: "the word that a writer meant, or the entry of your list that a name is",
    correcting.correct: "find and fix the wrong characters in running text",
    texts.index: "make documents searchable",
    texts.search: "find the documents of an index that match a query",
    texts.duplicates: "group the texts that are copies",
    jobs.reproduce: "train a paper's models, and write its tables",
    scores.evaluate: "score a model",
    scores.compare: "whether two models really differ",
    jobs.train_glyphs: "train a glyph encoder",
    jobs.train_segmenter: "train a word segmenter",
    jobs.train_corrector: "teach `correct` from your own correct text",
    texts.segment: "put spaces between the words of standard input",
    publishing.export: "write a model in another format, or smaller",
    scores.report: "write an HTML report on models",
    publishing.push: "upload a model or dataset folder to the Hub",
    publishing.datasets: "write the test sets as parquet repositories",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GlyphError(f"{message}; see `{self.prog} --help`")


def _parse(arguments: list[str]) -> argparse.Namespace:
    if sys.getfilesystemencoding() != "utf-8" and re.search("[\udc80-\udcff]", "".join(arguments)):
        raise GlyphError("this locale cannot read the arguments' characters; set PYTHONUTF8=1")
    parser = _Parser(
        prog="glyph-hf", description="Chinese word vectors that learn from how characters look."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for define, summary in _COMMANDS.items():
        name = define.__name__.replace("_", "-")
        # An abbreviation that works today could be ambiguous in a later release.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if arguments[:1] == [name]:
            run = define(command)
            flags = set(re.findall(r"--[a-z-]+", command.format_usage()))
            command.set_defaults(run=run, flags=flags)
    return parser.parse_args(list(map(_dashed, arguments)))


def _dashed(argument: str) -> str:
    name, equals, value = argument.partition("=")
    return name.replace("_", "-") + equals + value if name.startswith("--") else argument


def _refused(message: str) -> int:
    print("glyph-hf: error:", one_line(message), file=sys.stderr)
    return 2


def main(arguments: Sequence[str] | None = None) -> int:
    logger, handler = logging.getLogger("glyph_hf"), logging.StreamHandler()
    formatter = FlagFormatter()
    handler.setFormatter(formatter)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # Windows would redirect it in a legacy code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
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
        return _refused(with_flags(str(error), formatter.flags))
    except MemoryError:
        return _refused("out of memory; use less text, a smaller model or a larger machine")
    except KeyboardInterrupt:
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
