import argparse

from glyph_hf.training.options import TrainOptions

from .arguments import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, TrainOptions)


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.jobs.train import train

    train(**given_options(arguments))
