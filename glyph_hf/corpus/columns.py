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

from .in_memory import is_null
from .rows import DELIMITED_SUFFIXES, Layout, Row, read_rows, report_heading
from .text_files import plain_suffix

MOST_TITLE_ROWS = 5
WORD_NAME = r"(words?|terms?|[詞词][語语彙汇]?|[單单][詞词])"
_ID_NAME = r"|#|no\.?|i(nde|d)x|unnamed: 0|(.*[ _])?(id|code)|.{0,6}([編编序代][號号碼码])"
# Other words that head columns, by which a header is known when it lacks the wanted names.
_USUAL_NAME = (
    rf"{_ID_NAME}|({WORD_NAME}|char(acter)?|count|freq(uency)?|category|class|label|score|section"
    r"|question|answer|expected|target|text|[abcdw]|.{0,6}名[稱称]|[漢汉]?字元?|[類类][別别型]|分[類类]"
    r"|[詞词][頻频性]|.{0,4}([問问][題题句]?|答[案覆复]?|回[覆复答]))[ _]?[0-9a-d一二三四]?"
)
_TOTAL = re.compile(r"(grand )?totals?|sum|[合總总共小][計计]|[總总][數数和]", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[$¥￥]?\d[\d.,]*%?")
_CODE = re.compile(r"[A-Za-z_-]{0,20}\d[\w.-]*", re.ASCII)
_IDENTIFIER = re.compile(r"[A-Za-z][\w -]{0,30}", re.ASCII)


class Column(NamedTuple):
    names: str  # a pattern for what may head it, in any letter case
    required: bool = True
    many: bool = False  # a cell may be a list, and gives one; so do several such columns together

    def positions(self, header: Sequence[str]) -> list[int]:
        return [i for i, name in enumerate(header) if re.fullmatch(self.names, name.strip(), re.I)]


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
        if self.names and re.fullmatch(_ID_NAME, self.names[position].strip(), re.I):
            return self.width > 1
        cells = [str(row.cells[position]).strip() for row in self.rows if row.cells[position]]
        if self.width == 1 or not cells or not all(map(_CODE.fullmatch, cells[-1000:])):
            return False
        others = "".join(str(cell) for row in self.rows[-20:] for cell in row.cells)
        return all(map(_NUMBER.fullmatch, cells)) or bool(HAN_CHARACTER.search(others))

    def select(self, columns: Sequence[Column], unused: bool = True) -> list[Row]:
        """Each row's cells for these columns, as text. An optional one that is absent is empty.

        Unless the header has all the required names, they are taken in order, after any ids. With
        no header, so is the first optional one. `unused` says whether others may be left over.
        """
        found = [column.positions(self.names or ()) for column in columns]
        required = [i for i, column in enumerate(columns) if column.required]
        if self.rows and not all(found[i] for i in required):
            named = {at for i, places in enumerate(found) if i not in required for at in places}
            free = [at for at in range(self.width) if at not in named]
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
        return [
            Row(r.line, [self.cell(r, at, c.many) for c, at in pairs], self.names)
            for r in self.rows
        ]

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
    """With no header, a lone cell on top is a title if it cannot be a row, or stands apart."""
    first = next((at for at, row in enumerate(rows) if _filled_width(row) > 1), 0)
    if not 0 < first <= MOST_TITLE_ROWS:
        return rows
    apart = rows[first].line > rows[first - 1].line + 1
    if lone_cells and not (apart and all(row.cells[1:] for row in rows[first:])):
        return rows
    for title in rows[:first]:
        report_heading(path, title)
    return rows[first:]


def _filled_width(row: Row) -> int:
    width = len(row.cells)
    while width and row.cells[width - 1] == "":
        width -= 1
    return width


def find_header(rows: Sequence[list[str]], columns: Sequence[Column], alone: bool) -> int | None:
    """Which of a file's first rows is its header. `alone` lets it be one cell, in the first row."""
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    for at, cells in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        if any(map(_NUMBER.fullmatch, cells)) or (len(cells) == 1 and (at or not alone)):
            continue  # a word and its frequency are data, even if the word is "word"
        if all(column.positions(cells) for column in columns if column.required):
            return at
    full = (at for at, cells in enumerate(rows) if sum(map(bool, cells)) >= max(2, width - 1))
    at = next(full, len(rows))
    if width > 1 and at <= MOST_TITLE_ROWS and rows[at + 1 :] and _heads(rows[at], rows[at + 1 :]):
        return at
    return None


def _heads(cells: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row is made of names for columns, or is plainly unlike the rows below it."""
    if any(map(_NUMBER.fullmatch, cells)) or max(map(len, cells)) > 30:
        return False
    filled = list(filter(None, cells))
    usual = [cell for cell in filled if re.fullmatch(_USUAL_NAME, cell, re.I)]
    if 2 * len(usual) + (len(usual) > 1) > len(filled):
        return True
    columns = [[row[i] for row in below if row[i:] and row[i]] for i in range(len(cells))]
    if cells[0] and re.fullmatch(_ID_NAME, cells[0], re.I):
        return all(map(_CODE.fullmatch, columns[0][:-1] or columns[0]))  # the last may be a total
    named = [column for cell, column in zip(cells, columns, strict=True) if cell and column]
    numbers = any(all(map(_NUMBER.fullmatch, column)) for column in named)
    if all(map(_IDENTIFIER.fullmatch, filled)):
        return numbers or any(all(map(HAN_CHARACTER.search, column)) for column in named)
    return numbers and all(map(HAN_CHARACTER.search, filled))


def _ends_with_totals(path: Path, rows: list[Row]) -> bool:
    """合計 is also a word, so its row is left out only if its numbers add up, or it has none."""
    if len(rows) < 3 or len(rows[-1].cells) < 2:
        return False
    last = [str(cell or "").strip(" :：") for cell in rows[-1].cells]
    label, *others = [at for at, cell in enumerate(last) if cell] or [0]
    if not _TOTAL.fullmatch(last[label]) or not all(_NUMBER.fullmatch(last[at]) for at in others):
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
