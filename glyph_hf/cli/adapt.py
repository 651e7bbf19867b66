import argparse

from glyph_hf.training.options import AdaptOptions

from .arguments import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, AdaptOptions)


def run(arguments: argparse.Namespace) -> None:
    from glyph_hf.jobs.adapt import adapt
    from glyph_hf.training.run.ranks import launched_rank

    held_out = adapt(**given_options(arguments))._stored.record["held_out"]
    if not launched_rank():
        line = "nDCG@10 on {paragraphs} held-out paragraphs: before {before:.3f}, after {after:.3f}"
        print(line.format(**held_out))
