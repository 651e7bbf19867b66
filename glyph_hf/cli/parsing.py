"""From a command line to a command and the values of its options."""

import argparse
import importlib
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import Field
from typing import Any, NamedTuple, NoReturn

from glyph_hf import __version__
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Options, describe_option, flag, own_fields_first

from .messages import with_flags

COMMANDS = {
    "train": "train word or character vectors",
    "distill": "make a model from a sentence-transformers teacher",
    "adapt": "train a model's text vectors on your own documents",
    "discover": "list a corpus's words that the segmenter lacks",
    "similar": "words' nearest neighbours, or a list of synonyms",
    "analogy": "A is to B as C is to what?",
    "suggest": "the word that a writer meant, or the entry of your list that a name is",
    "correct": "find and fix the typos in running text",
    "proofread": "list the likely typos in files and folders",
    "match": "link each name of a table to a row of a list",
    "index": "make documents searchable",
    "search": "find the documents of an index that match a query",
    "duplicates": "group the texts that are copies",
    "reproduce": "train a paper's models, and write its tables",
    "evaluate": "score a model",
    "compare": "whether two models really differ",
    "train-glyphs": "train a glyph encoder",
    "train-segmenter": "train a word segmenter",
    "train-corrector": "teach `correct` from your own correct text",
    "segment": "put spaces between the words of standard input",
    "export": "write a model in another format, or smaller",
    "report": "write an HTML report on models",
    "push": "upload a model or dataset folder to the Hub",
    "datasets": "write the test sets as parquet repositories",
}
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")  # how Python keeps a byte that it cannot decode


class Command(NamedTuple):
    run: Callable[[Any], int | None]  # it may give an exit status
    options_class: type[Options]

    @property
    def arguments(self) -> list[Field[Any]]:
        """The options that can be typed."""
        items = own_fields_first(self.options_class)
        return [item for item in items if not item.metadata.get("python_only")]

    @property
    def flags(self) -> set[str]:
        return {flag(item.name) for item in self.arguments if not item.metadata.get("positional")}


def load_command(name: str) -> Command:
    module = importlib.import_module(f"{__package__}.{name.replace('-', '_')}")
    return Command(module.run, inspect.get_annotations(module.run)["options"])


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GlyphError(f"{message}; see `{self.prog} --help`")


def parse(arguments: Sequence[str]) -> tuple[Command, dict[str, Any]]:
    """The command, and the options that were typed. Its options class checks their values."""
    if sys.getfilesystemencoding() != "utf-8" and _UNDECODED_BYTE.search("".join(arguments)):
        raise GlyphError("this locale cannot read the arguments' characters; set PYTHONUTF8=1")
    parser = _Parser(
        prog="glyph-hf", description="Chinese word vectors that learn from how characters look."
    )
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        # An abbreviation that works today could be ambiguous in a later release.
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        if arguments and arguments[0] == name:
            for item in load_command(name).arguments:
                _add_argument(subparser, item)
    values = vars(parser.parse_args([_with_dashes(argument) for argument in arguments]))
    return load_command(values.pop("command")), values


def _with_dashes(argument: str) -> str:
    """A flag may be typed as its Python name is, as in --output_dir."""
    if not argument.startswith("--"):
        return argument
    name, equals, value = argument.partition("=")
    return name.replace("_", "-") + equals + value


def whole_number(text: str) -> int:
    """transformers' scripts write 3.0 epochs. argparse shows this name to one who types 3.5."""
    return int(text.removesuffix(".0"))


def _add_argument(parser: argparse.ArgumentParser, item: Field[Any]) -> None:
    rules = item.metadata
    settings: dict[str, Any] = {
        "help": with_flags(describe_option(item)).replace("%", "%%"),
        "default": argparse.SUPPRESS,  # the options class has the default
    }
    if rules["kind"] in (int, float):
        settings["type"] = whole_number if rules["kind"] is int else float
    if "metavar" in rules:
        settings["metavar"] = rules["metavar"]

    if rules.get("positional"):
        if rules.get("many"):
            settings["nargs"] = "+" if rules.get("required") else "*"
        parser.add_argument(item.name, **settings)
        return

    if rules["kind"] is bool:
        settings["action"] = "store_true"
    elif rules.get("value_optional"):
        settings |= {"nargs": "?", "const": True}
    elif rules.get("repeated"):
        settings["action"] = "append"
    elif rules.get("many"):
        settings |= {"action": "extend", "nargs": "+"}
    flags = [flag(name) for name in (item.name, *rules.get("aliases", ()))]
    parser.add_argument(*flags, required=rules.get("required", False), **settings)
