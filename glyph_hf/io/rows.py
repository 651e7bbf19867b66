"""A table's rows, and what a caller can tell the readers about its kind of table.

`row_reader.py` gives the rows of a file in any format. `columns.py` then picks the columns that a
caller wants, and `text_columns.py` those that hold a corpus's text.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lazy import lazy
from glyph_hf.support.progress import logger

from .text_files import FENCE, plain_suffix

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
DELIMITED_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIX = ".xlsx"
SHEET_HELP = "which sheet of a workbook: a name, or a number from 1 (default: the first)"
# In the order that they are tried.
ASCII_SEPARATORS = "\t;,|"
SEPARATORS = ASCII_SEPARATORS + "，；"
# An id, such as 7, A-1 or SKU2024.
CODE = re.compile(r"[A-Za-z_-]{0,20}\d[\w.-]*", re.ASCII)
# A blank line, a Markdown fence, or the line that tells Excel the separator.
_NO_ROW = rf"\s*$|{FENCE.pattern}|sep=.$"

NumberedLines = Iterator[tuple[int, str]]


class Row(NamedTuple):
    line: int  # where it starts
    cells: list[Any]
    names: tuple[str, ...] | None = None  # the header, or a JSON object's keys


@dataclass(frozen=True)
class TableKind:
    """What a caller knows about its kind of file."""

    # Given a file's first rows, which of them is the header, if any.
    find_header: Callable[[Sequence[list[str]]], int | None]
    separators: str = SEPARATORS  # those that count in a file with no header
    spaces: bool = False  # a line with no other separator is split at its spaces
    comment: str | None = None  # a pattern for the start of a line to leave out
    arrays_are_rows: bool = True  # in JSON Lines; otherwise each of an array's items is a row
    sheet: str | None = None  # of a workbook: its name, or its number from 1

    @lazy
    def ignores(self) -> Callable[[str], Any]:
        """Tells whether a line holds no row."""
        pattern = f"{_NO_ROW}|{self.comment}" if self.comment else _NO_ROW
        return re.compile(pattern).match


def has_delimited_suffix(path: Path) -> bool:
    return plain_suffix(path) in DELIMITED_SUFFIXES


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == WORKBOOK_SUFFIX


def has_columns(path: Path) -> bool:
    """Whether it is a table of cells, which may have a header."""
    return has_delimited_suffix(path) or is_workbook(path)


def has_encoding(path: Path) -> bool:
    return plain_suffix(path) != ".parquet" and not is_workbook(path)


def repeated_name(names: Sequence[str]) -> str | None:
    """A name that is there more than once."""
    return next((name for name, times in Counter(names).items() if times > 1), None)


def report_heading(path: Path, row: Row) -> None:
    text = " ".join(map(str, row.cells))[:60]
    logger.info("%s, line %d is read as a title: %s", path.name, row.line, text)


def twice_named(path: Path, name: str) -> GlyphError:
    return GlyphError(f"{path}: two columns have one name, {name[:40]!r}; rename one of them")
