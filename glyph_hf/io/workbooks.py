"""A sheet of an Excel workbook as rows, and rows as a new workbook."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.progress import logger

from .headers import MOST_TITLE_ROWS
from .rows import Row

_MOST_UNPACKED_BYTES = 500_000_000
_MOST_ROWS = 1 << 20  # Excel's limits
_LONGEST_TEXT = 32_767
_PADDED_WITH_ZEROS = re.compile("0+")  # the number format that shows 7 as 007
# The format writes a character that XML cannot hold as _x000B_, and so must escape such text too.
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F)_")
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class TypedCell(str):
    """A number, a date or a truth value as text, which remembers what it was in its sheet."""

    value: Any
    number_format: str

    @classmethod
    def of(cls, value: Any, number_format: str) -> Self:
        text = str(value)
        if isinstance(value, bool):
            text = text.upper()
        elif isinstance(value, int) and _PADDED_WITH_ZEROS.fullmatch(number_format):
            text = text.zfill(len(number_format))
        elif isinstance(value, datetime.datetime):
            text = text.removesuffix(" 00:00:00")
        cell = cls(text)
        cell.value = value
        cell.number_format = number_format
        return cell


def sheet_rows(path: Path, sheet_name: str | None) -> Iterator[Row]:
    """Those that are not blank, all of one width. A row's `line` is its number in the sheet."""
    sheet = _chosen_sheet(path, _workbook(path, data_only=False), sheet_name)
    cells = _filled_cells(sheet)
    if formulas := [place for place, cell in cells.items() if cell.data_type == "f"]:
        results = _workbook(path, data_only=True)[sheet.title]
        cells |= {place: _worked_out(path, results.cell(*place)) for place in formulas}

    by_row: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), cell in cells.items():
        if (text := _as_text(cell)).strip():
            by_row[row][column] = text
    _unmerge(by_row, sheet.merged_cells.ranges)
    columns = {column for texts in by_row.values() for column in texts}
    for row, texts in sorted(by_row.items()):
        yield Row(row, [texts.get(column, "") for column in range(min(columns), max(columns) + 1)])


def _workbook(path: Path, data_only: bool) -> Any:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= _MOST_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it lacks
                return load_workbook(path, data_only=data_only, keep_links=False)
    except Exception as error:  # it passes on those of zipfile, of XML and of its own checks
        cause = f"cannot read {path} as a workbook ({first_line(error)})"
        raise GlyphError(f"{cause}; save it as .xlsx with no password, or as CSV") from None
    raise GlyphError(f"{path} unpacks to over {_MOST_UNPACKED_BYTES:,} bytes; save it as CSV")


def _filled_cells(sheet: Any) -> dict[tuple[int, int], Any]:
    # `iter_rows` would make a cell for every place up to the furthest one that has a style.
    return {place: cell for place, cell in sheet._cells.items() if cell.value is not None}


def _chosen_sheet(path: Path, workbook: Any, name: str | None) -> Any:
    sheets = workbook.worksheets
    if name is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == name.strip().casefold():
                return sheet
        if name.isdecimal() and 1 <= int(name) <= len(sheets):
            return sheets[int(name) - 1]
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise GlyphError(f"{path} has no sheet {name[:40]!r}; its sheets are {titles}")
    filled = [sheet for sheet in sheets if sheet.sheet_state == "visible" and _filled_cells(sheet)]
    if not filled:
        raise GlyphError(f"{path} is empty: no sheet that is shown has a cell")
    if others := ", ".join(sheet.title for sheet in filled[1:]):
        logger.warning("%s: reading the sheet %s, and not %s", path.name, filled[0].title, others)
    return filled[0]


def _worked_out(path: Path, result: Any) -> Any:
    if result.value is None and result.data_type == "n":  # an empty text has another type
        raise GlyphError(
            f"{path}, cell {result.coordinate} has a formula that was never worked out; "
            "open the file in a spreadsheet and save it"
        )
    return result


def _as_text(cell: Any) -> str:
    if cell.value is None or isinstance(cell.value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), cell.value or "")
    return TypedCell.of(cell.value, cell.number_format)


def _unmerge(by_row: dict[int, dict[int, str]], ranges: Iterable[Any]) -> None:
    """A cell that spans rows counts in each. A header of two rows becomes its lower one."""
    spanning_rows = set()
    spanning_columns = set()
    for merged in ranges:
        text = by_row.get(merged.min_row, {}).get(merged.min_col)
        if text is None:
            continue
        for row in range(merged.min_row + 1, merged.max_row + 1):
            if row in by_row:
                by_row[row][merged.min_col] = text
                spanning_rows.add(merged.min_row)
        if merged.max_col > merged.min_col:
            spanning_columns.add(merged.min_row)
    first_rows = sorted(by_row)[: MOST_TITLE_ROWS + 1]
    first_full = next((row for row in first_rows if len(by_row[row]) > 1), 0)
    if first_full in spanning_rows & spanning_columns:
        del by_row[first_full]


def write_workbook(path: Path, rows: Sequence[Sequence[Any]]) -> None:
    """Text stays text, even if it starts with = or is all digits."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    texts = (cell for row in rows for cell in row if isinstance(cell, str))
    if len(rows) > _MOST_ROWS or any(len(_escaped(text)) > _LONGEST_TEXT for text in texts):
        limits = f"{_MOST_ROWS:,} rows, and {_LONGEST_TEXT:,} characters in a cell"
        raise GlyphError(f"a sheet holds at most {limits}; write a .csv file")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def sheet_cell(value: Any) -> Any:
        if isinstance(value, TypedCell):
            cell = WriteOnlyCell(sheet, value.value)
            cell.number_format = value.number_format
            return cell
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        cell = WriteOnlyCell(sheet, _escaped(value))
        cell.data_type = "s"
        cell.number_format = "@"
        return cell

    for row in rows:
        sheet.append(list(map(sheet_cell, row)))
    workbook.save(path)


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)
