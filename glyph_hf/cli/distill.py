import argparse

from glyph_hf.training.options import DistillOptions

from .arguments import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, DistillOptions)


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.jobs.distill import distill

    distill(**given_options(arguments))
