"""Results on standard output: rows for other programs to read, and tables for people."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from glyph_hf.support.inert_text import json_text, one_line, without_formula

# A terminal's codes for styles. A colour is bold too, which is all that NO_COLOR leaves of it.
BOLD = "1"
DIM = "2"
RED = f"{BOLD};31"
GREEN = f"{BOLD};32"

DECIMALS = 4  # of a score or a cosine


def styled(text: object, style: str = "") -> str:
    """The text on one line, for a terminal."""
    plain = one_line(text)
    if not (style and plain) or os.environ.get("TERM") == "dumb":
        return plain
    if os.environ.get("NO_COLOR"):
        style = style.partition(";")[0]
    return f"\x1b[{style}m{plain}\x1b[0m"


def score_cell(score: float) -> str:
    return f"{score:.{DECIMALS}f}"


def print_cells(*cells: object) -> None:
    """One line with tabs between the cells, whatever they hold, and no formula among them."""
    print(*(without_formula(one_line(cell)) for cell in cells), sep="\t")


def print_json(value: object, **options: Any) -> None:
    print(json_text(value, **options))


def print_scored(rows: Iterable[tuple[str, float]], query: str | None = None) -> None:
    """A line for each word and its score. With `query`, each line starts with that."""
    for word, score in rows:
        if query is None:
            print_cells(word, score_cell(score))
        else:
            print_cells(query, word, score_cell(score))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    rows = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = [
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ]
        print("  ".join(padded).rstrip())


def print_each_model(results: Mapping[str, Any], print_one: Callable[[Any], None]) -> None:
    for name, result in results.items():
        print_cells(name)
        print_one(result)
        print()


def _width(cell: str) -> int:
    """In a terminal's columns, of which a wide or full-width character takes two."""
    return sum(2 if unicodedata.east_asian_width(c) in ("W", "F") else 1 for c in cell)
