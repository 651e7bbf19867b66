"""The `suggest` command, which also links names to the rows of a table."""

from typing import TYPE_CHECKING

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger

from . import arguments as common
from .arguments import Arguments, Parser, Run
from .printing import print_cells, print_json, print_scored

if TYPE_CHECKING:
    from glyph_hf.matching.matcher import Match

_CLOSE, _WORTH_A_LOOK = 0.25, 0.05  # a runner-up's least score: as a share of the best, and in all


def suggest(parser: Parser) -> Run:
    parser.add_argument(
        "word", nargs="*", metavar="WORD", help="default: one a line from standard input"
    )
    parser.add_argument("--context", metavar="TEXT", help="the rest of the sentence")
    common.add_errors(parser)
    common.add_list(parser, "your own entries to match")
    text = "the lowest score to print (default 0, or 0.5 with --link)"
    parser.add_argument("--threshold", type=common.between(0, 1), help=text)
    text = "print a row for each line: its match, the runner-up, and the match's other columns"
    common.add_switch(parser, "--link", text)
    common.add_switch(parser, "--json", "print a line of JSON for each line, with its matches")
    common.add_query_arguments(parser, 5)
    return _suggest


def _suggest(arguments: Arguments) -> None:
    common.check_column(arguments)
    if arguments.link and not arguments.words:
        raise GlyphError("`link` goes with `words`")
    if arguments.link and arguments.json:
        raise GlyphError("pass `link` or `json`, not both")
    if arguments.words and arguments.script:
        raise GlyphError("your `words` come back as you listed them; leave out `script`")
    from glyph_hf.hanzi.characters import default_segmenter
    from glyph_hf.matching.matcher import THRESHOLD, Match, NameMatcher

    vectors = common.open_vectors(arguments)
    top = 2 if arguments.link else arguments.top
    asking = {"errors": arguments.errors, "context": arguments.context, "topn": top}
    matcher = arguments.words and NameMatcher(
        arguments.words, column=arguments.column, encoding=arguments.encoding, model=vectors
    )

    def candidates(word: str) -> list[Match]:
        if matcher:
            return matcher.candidates(word, **asking)
        return [Match(*row, {}) for row in vectors.suggest(word, script=arguments.script, **asking)]

    least = THRESHOLD * arguments.link if arguments.threshold is None else arguments.threshold
    if not (arguments.link or arguments.json):
        for word in common.queries(arguments.word, arguments.encoding):
            scores = dict(match[:2] for match in candidates(word))
            print_scored(scores.items(), None if len(arguments.word) == 1 else word, least)
        return
    matched, asked = 0, 0
    if arguments.link:
        columns = "name", "match", "score", "runner-up", "its score", *matcher.columns
        logger.info("the columns are: %s", ", ".join(columns))
    for name in common.queries(arguments.word, arguments.encoding, blanks=True):
        found = candidates(name) if default_segmenter().normalize(name).strip() else []
        if arguments.json:
            _print_json(name, [match for match in found if match.score >= least])
        else:
            _print_link(name, found, least, len(matcher.columns))
        asked, matched = asked + bool(found), matched + any(m.score >= least for m in found)
    if arguments.link:
        logger.info("%s of %s names have a match", f"{matched:,}", f"{asked:,}")


def _print_json(name: str, found: "list[Match]") -> None:
    matches = [match._replace(score=round(match.score, 4))._asdict() for match in found]
    print_json({"query": name, "matches": matches}, default=str)


def _print_link(name: str, found: "list[Match]", least: float, others: int) -> None:
    """Where nothing scores enough, the nearest entry stands as the runner-up."""
    best = found[0] if found and found[0].score >= least else None
    lowest = max(_CLOSE * best.score if best else 0, _WORTH_A_LOOK)
    second = next((match for match in found[best is not None :] if match.score >= lowest), None)
    scored = [
        cell for m in (best, second) for cell in ((m.entry, f"{m.score:.4f}") if m else ("", ""))
    ]
    cells = ["" if cell is None else cell for cell in best.metadata.values()] if best else []
    print_cells(name, *scored, *cells or [""] * others)
