import argparse

from glyph_hf.jobs.papers import PAPERS
from glyph_hf.jobs.reproduce import ReproduceOptions, reproduce

from .arguments import add_options, given_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paper", type=str.lower, choices=PAPERS, help="Su and Lee 2017, or Sun et al. 2014"
    )
    add_options(parser, ReproduceOptions)


def run(arguments: argparse.Namespace) -> None:
    folder = reproduce(**given_options(arguments))
    print((folder / "tables.md").read_text(encoding="utf-8"), end="")
