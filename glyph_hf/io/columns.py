"""Picking the wanted columns from a list or a small table: by their names, or else in order."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.support.progress import logger

from .column_names import is_id_name
from .headers import NUMBER, Column, find_header
from .in_memory import is_null
from .margins import filled_width, without_titles, without_totals
from .row_reader import fitted, read_rows
from .rows import CODE, SEPARATORS, Row, TableKind, has_columns, has_encoding, twice_named
from .text_files import check_not_misread

# Ids are looked for in the last rows, which are furthest from a header that was not recognised.
_ROWS_CHECKED_FOR_IDS = 1000
_ROWS_CHECKED_FOR_CHINESE = 20
_WRITTEN_LIST = re.compile(r"""\[(["'].*["'])?\]""", re.DOTALL)


class Table(NamedTuple):
    """A file's rows, all of one width. `names` is its header, if it has one."""

    path: Path
    names: tuple[str, ...] | None
    rows: list[Row]

    @property
    def width(self) -> int:
        return len(self.rows[0].cells) if self.rows else 0

    def holds_ids(self, position: int) -> bool:
        """Whether a column is headed as ids, or has numbers or codes where another has the text."""
        if self.width <= 1:
            return False
        if self.names and is_id_name(self.names[position].strip()):
            return True
        cells = [str(row.cells[position]).strip() for row in self.rows if row.cells[position]]
        if not cells or not all(map(CODE.fullmatch, cells[-_ROWS_CHECKED_FOR_IDS:])):
            return False
        if all(map(NUMBER.fullmatch, cells)):
            return True
        last_rows = self.rows[-_ROWS_CHECKED_FOR_CHINESE:]
        return any(HAN_CHARACTER.search(str(cell)) for row in last_rows for cell in row.cells)

    def check_named_once(self, position: int) -> None:
        if self.names:
            folded = [name.strip().casefold() for name in self.names]
            if folded.count(folded[position]) > 1:
                raise twice_named(self.path, self.names[position])

    def select(self, columns: Sequence[Column], unused: bool = True) -> list[Row]:
        """Each row's cells for these columns, as text. An optional one that is absent is empty.

        Unless the header has all the required names, they are taken in order, after any ids. With
        no header, so is the first optional one. `unused` says whether others may be left over.
        """
        places = [column.positions(self.names or ()) for column in columns]
        required = [number for number, column in enumerate(columns) if column.required]
        if self.rows and not all(places[number] for number in required):
            for number, position in self._positions_in_order(columns, unused).items():
                places[number] = [position]
            if self.names:
                used = ", ".join(self.names[places[number][0]] for number in required)
                logger.info("%s: reading the columns %s", self.path.name, used)

        placed = list(zip(columns, places, strict=True))
        for column, positions in placed:
            if len(positions) > 1 and not column.many:
                self.check_named_once(positions[0])
        selected = []
        for row in self.rows:
            cells = [self.cell(row, positions, column.many) for column, positions in placed]
            selected.append(Row(row.line, cells, self.names))
        return selected

    def _positions_in_order(self, columns: Sequence[Column], unused: bool) -> dict[int, int]:
        """The table's position for each wanted column that gets one, by its number in `columns`."""
        required = [number for number, column in enumerate(columns) if column.required]
        free = self._free_positions(columns)
        if len(free) > len(required) and self._starts_with_ids():
            logger.info("%s: the first column is read as ids", self.path.name)
            free = free[1:]
        wanted = required if self.names else range(min(len(required) + 1, len(columns)))
        if len(free) < len(required) or (len(free) > len(wanted) and not unused):
            raise self._wrong_width([columns[number] for number in required], len(free))
        return dict(zip(wanted, free, strict=False))

    def _free_positions(self, columns: Sequence[Column]) -> list[int]:
        """Those that are not blank, and that no optional column has by its name."""
        named: set[int] = set()
        for column in columns:
            if not column.required:
                named.update(column.positions(self.names or ()))
        unnamed = (position for position in range(self.width) if position not in named)
        return [position for position in unnamed if not self._is_blank(position)]

    def _is_blank(self, position: int) -> bool:
        """As is the column after a trailing separator."""
        if self.names is None or self.names[position].strip():
            return False
        return all(row.cells[position] == "" for row in self.rows)

    def _starts_with_ids(self) -> bool:
        """With no header, a first column of 0 and 1 is more likely labels."""
        values = {str(row.cells[0]).strip() for row in self.rows}
        may_be_labels = not self.names and values <= {"0", "1"}
        return self.holds_ids(0) and not may_be_labels

    def _wrong_width(self, required: Sequence[Column], count: int) -> GlyphError:
        widest = max(self.rows, key=lambda row: sum(map(bool, row.cells)))
        header = ", ".join(re.findall("[a-z]+", column.names)[0] for column in required)
        return GlyphError(
            f"{self.path}, line {widest.line}: expected {len(required)} cells, not {count}; "
            f"put tabs between them, or name the ones to use with a header such as: {header}"
        )

    def cell(self, row: Row, positions: Sequence[int], many: bool) -> Any:
        """The text at the first of these positions, or with `many` a list of all their texts."""
        if many:
            return self.texts(row, positions)
        return self._as_text(row.cells[positions[0]], row) if positions else ""

    def texts(self, row: Row, positions: Sequence[int]) -> list[str]:
        """The texts at these positions that are not empty. A cell may hold a list of them."""
        texts = []
        for position in positions:
            cell = row.cells[position]
            if type(cell) is str and "[" not in cell:  # the usual case, which has to be quick
                texts.append(cell.strip())
            else:
                texts += [self._as_text(value, row) for value in _listed(cell)]
        return texts if all(texts) else [text for text in texts if text]

    def _as_text(self, value: Any, row: Row) -> str:
        if isinstance(value, str):
            return value.strip()
        if isinstance(value, list | dict):
            raise GlyphError(f"{self.path}, line {row.line}: expected text, not {value!r:.40}")
        return "" if is_null(value) else str(value).strip()


def _listed(cell: Any) -> list[Any]:
    """pandas writes a list into a CSV file as its `repr`, and an array as that without commas."""
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell.strip()):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(re.sub(r"'\s+'", "', '", cell.strip()))
    return cell if isinstance(cell, list) else [cell]


def read_table(
    path: Path,
    columns: Sequence[Column],
    encoding: str,
    lone_cells: bool = True,
    *,
    lone_header: bool = False,
    separators: str = SEPARATORS,
    spaces: bool = False,
    comment: str | None = None,
    sheet: str | None = None,
    keeps_totals: bool = False,
) -> Table:
    """The whole file, without a title, and without a last row of totals unless it `keeps_totals`.

    `lone_cells` says whether one cell can make a row. `lone_header` lets one cell make the header,
    as it always can in CSV, TSV and Excel. The other keywords are those of `TableKind`.
    """
    if has_encoding(path):
        check_not_misread(path, encoding)
    alone = lone_header or has_columns(path)
    kind = TableKind(
        find_header=partial(find_header, columns=columns, alone=alone),
        separators=separators,
        spaces=spaces,
        comment=comment,
        sheet=sheet,
    )
    names, rows = _under_one_header(list(read_rows(path, kind, encoding)))
    if names is None and not spaces:
        rows = without_titles(path, rows, lone_cells)
    width = len(names) if names else max(map(filled_width, rows), default=0)
    for row in rows:
        if len(row.cells) != width:
            row.cells[:] = fitted(row.cells, width)
    return Table(path, names, rows if keeps_totals else without_totals(path, rows))


def _under_one_header(rows: list[Row]) -> tuple[tuple[str, ...] | None, list[Row]]:
    """JSON objects may each have other keys. Then every row gets a cell for every key."""
    headers = list(dict.fromkeys(row.names for row in rows if row.names))
    if len(headers) <= 1:
        return next(iter(headers), None), rows
    names = tuple(dict.fromkeys(name for header in headers for name in header))
    aligned = []
    for row in rows:
        by_name = dict(zip(row.names or names, row.cells, strict=False))
        aligned.append(Row(row.line, [by_name.get(name) for name in names], names))
    return names, aligned
