"""Lines of CSV or TSV as rows of cells. A quote that could be read in two ways is refused."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError

from .text_files import MAX_RECORD, plain_suffix

Lines = Iterator[tuple[int, str]]
QUOTED_CELL = re.compile(r'(?:^|(?<=[\t;,|]))"(?:[^"]|"")*+"(?=[\t;,|]|$)', re.MULTILINE)
CODE = re.compile(r"[A-Za-z_-]{0,20}\d[\w.-]*", re.ASCII)
_INCHES = re.compile(r'\d"$')
_ROWS_THAT_SETTLE = 100  # so many whole rows of TSV after a quote show that it was text


def malformed(path: Path, line: int, problem: str) -> GlyphError:
    advice = "put quotes around text that holds separators, or save it as JSON Lines"
    return GlyphError(f"{path}, line {line}: {problem}; {advice}")


class DelimitedReader:
    """`rows` gives the number of each row's first line, and its cells."""

    def __init__(
        self, lines: Lines, path: Path, separator: str, width: int, sample: Sequence[str]
    ) -> None:
        """`width` is how many columns the file has, and `sample` its first lines."""
        csv.field_size_limit(MAX_RECORD)
        self._lines, self._path = lines, path
        self._separator, self._width = separator, width
        self._put_back: deque[tuple[int, str]] = deque()
        # A program that quotes some cells rightly leaves no stray quote in others.
        self._quotes_rightly = any(map(QUOTED_CELL.search, sample))

    def rows(self, ignored: Callable[[str], Any]) -> Iterator[tuple[int, list[str]]]:
        for number, line in iter(self._next_line, None):
            if ignored(line):
                continue
            cells = self._quoted_row(number, line) if '"' in line else None
            if cells is None:
                is_whole = self._width == 1
                cells = [line.rstrip(self._separator)] if is_whole else line.split(self._separator)
            if any(map(str.strip, cells)):
                yield number, cells

    def _next_line(self) -> tuple[int, str] | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _parsed(self, lines: Iterator[str]) -> list[str] | None:
        dialect: dict[str, Any] = {"delimiter": self._separator, "skipinitialspace": True}
        try:
            return next(csv.reader(lines, strict=True, **dialect))
        except csv.Error:
            return None

    def _quoted_row(self, number: int, line: str) -> list[str] | None:
        """The cells of the row that starts with this line; None if its quotes are text."""
        if self._width == 1 and not line.startswith('"'):
            return None
        taken: list[tuple[int, str]] = []
        left_open = False

        def feed() -> Iterator[str]:
            nonlocal left_open
            yield line + "\n"
            left_open = True
            while later := self._next_line():
                taken.append(later)
                yield later[1] + "\n"
                if len(taken) == _ROWS_THAT_SETTLE and self._are_rows_of_tsv(line, taken):
                    return

        cells = self._parsed(feed())
        if not left_open:
            return cells
        if self._are_rows_of_tsv(line, taken) or (cells is None and self._is_list()):
            self._put_back.extendleft(reversed(taken))
            return None
        if cells is None:
            raise malformed(self._path, number, "a quote is not closed")
        if self._may_be_rows(line, [text for _, text in taken if text.strip()]):
            last = taken[-1][0]
            raise GlyphError(
                f"{self._path}, line {number}: a quote opens here and closes in line {last}, so "
                "these lines may be one row or several; if they are several, remove the quote, "
                "and if one, quote every cell or save the file as JSON Lines"
            )
        self._quotes_rightly = True
        return cells

    def _is_list(self) -> bool:
        return self._separator == "\t" and self._width == 1

    def _are_rows_of_tsv(self, line: str, taken: Sequence[tuple[int, str]]) -> bool:
        """Most programs do not quote in TSV, and a cell seldom has a tab in each of its lines."""
        if self._separator != "\t" or self._width == 1:
            return False
        lines = [line, *(text for _, text in taken if text.strip())]
        return all(text.count("\t") >= self._width - 1 for text in lines)

    def _may_be_rows(self, line: str, later: Sequence[str]) -> bool:
        """Whether the lines that a quoted cell would take in look like rows of their own."""
        if self._width == 1:
            is_table = plain_suffix(self._path) in (".csv", ".tsv")
            doubtful = _INCHES.search(later[-1]) or (len(later) > 1 and not is_table)
            return bool(doubtful) and not self._quotes_rightly
        first = line.split(self._separator)
        if len(first) < self._width:
            return False
        codes = [at for at, cell in enumerate(first[: self._width]) if CODE.fullmatch(cell)]
        split = (text.split(self._separator) for text in later)
        rows = [
            cells
            for cells in split
            if len(cells) == self._width and all(CODE.fullmatch(cells[at]) for at in codes)
        ]
        if 2 * len(rows) <= len(later):
            return False
        return not self._quotes_rightly or _count_on([first, *rows])


def _count_on(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first cells are consecutive numbers, as the ids of rows are."""
    numbers = [int(row[0]) for row in rows if row[0].isdecimal() and len(row[0]) < 20]
    return len(numbers) == len(rows) and all(b == a + 1 for a, b in pairwise(numbers))
