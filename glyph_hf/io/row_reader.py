"""The one reader of tables and lists: delimited text, JSON, parquet and Excel, a row at a time."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from glyph_hf.models.errors import GlyphError

from .delimited import DelimitedReader, malformed
from .headers import UnclearHeaderError
from .records import json_rows, parquet_rows
from .rows import (
    JSON_SUFFIXES,
    NumberedLines,
    Row,
    TableKind,
    has_delimited_suffix,
    is_workbook,
    report_heading,
)
from .separators import Dialect, find_dialect
from .text_files import numbered_lines, plain_suffix
from .workbooks import sheet_rows

_SAMPLE_ROWS = 200  # how many rows tell the separator and the header
_JSON_START = re.compile(r'\s*(\[\s*(["\[{]|$)|\{\s*("|$))')
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+)')


def read_rows(
    path: Path, kind: TableKind, encoding: str = "utf-8", skip_bad_bytes: bool = False
) -> Iterator[Row]:
    """Each row below the header, without those that are blank."""
    if plain_suffix(path) == ".parquet":
        return parquet_rows(path)
    if is_workbook(path):
        return _below_header(sheet_rows(path, kind.sheet), path, kind)
    sample, lines = _sampled(numbered_lines(path, encoding, skip_bad_bytes), kind)
    if _is_json(path, sample):
        return json_rows(lines, path, kind)
    return _below_header(_delimited_rows(lines, path, kind, sample), path, kind)


def _sampled(lines: NumberedLines, kind: TableKind) -> tuple[list[str], NumberedLines]:
    """The first lines that hold rows, and all the lines again."""
    sample: list[str] = []
    taken = []
    for number, line in lines:
        taken.append((number, line))
        if not kind.ignores(line):
            sample.append(line)
        if len(sample) == _SAMPLE_ROWS:
            break
    return sample, chain(taken, lines)


def _is_json(path: Path, sample: Sequence[str]) -> bool:
    if plain_suffix(path) in JSON_SUFFIXES:
        return True
    if has_delimited_suffix(path) or not sample:
        return False
    return bool(_JSON_START.match(sample[0]))


def _delimited_rows(
    lines: NumberedLines, path: Path, kind: TableKind, sample: Sequence[str]
) -> Iterator[Row]:
    usual_separator = "," if plain_suffix(path) == ".csv" else "\t"
    dialect = find_dialect(sample, kind, usual_separator)
    if kind.spaces and dialect.width == 1:
        dialect = Dialect("\t", width=1)
    rows = DelimitedReader(lines, path, dialect, sample).rows(kind.ignores)
    if kind.spaces and dialect.separator == "\t":
        return map(_split_at_spaces, rows)
    return rows


def _split_at_spaces(row: Row) -> Row:
    """A row that already has several cells stays as it is."""
    if len(row.cells) > 1:
        return row
    cells = [quoted or bare for quoted, bare in _SPACED_CELL.findall(row.cells[0])]
    return Row(row.line, cells)


def _below_header(rows: Iterator[Row], path: Path, kind: TableKind) -> Iterator[Row]:
    """With the header's names, and a cell for each. With no header, the rows are as they were."""
    head = list(islice(rows, _SAMPLE_ROWS))
    position = _header_position(head, path, kind)
    if position is None:
        yield from chain(head, rows)
        return
    for title in head[:position]:
        report_heading(path, title)
    names = tuple(cell.strip() for cell in head[position].cells)
    width = len(names)
    for line, cells, _ in chain(head[position + 1 :], rows):
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise malformed(path, line, "more cells than the header has")
            cells = fitted(cells, width)
        yield Row(line, cells, names)


def _header_position(head: Sequence[Row], path: Path, kind: TableKind) -> int | None:
    stripped = [[cell.strip() for cell in row.cells] for row in head]
    try:
        return kind.find_header(stripped)
    except UnclearHeaderError as error:
        row = head[error.position]
        raise GlyphError(
            f"{path}, line {row.line} ({', '.join(row.cells)[:40]}) may be a header or a row; if "
            f"it is a row, put a header above it. Either way, head {error.advice}"
        ) from None


def fitted(cells: list[str], width: int) -> list[str]:
    """Cut off, or filled up with empty cells."""
    return cells[:width] + [""] * (width - len(cells))
