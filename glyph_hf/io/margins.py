"""Rows at a table's edges that hold no data: a title above it, and totals below it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from glyph_hf.support.progress import logger

from .headers import MOST_TITLE_ROWS, NUMBER
from .rows import Row, report_heading

_TOTAL = re.compile(r"(grand )?totals?|sum|[合總总共小][計计]|[總总][數数和]", re.IGNORECASE)
_ROUNDING = 1e-3  # the share of a total by which it may differ from the sum


def filled_width(row: Row) -> int:
    """How many cells it has, without the empty ones at its end."""
    width = len(row.cells)
    while width and row.cells[width - 1] == "":
        width -= 1
    return width


def without_titles(path: Path, rows: list[Row], lone_cells: bool) -> list[Row]:
    """In a table with no header, the rows of one cell at the top may be its title.

    `lone_cells` says that one cell can also make a row. Then a title has to be a comment, or to
    stand apart above rows that all have several cells.
    """
    start = next((number for number, row in enumerate(rows) if filled_width(row) > 1), 0)
    if not 0 < start <= MOST_TITLE_ROWS:
        return rows
    titles = rows[:start]
    body = rows[start:]
    are_comments = all(str(title.cells[0]).startswith("# ") for title in titles)
    has_gap = body[0].line > titles[-1].line + 1
    stand_apart = has_gap and all(len(row.cells) > 1 for row in body)
    if lone_cells and not (are_comments or stand_apart):
        return rows
    for title in titles:
        report_heading(path, title)
    return body


def without_totals(path: Path, rows: list[Row]) -> list[Row]:
    """合計 is also a word, so its row is left out only if its numbers add up, or it has none."""
    if len(rows) < 3 or len(rows[-1].cells) < 2:
        return rows
    last = [str(cell or "").strip(" :：") for cell in rows[-1].cells]
    filled = [position for position, cell in enumerate(last) if cell]
    if not filled:
        return rows
    label = last[filled[0]]
    summed = filled[1:]
    if not _TOTAL.fullmatch(label) or not all(NUMBER.fullmatch(last[column]) for column in summed):
        return rows
    place = f"{path.name}, line {rows[-1].line} ({label})"
    if summed and not any(_adds_up(rows, column) for column in summed):
        logger.warning("%s does not add up, and is read as data", place)
        return rows
    logger.warning("%s is left out as a row of totals", place)
    return rows[:-1]


def _adds_up(rows: Sequence[Row], column: int) -> bool:
    """Whether the column's last cell is the sum of those above it, or their count."""
    *amounts, total = (_amount(row.cells[column]) for row in rows)
    return total == len(amounts) or abs(sum(amounts) - total) <= _ROUNDING * abs(total)


def _amount(cell: Any) -> float:
    number = re.search(r"-?\d+(\.\d+)?", str(cell).replace(",", ""))
    return float(number[0]) if number else 0.0
