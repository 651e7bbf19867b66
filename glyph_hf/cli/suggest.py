"""`glyph-hf suggest`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import option

from .printing import DECIMALS, print_cells, print_json, print_scored, score_cell
from .queries import each_query
from .shared_options import ErrorOptions, ListOptions, QueryOptions, top_option

if TYPE_CHECKING:
    from glyph_hf.matching.matcher import Match, NameMatcher
    from glyph_hf.word_vectors import WordVectors

Candidates = Callable[[str], "list[Match]"]


@dataclass(kw_only=True)
class SuggestOptions(QueryOptions, ListOptions, ErrorOptions):
    word: Sequence[str] = option(
        "default: one a line from standard input",
        default=(),
        many=True,
        positional=True,
        metavar="WORD",
    )
    context: str | None = option("the rest of the sentence", metavar="TEXT")
    words: Path | None = option(
        "your own entries to match: a list or a table", Path, metavar="FILE"
    )
    top: int = top_option("how many words to print", 5)
    threshold: float | None = option(
        "the lowest score to print (default 0, or 0.5 with `link`)", float, range=(0, 1)
    )
    link: bool = option(
        "print a row for each line: its match, the runner-up, and the match's other columns",
        bool,
        False,
    )
    json: bool = option("print a line of JSON for each line, with its matches", bool, False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.link and not self.words:
            raise GlyphError("`link` goes with `words`")
        if self.link and self.json:
            raise GlyphError("pass `link` or `json`, not both")
        if self.words and self.script:
            raise GlyphError("your `words` come back as you listed them; leave out `script`")


def run(options: SuggestOptions) -> None:
    from glyph_hf.matching.matcher import NameMatcher

    vectors = options.open_vectors()
    if not options.words:
        _print_answers(partial(_from_vocabulary, vectors, options), options)
        return
    if options.link:
        _print_links(vectors, options.words, options)
        return
    matcher = NameMatcher(
        options.words,
        column=options.column,
        sheet=options.sheet,
        encoding=options.encoding,
        model=vectors,
    )
    _print_answers(partial(_from_list, matcher, options), options)


def _from_list(matcher: "NameMatcher", options: SuggestOptions, name: str) -> "list[Match]":
    return matcher.candidates(name, options.top, errors=options.errors, context=options.context)


def _from_vocabulary(vectors: "WordVectors", options: SuggestOptions, word: str) -> "list[Match]":
    from glyph_hf.hanzi.characters import default_segmenter
    from glyph_hf.matching.matcher import Match

    if options.json and not default_segmenter().normalize(word).strip():
        return []  # a blank line still gets its line of JSON
    suggestions = vectors.suggest(
        word,
        context=options.context,
        errors=options.errors,
        topn=options.top,
        script=options.script,
    )
    return [Match(suggestion, score, {}) for suggestion, score in suggestions]


def _print_answers(candidates: Candidates, options: SuggestOptions) -> None:
    threshold = options.threshold or 0
    for query in each_query(options.word, options.encoding, keep_blanks=options.json):
        matches = [match for match in candidates(query) if match.score >= threshold]
        if options.json:
            rows = [match._asdict() | {"score": round(match.score, DECIMALS)} for match in matches]
            print_json({"query": query, "matches": rows}, default=str)
        else:
            scores = {match.entry: match.score for match in matches}  # a table may repeat an entry
            print_scored(scores.items(), query=None if len(options.word) == 1 else query)


def _print_links(vectors: "WordVectors", words: Path, options: SuggestOptions) -> None:
    from glyph_hf.hanzi.confusions import error_model
    from glyph_hf.io.word_lists import read_entry_table
    from glyph_hf.jobs.match import LINK_COLUMNS, link_cells
    from glyph_hf.matching.linking import Linker, listings_of
    from glyph_hf.matching.links import THRESHOLD, NameCell, links_of
    from glyph_hf.support.progress import logger
    from glyph_hf.vectors.loading import open_model

    table = read_entry_table(words.expanduser(), options.encoding, options.column, options.sheet)
    linker = Linker(listings_of(table), open_model(vectors))
    logger.info("the columns are: %s", ", ".join(["name", *LINK_COLUMNS, *table.other_names]))
    names = each_query(options.word, options.encoding, keep_blanks=True)
    cells = [NameCell(line, name) for line, name in enumerate(names, 1)]
    threshold = THRESHOLD if options.threshold is None else options.threshold
    links = links_of(linker, cells, error_model(options.errors), threshold, options.context or "")
    for cell, link in zip(cells, links, strict=True):
        others = (
            table.other_cells(link.match.row) if link.match else dict.fromkeys(table.other_names)
        )
        row = [cell.name, *link_cells(link, score_cell), *others.values()]
        print_cells(*("" if value is None else value for value in row))
