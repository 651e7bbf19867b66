import argparse

from glyph_hf.training.options import SegmenterOptions

from .arguments import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, SegmenterOptions)


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.jobs.train_segmenter import train_segmenter

    train_segmenter(**given_options(arguments))
