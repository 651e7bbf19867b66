import argparse
from pathlib import Path

from .arguments import add_errors, add_model, between, open_vectors, positive, queries
from .similar import print_scored


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "word", nargs="*", metavar="WORD", help="default: one a line from standard input"
    )
    parser.add_argument("--context", metavar="TEXT", help="the rest of the sentence")
    add_errors(parser)
    parser.add_argument(
        "--words", type=Path, metavar="FILE", help="your own entries to match, one a line"
    )
    parser.add_argument(
        "--threshold", type=between(0, 1), default=0, help="the lowest score to print"
    )
    parser.add_argument("--topn", type=positive, default=5, help="how many words to print")
    add_model(parser)


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.corpus.word_lists import read_entries

    entries = arguments.words and read_entries(arguments.words, arguments.encoding)
    vectors = open_vectors(arguments)
    for word in queries(arguments.word, arguments.encoding):
        found = vectors.suggest(word, arguments.context, arguments.errors, entries, arguments.topn)
        likely = [row for row in found if row[1] >= arguments.threshold]
        print_scored(likely, None if len(arguments.word) == 1 else word)
