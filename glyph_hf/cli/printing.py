"""Results on standard output: rows for other programs to read, and tables for people."""

import math
import os
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from glyph_hf.support.inert_text import json_text, one_line, without_formula

BOLD, DIM, RED, GREEN = "1", "2", "1;31", "1;32"


def styled(text: object, style: str = "") -> str:
    """For a terminal."""
    plain = one_line(text)
    if not (style and plain) or os.environ.get("TERM") == "dumb":
        return plain
    style = style[0] if os.environ.get("NO_COLOR") else style
    return f"\x1b[{style}m{plain}\x1b[0m"


def print_cells(*cells: object) -> None:
    """One line with tabs between the cells, whatever they hold, and no formula among them."""
    print(*(without_formula(one_line(cell)) for cell in cells), sep="\t")


def print_json(value: object, **options: Any) -> None:
    print(json_text(value, **options))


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
