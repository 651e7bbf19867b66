"""A user's list, read as entries of any length, as words to look up, or as a dictionary."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.support.options import PathName
from glyph_hf.support.progress import logger

from .dictionary_lines import DictionaryLine, are_tagged_words, read_dictionary_lines
from .entry_columns import ColumnName, EntryColumn, read_entry_column
from .in_memory import each_text, is_null
from .rows import ASCII_SEPARATORS, Row, has_columns
from .text_files import WrongEncodingError

WordList = Iterable[str] | str | Path
_Index = TypeVar("_Index")
_Content = TypeVar("_Content")
_STARTS_WITH_ID = re.compile(r"\d+(?=[,;|][^\d\s]|[,;|] \D)")
_ENTRIES_CHECKED_FOR_IDS = 100


class EntryTable:
    """Names of any length, as they are written, with the rest of their rows."""

    def __init__(self, entries: list[str], rows: list[Row], other_columns: dict[str, int]) -> None:
        """`rows` has each entry's row, and `other_columns` each other column's position."""
        self.entries = entries
        self.other_names = list(other_columns)
        self._rows = rows
        self._other_columns = other_columns

    def other_cells(self, number: int) -> dict[str, Any]:
        """The rest of an entry's row, by the columns' names."""
        cells = {}
        for name, position in self._other_columns.items():
            cell = self._rows[number].cells[position]
            cells[name] = cell.strip() if isinstance(cell, str) else cell
        return cells


def read_name_column(path: Path, encoding: str, column: ColumnName, **reading: Any) -> EntryColumn:
    """`reading` has keywords of `read_entry_column`."""
    # In plain text, commas belong to the entries unless a header or `column` says otherwise.
    is_table = column is not None or has_columns(path)
    separators = ASCII_SEPARATORS if is_table else "\t"
    found = read_entry_column(path, encoding, column, separators, **reading)
    first_cells = [row.cells[found.position] for row in found.table.rows[:_ENTRIES_CHECKED_FOR_IDS]]
    if not is_table and _start_with_ids(first_cells):
        read_entry_column(path, encoding, column, **reading)  # with every separator, this refuses
    return found


def read_entry_table(
    path: Path, encoding: str = "utf-8", column: ColumnName = None, sheet: str | None = None
) -> EntryTable:
    """A number at the end of an entry is part of it."""
    entry_column = read_name_column(path, encoding, column, sheet=sheet)
    rows_and_entries = entry_column.entries()
    rows = [row for row, _ in rows_and_entries]
    entries = [entry for _, entry in rows_and_entries]
    if are_tagged_words(entries):
        logger.info("%s is read as a dictionary of words, counts and tags", path.name)
        entries = [entry.split()[0] for entry in entries]
    table = entry_column.table
    other_columns = _other_columns(table.names or [""] * table.width, entry_column.position)
    return EntryTable(entries, rows, other_columns)


def _start_with_ids(cells: Sequence[Any]) -> bool:
    return len(cells) > 1 and all(_STARTS_WITH_ID.match(str(cell).strip()) for cell in cells)


def _other_columns(names: Sequence[str], entry_position: int) -> dict[str, int]:
    """A column with no name, or with another's, goes by its number."""
    positions = {}
    for position, name in enumerate(names):
        if position != entry_position:
            is_distinct = name and names.count(name) == 1
            positions[name if is_distinct else str(position + 1)] = position
    return positions


def read_entries(
    path: Path, encoding: str = "utf-8", column: ColumnName = None, sheet: str | None = None
) -> list[str]:
    return read_entry_table(path, encoding, column, sheet).entries


def read_dictionary(path: PathName, encoding: str = "utf-8") -> dict[str, int]:
    """Words for a segmenter, each with its frequency or 0."""
    frequencies: dict[str, int] = {}
    for line in read_dictionary_lines(Path(path), encoding, column=None):
        frequencies[line.word] = max(frequencies.get(line.word, 0), line.frequency)
    return frequencies


def read_words(
    path: PathName, encoding: str = "utf-8", column: ColumnName = None, sheet: str | None = None
) -> list[str]:
    """Words to look up. A number after a space is part of its word, as in iPhone 16.

    The exception is what `discover` prints: different Chinese words that all have one.
    """
    lines = read_dictionary_lines(Path(path), encoding, column, sheet)
    if _are_counted_words(lines):
        logger.info("%s is read as words with their counts", Path(path).name)
        return [line.word for line in lines]
    words = (line.word + line.extras if line.ends_in_a_number else line.word for line in lines)
    return list(dict.fromkeys(words))


def _are_counted_words(lines: Sequence[DictionaryLine]) -> bool:
    are_distinct = len({line.word for line in lines}) == len(lines)
    return are_distinct and all(
        line.ends_in_a_number and HAN_WORD.fullmatch(line.word) for line in lines
    )


def in_either_encoding(read: Callable[[str], _Content], encoding: str) -> _Content:
    """A list beside a text may be in UTF-8 whatever the text's `encoding` is."""
    try:
        return read("utf-8")
    except WrongEncodingError:
        return read(encoding)


def listed_words(path: PathName | None, encoding: str) -> dict[str, int]:
    """The user's dictionary, which is empty if there is none."""
    if path is None:
        return {}
    return in_either_encoding(partial(read_dictionary, path), encoding)


class _FileVersion(NamedTuple):
    """Equal for two calls if they would read the same entries."""

    path: str
    column: ColumnName
    time_and_size: tuple[int, int] | None


def _file_version(path: PathName, column: ColumnName) -> _FileVersion:
    time_and_size = None
    if os.path.isfile(path):
        status = os.stat(path)
        time_and_size = (status.st_mtime_ns, status.st_size)
    return _FileVersion(os.path.abspath(path), column, time_and_size)


class LastList(Generic[_Index]):
    """Indexes a caller's `words`, and keeps the last index, since one list serves many calls."""

    def __init__(self, index: Callable[[list[str]], _Index]) -> None:
        self._index = index
        # What was indexed, and its index. They are one value, so that threads see them together.
        self._last: tuple[object, _Index] | None = None

    def __call__(self, words: WordList, column: ColumnName = None) -> _Index:
        if isinstance(words, str | os.PathLike):
            read = partial(read_entries, Path(words), column=column)
            return self._index_of(_file_version(words, column), read)
        entries: list[Any] = words if isinstance(words, list) else list(each_text(words, "words"))
        return self._index_of(entries, lambda: entries)

    def _index_of(self, key: object, entries: Callable[[], list[Any]]) -> _Index:
        last = self._last
        if last is not None and last[0] == key:
            return last[1]
        index = self._index(_distinct_entries(entries()))
        self._last = (copy(key), index)  # the caller may change its list afterwards
        return index


def _distinct_entries(values: Iterable[Any]) -> list[str]:
    """Without nulls and blanks."""
    entries = [value for value in values if not is_null(value)]
    for entry in entries:
        if not isinstance(entry, str):
            raise GlyphError(f"`words` holds {entry!r:.40}, and an entry is a string")
    return [entry for entry in dict.fromkeys(entries) if entry.strip()]
