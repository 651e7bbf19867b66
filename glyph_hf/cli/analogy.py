import argparse

from .arguments import open_vectors
from .similar import add_query_arguments, print_scored


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in "abc":
        parser.add_argument(name, metavar=name.upper())
    add_query_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    print_scored(
        open_vectors(arguments).most_similar(
            [arguments.b, arguments.c], [arguments.a], arguments.topn
        )
    )
