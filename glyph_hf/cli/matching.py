"""The `suggest` command, which also links names to the rows of a table."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger

from . import arguments as common
from .arguments import Arguments, Parser, Run
from .printing import print_cells, print_json, print_scored

if TYPE_CHECKING:
    from glyph_hf.corpus.word_lists import EntryTable

_LINK_THRESHOLD = 0.5
_CLOSE, _WORTH_A_LOOK = 0.25, 0.05  # a runner-up's least score: as a share of the best, and in all


class Match(NamedTuple):
    entry: str
    score: float
    metadata: dict[str, Any]


def suggest(parser: Parser) -> Run:
    parser.add_argument(
        "word", nargs="*", metavar="WORD", help="default: one a line from standard input"
    )
    parser.add_argument("--context", metavar="TEXT", help="the rest of the sentence")
    common.add_errors(parser)
    common.add_list(parser, "your own entries to match")
    text = f"the lowest score to print (default 0, or {_LINK_THRESHOLD} with --link)"
    parser.add_argument("--threshold", type=common.between(0, 1), help=text)
    text = "print a row for each line: its match, the runner-up, and the match's other columns"
    common.add_switch(parser, "--link", text)
    common.add_switch(parser, "--json", "print a line of JSON for each line, with its matches")
    common.add_query_arguments(parser, 5)
    return _suggest


def _suggest(arguments: Arguments) -> None:
    from glyph_hf.corpus.word_lists import read_entry_table
    from glyph_hf.hanzi.characters import default_segmenter

    common.check_column(arguments)
    if arguments.link and not arguments.words:
        raise GlyphError("`link` goes with `words`")
    if arguments.link and arguments.json:
        raise GlyphError("pass `link` or `json`, not both")
    table = arguments.words and read_entry_table(
        arguments.words, arguments.encoding, arguments.column
    )
    suggestions = partial(
        common.open_vectors(arguments).suggest,
        context=arguments.context,
        errors=arguments.errors,
        words=table.entries if table else None,
        topn=2 if arguments.link else arguments.top,
        script=arguments.script,
    )
    least = _LINK_THRESHOLD * arguments.link if arguments.threshold is None else arguments.threshold
    if not (arguments.link or arguments.json):
        for word in common.queries(arguments.word, arguments.encoding):
            print_scored(suggestions(word), None if len(arguments.word) == 1 else word, least)
        return
    with_rows, matched, asked = _rows_of(table), 0, 0
    if arguments.link:
        columns = "name", "match", "score", "runner-up", "its score", *table.other_names
        logger.info("the columns are: %s", ", ".join(columns))
    for name in common.queries(arguments.word, arguments.encoding, blanks=True):
        found = with_rows(suggestions(name)) if default_segmenter().normalize(name).strip() else []
        if arguments.json:
            _print_json(name, [match for match in found if match.score >= least])
        else:
            _print_link(name, found, least, len(table.other_names))
        asked, matched = asked + bool(found), matched + any(m.score >= least for m in found)
    if arguments.link:
        logger.info("%s of %s names have a match", f"{matched:,}", f"{asked:,}")


def _rows_of(table: "EntryTable | None") -> Callable[[list[tuple[str, float]]], list[Match]]:
    """An entry that is listed twice with different cells is two matches."""
    numbers = defaultdict(list)
    for number, entry in enumerate(table.entries if table and table.other_names else []):
        numbers[entry].append(number)

    def others(entry: str) -> list[dict[str, Any]]:
        rows = map(table.other_cells, numbers[entry]) if table and entry in numbers else [{}]
        return list({repr(row): row for row in rows}.values())

    return lambda found: [
        Match(entry, score, row) for entry, score in found for row in others(entry)
    ]


def _print_json(name: str, found: list[Match]) -> None:
    matches = [match._replace(score=round(match.score, 4))._asdict() for match in found]
    print_json({"query": name, "matches": matches}, default=str)


def _print_link(name: str, found: list[Match], least: float, others: int) -> None:
    """Where nothing scores enough, the nearest entry stands as the runner-up."""
    best = found[0] if found and found[0].score >= least else None
    lowest = max(_CLOSE * best.score if best else 0, _WORTH_A_LOOK)
    second = next((match for match in found[best is not None :] if match.score >= lowest), None)
    scored = [
        cell for m in (best, second) for cell in ((m.entry, f"{m.score:.4f}") if m else ("", ""))
    ]
    cells = ["" if cell is None else cell for cell in best.metadata.values()] if best else []
    print_cells(name, *scored, *cells or [""] * others)
