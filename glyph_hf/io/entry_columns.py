"""Finding the one column of a list or a table that holds its entries."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger

from .column_names import WORD_NAME
from .columns import Table, read_table
from .headers import Column
from .rows import SEPARATORS, Row
from .sources import report_skipped
from .text_columns import EMPTY_ROWS, no_column

ColumnName = str | int | None  # a name, a number from 1, or nothing to have the column found
_ENTRY = Column(rf"{WORD_NAME}|names?|entry|entries|名[稱称]|品名")
_ENTRY_BY_ITS_ENDING = Column(r".*[ _]name|.{1,8}(名[稱称]?|全[稱称])")


class EntryColumn(NamedTuple):
    table: Table
    position: int

    def entries(self) -> list[tuple[Row, str]]:
        """The column's texts, each with its row. A JSON cell may hold a list of them."""
        entries = []
        empty_rows = 0
        positions = [self.position]
        for row in self.table.rows:
            texts = self.table.texts(row, positions)
            for text in texts:
                entries.append((row, text))
            if not texts:
                empty_rows += 1
        if not entries:
            raise _no_entries(self.table.path)
        if empty_rows:
            report_skipped({f"{EMPTY_ROWS} in {self.table.path.name}": empty_rows})
        return entries


def read_entry_column(
    path: Path,
    encoding: str,
    column: ColumnName,
    separators: str = SEPARATORS,
    option: str = "column",
    **reading: Any,
) -> EntryColumn:
    """`option` is what an error calls `column`. `reading` has keywords of `read_table`."""
    is_named = column is not None and not str(column).isdecimal()
    wanted = _headed(str(column)) if is_named else _ENTRY
    table = read_table(
        path, [wanted], encoding, lone_header=is_named, separators=separators, **reading
    )
    if not table.width:
        raise _no_entries(path)
    if column is None:
        return EntryColumn(table, _usual_position(table, option))
    return EntryColumn(table, chosen_position(table, str(column), option))


def _headed(name: str) -> Column:
    return Column(re.escape(name.strip()))


def chosen_position(table: Table, column: str, option: str = "column") -> int:
    if positions := _headed(column).positions(table.names or ()):
        table.check_named_once(positions[0])
        return positions[0]
    if column.isdecimal() and 1 <= int(column) <= table.width:
        return int(column) - 1
    raise no_column(table.path, column, _choices(table), option)


def _usual_position(table: Table, option: str) -> int:
    """The column with a usual name for entries, or else the first. It must not hold ids."""
    header = table.names or ()
    position = 0
    if positions := _ENTRY.positions(header) or _ENTRY_BY_ITS_ENDING.positions(header):
        position = positions[0]
        table.check_named_once(position)
    choices = _choices(table)
    if table.holds_ids(position):
        raise GlyphError(
            f"{table.path} starts with a column of ids; head the one to read with the word name, "
            f"or pass `{option}` with one of {', '.join(choices[:30])}"
        )
    if table.width > 1:
        name = choices[position]
        logger.info("%s: reading the column %s of %d", table.path.name, name, table.width)
    return position


def _choices(table: Table) -> list[str]:
    """What a user can call each column."""
    return list(table.names or map(str, range(1, table.width + 1)))


def _no_entries(path: Path) -> GlyphError:
    return GlyphError(f"{path} has no entries; put one on each line")
