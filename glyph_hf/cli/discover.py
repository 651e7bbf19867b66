import argparse

from glyph_hf.jobs.discover import DiscoverOptions, discover

from .arguments import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, DiscoverOptions)


def run(arguments: argparse.Namespace) -> None:
    for word, count in discover(**given_options(arguments)):
        print(word, count)
