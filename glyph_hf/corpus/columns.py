"""Tables as people save them: the separator, the cells, and columns found by their header."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from glyph_hf.models.errors import GlyphError
from glyph_hf.progress import logger

MOST_HEADING_ROWS = 5
WORD_NAME = r"(word|term|[詞词][語语彙汇]?|[單单][詞词])"
_QUOTED = re.compile(r'"[^"]*"')
Row = tuple[int, list[str]]  # the line's number, and its cells


def guess_separator(lines: Sequence[str], marks: str = "\t;,|") -> str | None:
    """The first of `marks` that most of the lines have outside quotes."""
    bare = [_QUOTED.sub("", line) for line in lines]
    return next(
        (mark for mark in marks if 2 * sum(mark in line for line in bare) > len(bare)), None
    )


def split_cells(line: str, separator: str) -> list[str]:
    """One line's cells, without their quotes and surrounding blanks."""
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def report_heading(path: Path, number: int, cells: list[str]) -> None:
    logger.info("%s, line %d is read as a heading: %s", path.name, number, " ".join(cells)[:60])


def _position(header: list[str], name: str) -> int | None:
    return next((i for i, cell in enumerate(header) if re.fullmatch(name, cell, re.I)), None)


def named_columns(
    path: Path, rows: list[Row], names: Sequence[str], optional: Sequence[str] = ()
) -> list[Row]:
    """The filled cells. Under a header that matches all `names`, only those columns, in order."""
    for index, (_, header) in enumerate(rows[: MOST_HEADING_ROWS + 1]):
        positions = [_position(header, name) for name in (*names, *optional)]
        # A word and its frequency are data, even if the word is "word".
        if None in positions[: len(names)] or len(header) < 2 or any(map(str.isdecimal, header)):
            continue
        for heading in rows[: index + 1]:
            report_heading(path, *heading)
        chosen = [position for position in positions if position is not None]
        rows = [_chosen_cells(path, row, chosen, len(header)) for row in rows[index + 1 :]]
        break
    return [(number, list(filter(None, cells))) for number, cells in rows]


def _chosen_cells(path: Path, row: Row, chosen: list[int], width: int) -> Row:
    number, cells = row
    if any(cells[width:]):
        raise GlyphError(
            f"{path}, line {number}: more cells than the header has; quote those that hold a comma"
        )
    if len(cells) <= max(chosen) or not any(cells[1:]):  # such as the title of a section
        return row
    return number, [cells[position] for position in chosen]


def find_column(names: Iterable[str], column: str) -> str | None:
    return next((name for name in names if name.strip().casefold() == column.casefold()), None)


def no_column(
    origin: object, column: str, names: Iterable[str], option: str = "text_column"
) -> GlyphError:
    listed = ", ".join(repr(name[:40]) for name in list(names)[:30])
    return GlyphError(f"{origin} has no column {column!r}; pass `{option}` with one of {listed}")
