"""`glyph-hf similar`."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from glyph_hf.models.errors import GlyphError, UnknownWordError
from glyph_hf.support.inert_text import one_line
from glyph_hf.support.options import option
from glyph_hf.support.progress import logger

from .printing import DECIMALS, print_json, print_scored
from .shared_options import ListOptions, QueryOptions

if TYPE_CHECKING:
    from glyph_hf.word_vectors import WordVectors

Neighbours = list[tuple[str, float]]

# A search engine takes a synonym on trust. Below this, many neighbours are only related words.
SYNONYM_THRESHOLD = 0.85
_SOLR_SYNTAX = re.compile(r"[\\,#]|=>")


@dataclass(kw_only=True)
class SimilarOptions(QueryOptions, ListOptions):
    word: Sequence[str] = option(
        "the words to ask about", default=(), many=True, positional=True, metavar="WORD"
    )
    threshold: float | None = option(
        f"the lowest cosine to print (default: none, or {SYNONYM_THRESHOLD} with --format solr)",
        float,
        range=(-1, 1),
    )
    format: str | None = option(
        "tsv has the word, a neighbour and their cosine; solr is for Solr and Elasticsearch",
        choices=("tsv", "solr"),
    )
    json: bool = option("print a line of JSON for each word, with its neighbours", bool, False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.json and self.format:
            raise GlyphError("pass `json` or `format`, not both")

    @property
    def asks_one_word(self) -> bool:
        return len(self.word) == 1 and not self.words

    @property
    def lowest_cosine(self) -> float:
        if self.threshold is not None:
            return self.threshold
        return SYNONYM_THRESHOLD if self.format == "solr" else -math.inf


def run(options: SimilarOptions) -> None:
    words = _words(options)
    vectors = options.open_vectors()
    without_neighbours = []
    for word in words:
        try:
            nearest = vectors.most_similar(word, topn=options.top, script=options.script)
        except (UnknownWordError, GlyphError) as error:
            if options.asks_one_word:
                raise
            logger.warning("skipped: %s", error)
            _print_neighbours(word, [], options)
            continue
        _say_if_it_has_no_row(word, vectors)
        close = [(other, cosine) for other, cosine in nearest if cosine >= options.lowest_cosine]
        _print_neighbours(word, close, options)
        if not close:
            without_neighbours.append(word)
    if without_neighbours:
        logger.warning("no neighbour reaches `threshold` for: %s", ", ".join(without_neighbours))


def _say_if_it_has_no_row(word: str, vectors: "WordVectors") -> None:
    """The neighbours of a composed word follow its spelling, which the user should know."""
    from glyph_hf.vectors.loading import open_model

    lexicon = open_model(vectors).lexicon
    if lexicon.find(word) is not None:
        return
    row = lexicon.read(word)
    if row is None:
        logger.warning("%s is not in the vocabulary, so it was composed from its parts", word)
    else:
        meant = lexicon.vocabulary.words[row]
        logger.warning("%s is not in the vocabulary, and was read as %s", word, meant)


def _words(options: SimilarOptions) -> list[str]:
    """A word that is asked twice is answered once, except in JSON, where lines pair with words."""
    from glyph_hf.io.word_lists import read_words

    words = [" ".join(word.split()) or word for word in options.word]
    if options.words:
        words += read_words(options.words, options.encoding, options.column, options.sheet)
    if not words:
        raise GlyphError("give at least one word, or `words`")
    return words if options.json else list(dict.fromkeys(words))


def _print_neighbours(word: str, neighbours: Neighbours, options: SimilarOptions) -> None:
    if options.json:
        rows = [{"word": other, "cosine": round(cosine, DECIMALS)} for other, cosine in neighbours]
        print_json({"query": word, "neighbours": rows})
    elif options.format == "solr":
        _print_synonyms(word, list(dict(neighbours)))
    elif options.format == "tsv" or not options.asks_one_word:
        print_scored(neighbours, query=word)
    else:
        print_scored(neighbours)


def _print_synonyms(word: str, synonyms: list[str]) -> None:
    """The rule goes one way only, since a neighbour's neighbours are not the word's."""
    if synonyms:
        escaped = [_SOLR_SYNTAX.sub(r"\\\g<0>", one_line(term)) for term in (word, *synonyms)]
        print(escaped[0], "=>", ", ".join(escaped))
