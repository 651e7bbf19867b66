import argparse

from glyph_hf.training.options import GlyphOptions

from .arguments import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, GlyphOptions)


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.jobs.train_glyphs import train_glyphs

    train_glyphs(**given_options(arguments))
