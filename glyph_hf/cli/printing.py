"""Results on standard output: rows for other programs to read, and tables for people."""

import re
import unicodedata
from collections.abc import Sequence

_BREAKS = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]+")  # a tab, and whatever ends a line


def one_line(text: object) -> str:
    return _BREAKS.sub(" ", str(text))


def print_cells(*cells: object) -> None:
    """One line with tabs between the cells, whatever tabs and line breaks they hold."""
    print(*map(one_line, cells), sep="\t")


def print_table(rows: Sequence[Sequence[str]]) -> None:
    def width(cell: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in cell)

    rows = [list(map(one_line, row)) for row in rows]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = (cell + " " * (most - width(cell)) for cell, most in zip(row, widths, strict=True))
        print("  ".join(padded).rstrip())
