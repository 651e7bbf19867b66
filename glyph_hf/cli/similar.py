import argparse
import re
from collections.abc import Iterable
from pathlib import Path

from glyph_hf.models.errors import GlyphError, UnknownWordError
from glyph_hf.progress import logger

from .arguments import add_model, between, open_vectors, positive

_SOLR_SPECIAL = re.compile(r"[\\,#]|=>")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("word", nargs="*", metavar="WORD")
    parser.add_argument("--words", type=Path, metavar="FILE", help="more words, one a line")
    parser.add_argument(
        "--threshold", type=between(-1, 1), default=-1, help="the lowest cosine to print"
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("tsv", "solr"),
        help="tsv has the word, a neighbour and their cosine; solr is for Solr and Elasticsearch",
    )
    add_query_arguments(parser)


def add_query_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--topn", type=positive, default=10, help="how many words to print")


def print_scored(rows: Iterable[tuple[str, float]], asked: str | None = None) -> None:
    for word, score in rows:
        print(*[] if asked is None else [asked], word, f"{score:.4f}", sep="\t")


def _solr(word: str) -> str:
    return _SOLR_SPECIAL.sub(r"\\\g<0>", word)


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.corpus.word_lists import read_words

    words = [" ".join(word.split()) or word for word in arguments.word]
    words += read_words(arguments.words, arguments.encoding) if arguments.words else []
    if not words:
        raise GlyphError("give at least one word, or `words`")
    vectors, alone = open_vectors(arguments), len(words) == 1 and not arguments.words
    for word in dict.fromkeys(words):
        try:
            nearest = vectors.most_similar(word, topn=arguments.topn)
        except (UnknownWordError, GlyphError) as error:
            if alone:
                raise
            logger.warning("skipped: %s", error)
            continue
        nearest = [row for row in nearest if row[1] >= arguments.threshold]
        if arguments.format != "solr":
            print_scored(nearest, None if alone and not arguments.format else word)
        elif nearest:  # one way only, since a neighbour's neighbours are not the word's
            print(_solr(word), "=>", ", ".join(map(_solr, [word, *dict(nearest)])))
