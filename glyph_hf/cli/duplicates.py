import argparse
import json

from glyph_hf.jobs.search import DuplicateOptions, duplicates
from glyph_hf.progress import logger

from .arguments import add_options, given_options, print_cells


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, DuplicateOptions)
    parser.add_argument("--json", action="store_true", help="print a JSON list of each group's ids")


def run(arguments: argparse.Namespace) -> None:
    given = given_options(arguments)
    del given["json"]
    groups = duplicates(DuplicateOptions(**given))
    logger.info("%s texts are in %s groups", f"{sum(map(len, groups)):,}", f"{len(groups):,}")
    if arguments.json:
        print(json.dumps([[id for id, _ in group] for group in groups], ensure_ascii=False))
        return
    for number, group in enumerate(groups, 1):
        for id, text in group:
            print_cells(number, id, text)
