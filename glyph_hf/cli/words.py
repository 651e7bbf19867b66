"""The commands that ask a model about words."""

import math
import re
from collections.abc import Iterable

from glyph_hf.models.errors import GlyphError, UnknownWordError
from glyph_hf.support.progress import logger

from . import arguments as common
from .arguments import Arguments, Parser, Run, between, open_vectors
from .printing import one_line, print_cells


def _add_query_arguments(parser: Parser, top: int) -> None:
    common.add_model(parser)
    common.add_top(parser, top, "words to print")
    common.add_script(parser, "the query's, or the model's own if the query reads the same in both")


def _print_scored(
    rows: Iterable[tuple[str, float]], asked: str | None, lowest: float = -math.inf
) -> None:
    for word, score in rows:
        if score >= lowest:
            print_cells(*[] if asked is None else [asked], word, f"{score:.4f}")


def _solr(word: str) -> str:
    return re.sub(r"[\\,#]|=>", r"\\\g<0>", one_line(word))


def similar(parser: Parser) -> Run:
    parser.add_argument("word", nargs="*", metavar="WORD")
    common.add_list(parser, "more words")
    parser.add_argument(
        "--threshold", type=between(-1, 1), default=-math.inf, help="the lowest cosine to print"
    )
    formats = "tsv has the word, a neighbour and their cosine; solr is for Solr and Elasticsearch"
    common.add_choice(parser, "--format", "tsv solr", formats)
    _add_query_arguments(parser, 10)
    return _similar


def _similar(arguments: Arguments) -> None:
    from glyph_hf.corpus.word_lists import read_words

    common.check_column(arguments)
    words = [" ".join(word.split()) or word for word in arguments.word]
    if arguments.words:
        words += read_words(arguments.words, arguments.encoding, arguments.column)
    if not words:
        raise GlyphError("give at least one word, or `words`")
    vectors, alone = open_vectors(arguments), len(words) == 1 and not arguments.words
    for word in dict.fromkeys(words):
        try:
            nearest = vectors.most_similar(word, topn=arguments.top, script=arguments.script)
        except (UnknownWordError, GlyphError) as error:
            if alone:
                raise
            logger.warning("skipped: %s", error)
            continue
        if arguments.format != "solr":
            asked = None if alone and not arguments.format else word
            _print_scored(nearest, asked, arguments.threshold)
        elif close := [other for other, cosine in nearest if cosine >= arguments.threshold]:
            # One way only, since a neighbour's neighbours are not the word's.
            print(_solr(word), "=>", ", ".join(map(_solr, [word, *close])))


def analogy(parser: Parser) -> Run:
    for name in "abc":
        parser.add_argument(name, metavar=name.upper())
    _add_query_arguments(parser, 10)

    def run(arguments: Arguments) -> None:
        terms = [arguments.b, arguments.c], [arguments.a]
        found = open_vectors(arguments).most_similar(*terms, arguments.top, script=arguments.script)
        _print_scored(found, None)

    return run


def suggest(parser: Parser) -> Run:
    parser.add_argument(
        "word", nargs="*", metavar="WORD", help="default: one a line from standard input"
    )
    parser.add_argument("--context", metavar="TEXT", help="the rest of the sentence")
    common.add_errors(parser)
    common.add_list(parser, "your own entries to match")
    parser.add_argument(
        "--threshold", type=between(0, 1), default=0, help="the lowest score to print"
    )
    _add_query_arguments(parser, 5)

    def run(arguments: Arguments) -> None:
        from glyph_hf.corpus.word_lists import read_entries

        common.check_column(arguments)
        listed = arguments.words and read_entries(
            arguments.words, arguments.encoding, arguments.column
        )
        vectors = open_vectors(arguments)
        settings = arguments.context, arguments.errors, listed, arguments.top
        for word in common.queries(arguments.word, arguments.encoding):
            found = vectors.suggest(word, *settings, script=arguments.script)
            _print_scored(found, None if len(arguments.word) == 1 else word, arguments.threshold)

    return run
