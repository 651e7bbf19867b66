import argparse

from .similar import add_query_arguments, print_nearest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in "abc":
        parser.add_argument(name, metavar=name.upper())
    add_query_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    print_nearest(arguments, [arguments.b, arguments.c], [arguments.a])
