"""`glyph-hf duplicates`."""

import sys
from dataclasses import dataclass

from glyph_hf.jobs.duplicates import DuplicateOptions, duplicates
from glyph_hf.support.options import option

from .printing import print_cells, print_json


@dataclass(kw_only=True)
class DuplicatesCommandOptions(DuplicateOptions):
    json: bool = option("print a JSON list of each group's ids", bool, False)
    explain: bool = option(
        "add a column that says how each text differs from its group's first, as at a terminal",
        bool,
        False,
    )


def run(options: DuplicatesCommandOptions) -> None:
    explain = options.explain or (sys.stdout.isatty() and not options.json)
    groups = duplicates(options, explain)
    if options.json and explain:
        print_json([[member._asdict() for member in group] for group in groups])
    elif options.json:
        print_json([[member.id for member in group] for group in groups])
    else:
        for number, group in enumerate(groups, 1):
            for member in group:
                cells = [number, member.id, " ".join(member.text.split())]
                if explain:
                    cells.append(member.difference)
                print_cells(*cells)
