"""`glyph-hf search`."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Options, option
from glyph_hf.support.progress import logger

from .hits import show_hit, show_nothing_found, show_query
from .printing import print_cells, print_json, score_cell
from .queries import each_query
from .shared_options import encoding_option, top_option

if TYPE_CHECKING:
    from glyph_hf.search.entries import Hit
    from glyph_hf.search.index import SearchIndex

_CONDITION = re.compile(r"(?P<key>.*?\S)\s*(?P<operator>[<>!]?=|[<>])(?P<value>.*)", re.DOTALL)
_COMPARISONS = {"!=": "$ne", ">": "$gt", ">=": "$gte", "<": "$lt", "<=": "$lte"}


@dataclass(kw_only=True)
class SearchOptions(Options):
    query: Sequence[str] = option(
        "default: one a line from standard input",
        default=(),
        many=True,
        positional=True,
        metavar="QUERY",
    )
    index: Path = option("what `glyph-hf index` wrote", Path, required=True)
    top: int = top_option("how many documents to print", 10)
    where: Sequence[str] = option(
        "search only documents with this metadata; repeat a key to allow several values. "
        "!=, <, <=, > and >= work too",
        default=(),
        many=True,
        repeated=True,
        metavar="KEY=VALUE",
    )
    folder: Sequence[str] = option(
        "search only the files under this folder; repeat it for several",
        default=(),
        many=True,
        repeated=True,
        metavar="FOLDER",
    )
    threshold: float | None = option(
        "leave out hits that score less; below 0.5, a hit is probably no answer",
        float,
        range=(0, 1),
    )
    json: bool = option("print a line of JSON for each query", bool, False)
    encoding: str = encoding_option("standard input")


def run(options: SearchOptions) -> None:
    from glyph_hf.search.filters import Filter
    from glyph_hf.search.index import SearchIndex
    from glyph_hf.search.open_index import OpenIndex
    from glyph_hf.search.staleness import a_changed_file

    where = Filter(_as_filter(options.where))
    opened = OpenIndex.load(options.index.expanduser())
    if changed := a_changed_file(opened.sources):
        logger.warning(
            "files have changed since the index was made, such as %s; "
            "run: glyph-hf index --sync --output-dir %s",
            changed,
            shlex.quote(str(options.index)),
        )
    index = SearchIndex(opened)
    if where and not index.count(where):
        logger.warning("no document meets `where`; its values must match exactly")
    repeats_query = len(options.query) != 1
    for query in each_query(options.query, options.encoding):
        hits = index.search(query, options.top, where, options.threshold, options.folder)
        if options.json:
            print_json({"query": query, "hits": [hit._asdict() for hit in hits]})
        elif sys.stdout.isatty():
            _show_hits(index, query, hits, repeats_query)
        else:
            _print_rows(query, hits, repeats_query)


def _as_filter(conditions: Sequence[str]) -> dict[str, Any]:
    """All must hold, except that several values for one key are choices."""
    choices: dict[str, list[str]] = {}
    comparisons = []
    for text in conditions:
        # An input method for Chinese types the full-width sign.
        condition = _CONDITION.fullmatch(text if "=" in text else text.replace("＝", "=", 1))
        if not condition:
            raise GlyphError(f"`where` takes KEY=VALUE, not {text!r}")
        key = condition["key"].strip()
        value = condition["value"].strip()
        if condition["operator"] == "=":
            choices.setdefault(key, []).append(value)
        else:
            comparisons.append({key: {_COMPARISONS[condition["operator"]]: value}})
    return {**choices, "$and": comparisons} if comparisons else choices


def _show_hits(index: "SearchIndex", query: str, hits: "list[Hit]", with_query: bool) -> None:
    if with_query and query:
        show_query(query)
    if not hits:
        show_nothing_found()
    for hit in hits:
        show_hit(hit, index.spans(query, hit))


def _print_rows(query: str, hits: "list[Hit]", with_query: bool) -> None:
    for hit in hits:
        cells = [hit.id, score_cell(hit.score), " ".join(hit.passage.split())]
        if with_query:
            cells.insert(0, query)
        print_cells(*cells)
