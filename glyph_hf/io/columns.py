"""Picking the wanted columns from a list or a small table: by their names, or else in order."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.support.progress import logger

from .delimited import CODE
from .headers import ID_NAME, MOST_TITLE_ROWS, NUMBER, Column, find_header
from .in_memory import is_null
from .rows import DELIMITED_SUFFIXES, Layout, Row, read_rows, report_heading, twice_named
from .text_files import check_not_misread, plain_suffix

_TOTAL = re.compile(r"(grand )?totals?|sum|[合總总共小][計计]|[總总][數数和]", re.IGNORECASE)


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
        if self.names and re.fullmatch(ID_NAME, self.names[position].strip(), re.I):
            return self.width > 1
        cells = [str(row.cells[position]).strip() for row in self.rows if row.cells[position]]
        if self.width == 1 or not cells or not all(map(CODE.fullmatch, cells[-1000:])):
            return False
        others = "".join(str(cell) for row in self.rows[-20:] for cell in row.cells)
        return all(map(NUMBER.fullmatch, cells)) or bool(HAN_CHARACTER.search(others))

    def select(self, columns: Sequence[Column], unused: bool = True) -> list[Row]:
        """Each row's cells for these columns, as text. An optional one that is absent is empty.

        Unless the header has all the required names, they are taken in order, after any ids. With
        no header, so is the first optional one. `unused` says whether others may be left over.
        """
        found = [column.positions(self.names or ()) for column in columns]
        required = [i for i, column in enumerate(columns) if column.required]
        if self.rows and not all(found[i] for i in required):
            named = {at for i, places in enumerate(found) if i not in required for at in places}
            free = [at for at in range(self.width) if at not in named and not self._is_blank(at)]
            if len(free) > len(required) and self._starts_with_ids():
                logger.info("%s: the first column is read as ids", self.path.name)
                free = free[1:]
            in_order = required if self.names else range(len(columns))[: len(required) + 1]
            if len(free) < len(required) or (len(free) > len(in_order) and not unused):
                raise self._unclear([columns[i] for i in required], len(free))
            for i, position in zip(in_order, free, strict=False):
                found[i] = [position]
            if self.names:
                used = ", ".join(self.names[found[i][0]] for i in required)
                logger.info("%s: reading the columns %s", self.path.name, used)
        pairs = list(zip(columns, found, strict=True))
        for column, positions in pairs:
            if positions[1:] and not column.many:
                self.check_named_once(positions[0])
        return [
            Row(r.line, [self.cell(r, at, c.many) for c, at in pairs], self.names)
            for r in self.rows
        ]

    def _is_blank(self, position: int) -> bool:
        """As is the column after a trailing separator."""
        unnamed = self.names is not None and not self.names[position].strip()
        return unnamed and all(row.cells[position] == "" for row in self.rows)

    def check_named_once(self, position: int) -> None:
        names = [name.strip().casefold() for name in self.names or ()]
        if self.names and names.count(names[position]) > 1:
            raise twice_named(self.path, self.names[position])

    def _starts_with_ids(self) -> bool:
        values = Counter(str(row.cells[0]).strip() for row in self.rows)
        return self.holds_ids(0) and bool(self.names or values.keys() - {"0", "1"})

    def _unclear(self, required: Sequence[Column], count: int) -> GlyphError:
        widest = max(self.rows, key=lambda row: sum(map(bool, row.cells)))
        header = ", ".join(re.findall("[a-z]+", column.names)[0] for column in required)
        return GlyphError(
            f"{self.path}, line {widest.line}: expected {len(required)} cells, not {count}; "
            f"put tabs between them, or name the ones to use with a header such as: {header}"
        )

    def cell(self, row: Row, positions: Sequence[int], many: bool) -> Any:
        """The text at the first of these positions, or with `many` a list of all their texts."""
        if len(positions) == 1 and type(text := row.cells[positions[0]]) is str and "[" not in text:
            text = text.strip()  # the usual case, which a list of millions needs to be quick
            return ([text] if text else []) if many else text
        cells = [row.cells[at] for at in (positions if many else positions[:1])]
        values = [value for cell in cells for value in _listed(cell)] if many else cells
        if any(isinstance(value, list | dict) for value in values):
            raise GlyphError(f"{self.path}, line {row.line}: expected text, not {values[0]!r:.40}")
        texts = ["" if is_null(value) else str(value).strip() for value in values]
        return list(filter(None, texts)) if many else "".join(texts)


def _listed(cell: Any) -> list[Any]:
    """pandas writes a list into a CSV file as its `repr`."""
    if isinstance(cell, str) and re.fullmatch(r"""\[(["'].*["'])?\]""", cell.strip(), re.DOTALL):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(re.sub(r"'\s+'", "', '", cell.strip()))
    return cell if isinstance(cell, list) else [cell]


def read_table(
    path: Path, columns: Sequence[Column], encoding: str, lone_cells: bool = True, **layout: Any
) -> Table:
    """The whole file, without a title or a last row of totals.

    `lone_cells` says whether one cell can make a row, and `layout` has fields of `Layout`.
    """
    if plain_suffix(path) != ".parquet":
        check_not_misread(path, encoding)
    alone = plain_suffix(path) in DELIMITED_SUFFIXES
    layout.setdefault("find_header", partial(find_header, columns=columns, alone=alone))
    rows = list(read_rows(path, Layout(**layout), encoding))
    headers = list(dict.fromkeys(row.names for row in rows if row.names))
    names = headers[0] if headers else None
    if headers[1:]:  # JSON objects, which may each have other keys
        names = tuple(dict.fromkeys(name for header in headers for name in header))
        for _, cells, keys in rows:
            cells[:] = map(dict(zip(keys or names, cells, strict=False)).get, names)
    if names is None and not layout.get("spaces"):
        rows = _below_titles(path, rows, lone_cells)
    width = len(names) if names else max(map(_filled_width, rows), default=0)
    for row in rows:
        if len(row.cells) != width:
            row.cells[:] = (row.cells + [""] * width)[:width]
    return Table(path, names, rows[:-1] if _ends_with_totals(path, rows) else rows)


def _below_titles(path: Path, rows: list[Row], lone_cells: bool) -> list[Row]:
    """With no header, a lone cell on top is a title if it is no row, is apart, or is a comment."""
    first = next((at for at, row in enumerate(rows) if _filled_width(row) > 1), 0)
    if not 0 < first <= MOST_TITLE_ROWS:
        return rows
    apart = rows[first].line > rows[first - 1].line + 1
    comments = all(str(row.cells[0]).startswith("# ") for row in rows[:first])
    if lone_cells and not comments and not (apart and all(row.cells[1:] for row in rows[first:])):
        return rows
    for title in rows[:first]:
        report_heading(path, title)
    return rows[first:]


def _filled_width(row: Row) -> int:
    width = len(row.cells)
    while width and row.cells[width - 1] == "":
        width -= 1
    return width


def _ends_with_totals(path: Path, rows: list[Row]) -> bool:
    """合計 is also a word, so its row is left out only if its numbers add up, or it has none."""
    if len(rows) < 3 or len(rows[-1].cells) < 2:
        return False
    last = [str(cell or "").strip(" :：") for cell in rows[-1].cells]
    label, *others = [at for at, cell in enumerate(last) if cell] or [0]
    if not _TOTAL.fullmatch(last[label]) or not all(NUMBER.fullmatch(last[at]) for at in others):
        return False

    def adds_up(at: int) -> bool:
        *amounts, total = (_amount(row.cells[at]) for row in rows)
        return total == len(amounts) or abs(sum(amounts) - total) <= 1e-3 * abs(total)

    totals = not others or any(map(adds_up, others))
    verdict = "is left out as a row of totals" if totals else "does not add up, and is read as data"
    logger.warning("%s, line %d (%s) %s", path.name, rows[-1].line, last[label], verdict)
    return totals


def _amount(cell: Any) -> float:
    number = re.search(r"-?\d+(\.\d+)?", str(cell).replace(",", ""))
    return float(number[0]) if number else 0.0
