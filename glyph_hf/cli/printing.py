"""Results on standard output: rows for other programs to read, and tables for people."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence

_BREAKS = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]+")  # a tab, and whatever ends a line
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")  # a document must not steer the terminal
BOLD, DIM, RED, GREEN = "1", "2", "1;31", "1;32"


def one_line(text: object) -> str:
    return _BREAKS.sub(" ", str(text))


def styled(text: object, style: str = "") -> str:
    """For a terminal."""
    plain = _CONTROLS.sub(" ", one_line(text))
    if not (style and plain) or os.environ.get("TERM") == "dumb":
        return plain
    style = style[0] if os.environ.get("NO_COLOR") else style
    return f"\x1b[{style}m{plain}\x1b[0m"


def print_cells(*cells: object) -> None:
    """One line with tabs between the cells, whatever tabs and line breaks they hold."""
    print(*map(one_line, cells), sep="\t")


def print_scored(
    rows: Iterable[tuple[str, float]], asked: str | None, lowest: float = -math.inf
) -> None:
    for word, score in rows:
        if score >= lowest:
            print_cells(*[] if asked is None else [asked], word, f"{score:.4f}")


def print_table(rows: Sequence[Sequence[str]]) -> None:
    def width(cell: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in cell)

    rows = [list(map(one_line, row)) for row in rows]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = (cell + " " * (most - width(cell)) for cell, most in zip(row, widths, strict=True))
        print("  ".join(padded).rstrip())
