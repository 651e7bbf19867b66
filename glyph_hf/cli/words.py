"""The commands that ask a model about words."""

import math
import re

from glyph_hf.models.errors import GlyphError, UnknownWordError
from glyph_hf.support.inert_text import one_line
from glyph_hf.support.progress import logger

from . import arguments as common
from .arguments import Arguments, Parser, Run, between, open_vectors
from .printing import print_scored

# A search engine takes a synonym on trust. Below this, many neighbours are only related words.
SYNONYM_THRESHOLD = 0.85


def _solr(word: str) -> str:
    return re.sub(r"[\\,#]|=>", r"\\\g<0>", one_line(word))


def similar(parser: Parser) -> Run:
    parser.add_argument("word", nargs="*", metavar="WORD")
    common.add_list(parser, "more words")
    text = f"the lowest cosine to print (default: none, or {SYNONYM_THRESHOLD} with --format solr)"
    parser.add_argument("--threshold", type=between(-1, 1), help=text)
    formats = "tsv has the word, a neighbour and their cosine; solr is for Solr and Elasticsearch"
    common.add_choice(parser, "--format", "tsv solr", formats)
    common.add_query_arguments(parser, 10)
    return _similar


def _similar(arguments: Arguments) -> None:
    from glyph_hf.io.word_lists import read_words

    common.check_column(arguments)
    words = [" ".join(word.split()) or word for word in arguments.word]
    if arguments.words:
        words += read_words(arguments.words, arguments.encoding, arguments.column)
    if not words:
        raise GlyphError("give at least one word, or `words`")
    vectors, alone = open_vectors(arguments), len(words) == 1 and not arguments.words
    lowest = arguments.threshold
    if lowest is None:
        lowest = SYNONYM_THRESHOLD if arguments.format == "solr" else -math.inf
    without = []
    for word in dict.fromkeys(words):
        try:
            nearest = vectors.most_similar(word, topn=arguments.top, script=arguments.script)
        except (UnknownWordError, GlyphError) as error:
            if alone:
                raise
            logger.warning("skipped: %s", error)
            continue
        close = [(other, cosine) for other, cosine in nearest if cosine >= lowest]
        if not close:
            without.append(word)
        elif arguments.format == "solr":
            # One way only, since a neighbour's neighbours are not the word's.
            print(_solr(word), "=>", ", ".join(map(_solr, [word, *dict(close)])))
        else:
            print_scored(close, None if alone and not arguments.format else word)
    if without:
        logger.warning("no neighbour reaches `threshold` for: %s", ", ".join(without))


def analogy(parser: Parser) -> Run:
    for name in "abc":
        parser.add_argument(name, metavar=name.upper())
    common.add_query_arguments(parser, 10)

    def run(arguments: Arguments) -> None:
        terms = [arguments.b, arguments.c], [arguments.a]
        found = open_vectors(arguments).most_similar(*terms, arguments.top, script=arguments.script)
        print_scored(found, None)

    return run
