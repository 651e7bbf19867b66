import argparse

from glyph_hf.jobs.search import IndexOptions, write_index

from .arguments import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, IndexOptions)


def run(arguments: argparse.Namespace) -> None:
    write_index(IndexOptions(**given_options(arguments)))
