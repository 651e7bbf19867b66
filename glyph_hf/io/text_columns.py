"""The text of a corpus that comes in rows, taken from the columns that the user named."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError

EMPTY_ROWS = "rows with null, empty or numeric text"
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
# JSON objects may each have other keys, so a column is missing only if so many rows lack it.
_ROWS_WITHOUT_COLUMN = 10_000

Record = Mapping[str, Any]  # a row's cells, by their columns' names


class Document(NamedTuple):
    """A row's or a line's text, with the whole row, and its file and line if it is from one."""

    text: str
    row: Record
    path: Path | None = None
    line: int = 0


def find_column(names: Iterable[str], column: str) -> str | None:
    """The name as it is spelt among `names`, whatever its letter case."""
    spellings = [name for name in names if name.strip().casefold() == column.casefold()]
    if column in spellings:
        return column
    return spellings[0] if spellings else None


def no_column(
    origin: object, column: str, names: Iterable[str], option: str = "text_column"
) -> GlyphError:
    listed = ", ".join(repr(name[:40]) for name in list(names)[:30])
    return GlyphError(f"{origin} has no column {column!r}; pass `{option}` with one of {listed}")


def column_texts(
    rows: Iterable[Record], columns: Sequence[str], origin: object, skipped: dict[str, int]
) -> Iterator[str]:
    """As `column_documents`, but only each text, with a newline after it."""
    documents = column_documents(enumerate(rows), columns, origin, skipped)
    return (document.text + "\n" for document in documents)


def column_documents(
    rows: Iterable[tuple[int, Record]],
    columns: Sequence[str],
    origin: object,
    skipped: dict[str, int],
) -> Iterator[Document]:
    """The text of each numbered row. Rows without any are counted in `skipped`.

    `origin` is the file's path or the dataset's name.
    """
    path = origin if isinstance(origin, Path) else None
    missing = list(columns)
    names_seen: dict[str, None] = {}
    for rows_read, (line, row) in enumerate(rows):
        if missing:
            if rows_read >= _ROWS_WITHOUT_COLUMN:
                break
            names_seen |= dict.fromkeys(row)
            missing = [name for name in missing if name not in row and not find_column(row, name)]
        text = _row_text(row, columns)
        stripped = text.strip()
        if stripped and not _NUMBER.fullmatch(stripped):
            yield Document(text, row, path, line)
        else:
            skipped[EMPTY_ROWS] = skipped.get(EMPTY_ROWS, 0) + 1
    if names_seen and missing:
        raise no_column(origin, missing[0], names_seen)


def _row_text(row: Record, columns: Sequence[str]) -> str:
    """One column's text as it is, or a line for each of several."""
    if len(columns) == 1:
        return _cell_text(row, columns[0])
    texts = (_cell_text(row, column).strip() for column in columns)
    return "\n".join(filter(None, texts))


def _cell_text(row: Record, column: str) -> str:
    name = column if column in row else find_column(row, column)
    cell = row.get(name or "")
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, list) and all(isinstance(part, str) for part in cell):
        return " ".join(cell)  # a column of tokens or sentences
    if type(cell) in (int, float) and _NUMBER.fullmatch(str(cell)):
        return str(cell)
    return ""
