"""Lines of CSV or TSV as rows of cells. A quote that could be read in two ways is refused.

`csv` parses each row that has a quote. But a stray quote would make it join many rows into one cell
without a word, so a cell that runs over several lines is checked here.
"""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError

from .rows import CODE, NumberedLines, Row, has_delimited_suffix
from .separators import QUOTED_CELL, Dialect
from .text_files import MAX_RECORD

_INCHES = re.compile(r'\d"$')
_ROWS_THAT_SETTLE = 100  # so many whole rows of TSV after a quote show that it was text
_ROW_NUMBER = re.compile(r"\d{1,19}")


def malformed(path: Path, line: int, problem: str) -> GlyphError:
    advice = "put quotes around text that holds separators, or save it as JSON Lines"
    return GlyphError(f"{path}, line {line}: {problem}; {advice}")


class DelimitedReader:
    """Reads the rows of a file whose separator is known. `sample` has its first lines."""

    def __init__(
        self, lines: NumberedLines, path: Path, dialect: Dialect, sample: Sequence[str]
    ) -> None:
        csv.field_size_limit(MAX_RECORD)
        self._lines = lines
        self._path = path
        self._separator = dialect.separator
        self._width = dialect.width
        self._put_back: deque[tuple[int, str]] = deque()
        # A program that quotes some cells rightly leaves no stray quote in others.
        self._quotes_rightly = any(map(QUOTED_CELL.search, sample))

    def rows(self, ignores: Callable[[str], Any]) -> Iterator[Row]:
        for number, line in iter(self._next_line, None):
            if ignores(line):
                continue
            cells = self._quoted_cells(number, line) if '"' in line else None
            if cells is None:
                cells = self._unquoted_cells(line)
            if any(map(str.strip, cells)):
                yield Row(number, cells)

    def _next_line(self) -> tuple[int, str] | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _unquoted_cells(self, line: str) -> list[str]:
        if self._width == 1:
            return [line.rstrip(self._separator)]
        return line.split(self._separator)

    def _quoted_cells(self, number: int, line: str) -> list[str] | None:
        """The cells of the row that starts with this line; None if its quotes are text."""
        if self._width == 1 and not line.startswith('"'):
            return None
        taken: list[tuple[int, str]] = []  # the later lines that `csv` has asked for
        is_left_open = False

        def feed() -> Iterator[str]:
            nonlocal is_left_open
            yield line + "\n"
            is_left_open = True
            for later_number, later_line in iter(self._next_line, None):
                taken.append((later_number, later_line))
                yield later_line + "\n"
                if len(taken) == _ROWS_THAT_SETTLE and self._are_rows_of_tsv(line, taken):
                    return

        cells = self._parsed(feed())
        if not is_left_open:
            return cells
        is_plain_list = self._separator == "\t" and self._width == 1
        if self._are_rows_of_tsv(line, taken) or (cells is None and is_plain_list):
            self._put_back.extendleft(reversed(taken))
            return None
        if cells is None:
            raise malformed(self._path, number, "a quote is not closed")
        self._check_is_one_row(number, line, taken)
        self._quotes_rightly = True
        return cells

    def _parsed(self, lines: Iterator[str]) -> list[str] | None:
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        try:
            return next(reader)
        except csv.Error:
            return None

    def _are_rows_of_tsv(self, line: str, taken: Sequence[tuple[int, str]]) -> bool:
        """Most programs do not quote in TSV, and a cell seldom has a tab in each of its lines."""
        if self._separator != "\t" or self._width == 1:
            return False
        return all(text.count("\t") >= self._width - 1 for text in [line, *_filled(taken)])

    def _check_is_one_row(self, number: int, line: str, taken: Sequence[tuple[int, str]]) -> None:
        """Refuse a quoted cell that takes in lines which look like rows of their own."""
        later = _filled(taken)
        if self._may_be_entries(later) if self._width == 1 else self._may_be_rows(line, later):
            last_number = taken[-1][0]
            raise GlyphError(
                f"{self._path}, line {number}: a quote opens here and closes in line "
                f"{last_number}, so these lines may be one row or several; if they are several, "
                "remove the quote, and if one, quote every cell or save the file as JSON Lines"
            )

    def _may_be_entries(self, later: Sequence[str]) -> bool:
        """In a file of one column, where any line looks like a row."""
        if self._quotes_rightly:
            return False
        if _INCHES.search(later[-1]):
            return True
        return len(later) > 1 and not has_delimited_suffix(self._path)

    def _may_be_rows(self, line: str, later: Sequence[str]) -> bool:
        """Whether most later lines have a cell for each column, and ids where the first has."""
        first = line.split(self._separator)
        if len(first) < self._width:
            return False
        id_columns = [column for column in range(self._width) if CODE.fullmatch(first[column])]
        rows = []
        for text in later:
            cells = text.split(self._separator)
            if len(cells) == self._width and all(CODE.fullmatch(cells[c]) for c in id_columns):
                rows.append(cells)
        if len(rows) <= len(later) / 2:
            return False
        return not self._quotes_rightly or _are_numbered_in_order([first, *rows])


def _filled(lines: Sequence[tuple[int, str]]) -> list[str]:
    return [text for _, text in lines if text.strip()]


def _are_numbered_in_order(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first cells are consecutive numbers, as the ids of rows are."""
    if not all(_ROW_NUMBER.fullmatch(row[0]) for row in rows):
        return False
    numbers = [int(row[0]) for row in rows]
    return all(after == before + 1 for before, after in pairwise(numbers))
