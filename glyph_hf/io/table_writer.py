"""Writing a user's table again with more columns, as CSV, TSV or a workbook."""

import codecs
import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.inert_text import json_text, without_formula
from glyph_hf.support.writing import writing

from .in_memory import is_null
from .rows import WORKBOOK_SUFFIX, has_delimited_suffix, is_workbook
from .text_files import codec_name, open_bytes
from .workbooks import write_workbook

_SEPARATOR_OF_SUFFIX = {".csv": ",", ".tsv": "\t"}
_EXACT_IN_A_SHEET = 10**15  # a spreadsheet rounds a whole number past this
_OWNER_READS_AND_WRITES = 0o600


def check_table_target(target: Path, option: str) -> None:
    if target.suffix.lower() not in (*_SEPARATOR_OF_SUFFIX, WORKBOOK_SUFFIX):
        raise GlyphError(f"`{option}` must end in .csv, .tsv or .xlsx")
    if target.exists():
        raise GlyphError(f"{target} exists; remove it, or pass another `{option}`")


def with_distinct_names(names: Sequence[str], added: Iterable[str]) -> list[str]:
    """An added name that is taken gets a number."""
    header = list(names)
    for name in added:
        taken = {other.casefold() for other in header}
        choices = (name, *(f"{name} {number}" for number in range(2, len(taken) + 3)))
        header.append(next(choice for choice in choices if choice.casefold() not in taken))
    return header


def delimited_text(rows: Iterable[Sequence[Any]], separator: str, own_columns: int) -> str:
    """The first `own_columns` came from such a file, and stay. No other cell becomes a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    for row in rows:
        cells = ["" if cell is None else str(cell) for cell in map(_plain, row)]
        writer.writerow([*cells[:own_columns], *map(without_formula, cells[own_columns:])])
    return text.getvalue()


def write_table(
    target: Path, rows: Sequence[Sequence[Any]], source: Path, encoding: str, source_width: int
) -> None:
    """The first `source_width` cells of each row are from `source`, which has this `encoding`."""
    with writing(target) as draft:
        if is_workbook(target):
            write_workbook(draft, [list(map(_plain, row)) for row in rows])
        else:
            own_columns = source_width if has_delimited_suffix(source) else 0
            text = delimited_text(rows, _SEPARATOR_OF_SUFFIX[target.suffix.lower()], own_columns)
            mark = codecs.BOM_UTF8 if _is_for_excel(source, encoding) else b""
            draft.write_bytes(mark + text.encode(errors="backslashreplace"))
        keep_as_private(draft, source)


def keep_as_private(copy: Path, source: Path) -> None:
    allowed = source.stat().st_mode | _OWNER_READS_AND_WRITES
    copy.chmod(copy.stat().st_mode & allowed)


def _is_for_excel(source: Path, encoding: str) -> bool:
    """Excel takes UTF-8 without a byte-order mark for the local encoding."""
    if is_workbook(source) or not codec_name(encoding).startswith("utf-8"):
        return True
    if not has_delimited_suffix(source):
        return False
    with open_bytes(source) as file:
        return file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8


def _plain(cell: Any) -> Any:
    """A cell of JSON or parquet, as text or as a number that a spreadsheet can hold."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        return json_text(cell, default=str)
    if is_null(cell):
        return None
    is_number = isinstance(cell, int | float) and abs(cell) < _EXACT_IN_A_SHEET
    return cell if is_number else str(cell)
