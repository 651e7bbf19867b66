"""The commands that work on whole texts."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from glyph_hf.support.inert_text import without_controls
from glyph_hf.support.progress import logger

from . import arguments as common
from .arguments import Arguments, Parser, Run, given_options
from .hits import show_hit, show_query
from .printing import print_cells, print_json

_CHARACTERS_AT_ONCE = 1 << 16
_OPERATORS = {"=": "$in", "!=": "$ne", ">": "$gt", ">=": "$gte", "<": "$lt", "<=": "$lte"}


def index(parser: Parser) -> Run:
    from glyph_hf.jobs.index import IndexOptions, build_index

    common.add_options(parser, IndexOptions)
    return lambda arguments: build_index(IndexOptions(**given_options(arguments)))


def search(parser: Parser) -> Run:
    parser.add_argument(
        "query", nargs="*", metavar="QUERY", help="default: one a line from standard input"
    )
    parser.add_argument("--index", type=Path, required=True, help="what `glyph-hf index` wrote")
    common.add_top(parser, 10, "documents to print")
    parser.add_argument(
        "--where",
        type=_condition,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="search only documents with this metadata; repeat a key to allow several values. "
        "!=, <, <=, > and >= work too",
    )
    parser.add_argument(
        "--threshold",
        type=common.between(0, 1),
        help="leave out hits that score less; below 0.5, a hit is probably no answer",
    )
    common.add_switch(parser, "--json", "print a line of JSON for each query")
    common.add_encoding(parser, "standard input")
    return _search


def _condition(text: str) -> tuple[str, str, str]:
    """The key, the operator and the value."""
    typed = text if "=" in text else text.replace("＝", "=", 1)
    found = re.fullmatch(r"(.*?\S)\s*([<>!]?=|[<>])(.*)", typed, re.DOTALL)
    if not found:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return found[1].strip(), _OPERATORS[found[2]], found[3].strip()


def _where(conditions: list[tuple[str, str, str]]) -> dict[str, Any]:
    """All must hold, except that several values for one key are choices."""
    choices: dict[str, list[str]] = {}
    tests = []
    for key, operator, value in conditions:
        if operator == "$in":
            choices.setdefault(key, []).append(value)
        else:
            tests.append({key: {operator: value}})
    return {**choices, "$and": tests} if tests else choices


def _search(arguments: Arguments) -> None:
    from glyph_hf.search.filters import Filter
    from glyph_hf.search.index import SearchIndex

    where = Filter(_where(arguments.where))
    opened = SearchIndex.load(arguments.index)
    if where and not opened.count(where):
        logger.warning("no document meets `where`; its values must match exactly")
    for query in common.queries(arguments.query, arguments.encoding):
        hits = opened.search(query, arguments.top, where, arguments.threshold)
        asked = [] if len(arguments.query) == 1 else [query]
        if arguments.json:
            listed = [hit._asdict() for hit in hits]
            print_json({"query": query, "hits": listed})
        elif sys.stdout.isatty():
            show_query("".join(asked), bool(hits))
            for hit in hits:
                show_hit(hit, opened.spans(query, hit))
        else:
            for hit in hits:
                print_cells(*asked, hit.id, f"{hit.score:.4f}", " ".join(hit.passage.split()))


def duplicates(parser: Parser) -> Run:
    from glyph_hf.jobs import duplicates as job

    common.add_options(parser, job.DuplicateOptions)
    common.add_switch(parser, "--json", "print a JSON list of each group's ids")
    text = "add a column that says how each text differs from its group's first, as at a terminal"
    common.add_switch(parser, "--explain", text)

    def run(arguments: Arguments) -> None:
        options = job.DuplicateOptions(**given_options(arguments, "json", "explain"))
        explain = arguments.explain or (sys.stdout.isatty() and not arguments.json)
        groups = job.duplicates(options, explain)
        if arguments.json:
            rows = [[own._asdict() if explain else own.id for own in group] for group in groups]
            print_json(rows)
            return
        for number, group in enumerate(groups, 1):
            for id, text, difference in group:
                print_cells(number, id, " ".join(text.split()), *[difference] * explain)

    return run


def segment(parser: Parser) -> Run:
    parser.add_argument(
        "--model", help="a segmenter or word model (default: rjieba, as in training)"
    )
    parser.add_argument("--revision", help="the Hub model's branch, tag or commit")
    parser.add_argument("--user-dict", type=Path, help="words for the segmenter, one a line")
    common.add_encoding(parser, "standard input and the dictionary")
    return _segment


def _segment(arguments: Arguments) -> None:
    from glyph_hf.io.text_files import available_lines
    from glyph_hf.io.word_lists import read_dictionary
    from glyph_hf.support.model_paths import locate
    from glyph_hf.training.corpus.cutting import chunks
    from glyph_hf.vectors.segmenters import cutting_function

    words = read_dictionary(arguments.user_dict, arguments.encoding) if arguments.user_dict else {}
    cut = cutting_function(arguments.model and locate(arguments.model, arguments.revision), words)
    inside_line = False  # a long line is cut in chunks, which need a space between them
    for lines in available_lines(sys.stdin.buffer, arguments.encoding):
        for chunk in chunks([lines], _CHARACTERS_AT_ONCE):
            spaced = "\n".join(" ".join(line.split()) for line in " ".join(cut(chunk)).split("\n"))
            if sys.stdout.isatty():
                spaced = without_controls(spaced)
            if spaced:
                gap = " " if inside_line and spaced[0] != "\n" else ""
                sys.stdout.buffer.write((gap + spaced).encode())
                inside_line = spaced[-1] != "\n"
        sys.stdout.buffer.flush()
