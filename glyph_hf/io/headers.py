"""Which of a table's first rows is its header. A row that could be either is not guessed at.

The header is the first row that has the names a caller wants. Failing that, it is the first full
row, if that is made of usual names, or has one and is unlike the rows below it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from glyph_hf.models.normalization import HAN_CHARACTER

from .column_names import NO_VALUE, USUAL_NAME, WORD_NAME, is_column_name, is_id_name
from .rows import CODE

MOST_TITLE_ROWS = 5
NUMBER = re.compile(r"[-+]?[$¥￥]?\d[\d.,]*%?")
_ANY_NUMBER = re.compile(rf"{NUMBER.pattern}([eE][-+]?\d+)?")
_ENGLISH_NAME = re.compile(r"[A-Za-z][\w -]{0,30}", re.ASCII)
_LONGEST_NAME = 30

Cells = list[str]


class Column(NamedTuple):
    """A column that a caller wants."""

    names: str  # a pattern for what may head it, in any letter case
    required: bool = True
    many: bool = False  # a cell may be a list, and gives one; so do several such columns together

    def positions(self, header: Sequence[str]) -> list[int]:
        return [
            position
            for position, name in enumerate(header)
            if re.fullmatch(self.names, name.strip(), re.IGNORECASE)
        ]


class UnclearHeaderError(Exception):
    """The row at `position` may be a header or data. `advice` says what the user should head."""

    def __init__(self, position: int, advice: str) -> None:
        self.position = position
        self.advice = advice


class _Verdict(Enum):
    HEADER = auto()
    DATA = auto()
    UNCLEAR = auto()


def find_header(rows: Sequence[Cells], columns: Sequence[Column], alone: bool) -> int | None:
    """Which of a file's first rows is its header. `alone` lets it be one cell, in the first row."""
    required = [column for column in columns if column.required]
    position = _header_with_wanted_names(rows, required, alone)
    if position is None:
        position = _header_with_other_names(rows, required)
    return position


def _header_with_wanted_names(
    rows: Sequence[Cells], required: Sequence[Column], alone: bool
) -> int | None:
    for position, cells in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        if _has_a_number(cells):
            continue  # a word and its frequency are data, even if the word is "word"
        if len(cells) == 1 and not (alone and position == 0):
            continue
        if all(column.positions(cells) for column in required):
            if position > 0 and len(required) == 1 and _goes_on_from(rows[position - 1], cells):
                raise UnclearHeaderError(position, "the file with that header, below any title")
            return position
    return None


def _goes_on_from(above: Cells, cells: Cells) -> bool:
    """Whether a row such as 詞語,語文 may be data, because the row above it looks like data too."""
    above_is_title = len(above) != len(cells) or not all(above) or above[0].endswith((":", "："))
    if above_is_title or any(map(is_column_name, above)) or all(map(is_column_name, cells)):
        return False
    return any(re.fullmatch(WORD_NAME, cell, re.IGNORECASE) for cell in cells)


def _header_with_other_names(rows: Sequence[Cells], required: Sequence[Column]) -> int | None:
    position = _first_full_row(rows)
    if position is None:
        return None
    cells = rows[position]
    below = rows[position + 1 :]
    if not below:
        return position if _is_header_of_empty_table(cells) else None
    may_be_upper_row = _may_be_merged_cells(cells) and len(below) > 1
    if may_be_upper_row and _judge(below[0], below[1:]) is _Verdict.HEADER:
        return position + 1
    verdict = _judge(cells, below)
    if verdict is _Verdict.UNCLEAR:
        wanted = ", ".join(re.findall(r"\w+", column.names)[0] for column in required)
        raise UnclearHeaderError(position, f"the columns to read with these names: {wanted}")
    return position if verdict is _Verdict.HEADER else None


def _first_full_row(rows: Sequence[Cells]) -> int | None:
    """The first row below any title: it lacks at most one cell. A list of one column has none."""
    if not rows:
        return None
    [(usual_width, _)] = Counter(map(len, rows)).most_common(1)
    if usual_width < 2:
        return None
    for position, cells in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        if len(_filled(cells)) >= max(2, usual_width - 1):
            return position
    return None


def _is_header_of_empty_table(cells: Cells) -> bool:
    """For a file's only row. Two cells are more likely one pair of words."""
    names = [cell for cell in _filled(cells) if is_column_name(cell)]
    return len(cells) > 2 and len(names) > len(cells) / 2


def _may_be_merged_cells(cells: Cells) -> bool:
    """In the upper row of a header of two, a merged cell is saved as empty or repeated ones."""
    return not all(cells[1:]) or len(set(cells)) < len(cells)


def _judge(cells: Cells, below: Sequence[Cells]) -> _Verdict:
    """Whether a row is made of names for the columns below it."""
    if _has_a_number(cells) or max(map(len, cells)) > _LONGEST_NAME:
        return _Verdict.DATA
    if _are_usual_names(_filled(cells)):
        return _Verdict.HEADER
    columns = [_filled_column(below, position) for position in range(len(cells))]
    if cells[0] and is_id_name(cells[0]):
        ids = columns[0][:-1] or columns[0]  # the last may be a total
        return _Verdict.HEADER if all(map(CODE.fullmatch, ids)) else _Verdict.DATA
    return _judge_by_contrast(cells, columns)


def _are_usual_names(cells: Cells) -> bool:
    """More than half of them are, or else just half and more than one."""
    usual = sum(1 for cell in cells if USUAL_NAME.fullmatch(cell))
    half = len(cells) / 2
    return usual > half or (usual == half and usual > 1)


def _judge_by_contrast(cells: Cells, columns: Sequence[Cells]) -> _Verdict:
    """A header is unlike its columns: English above Chinese, or words above numbers."""
    filled = _filled(cells)
    headed = [
        (cell, values) for cell, values in zip(cells, columns, strict=True) if cell and values
    ]
    above_numbers = [cell for cell, values in headed if _are_mostly_numbers(values)]
    has_chinese_column = any(all(map(HAN_CHARACTER.search, values)) for _, values in headed)
    english_above_chinese = has_chinese_column and all(map(_ENGLISH_NAME.fullmatch, filled))
    words_above_numbers = bool(above_numbers) and all(map(_is_words, filled))
    if not (english_above_chinese or words_above_numbers):
        return _Verdict.DATA

    has_a_name = any(map(is_column_name, filled))
    if above_numbers and all(map(NO_VALUE.fullmatch, above_numbers)):  # as in ASUS,TBD
        return _Verdict.UNCLEAR if has_a_name else _Verdict.DATA
    # Lower-case names, in a program's style, are seldom values.
    if has_a_name or (english_above_chinese and all(map(str.islower, filled))):
        return _Verdict.HEADER
    return _Verdict.UNCLEAR


def _filled(cells: Cells) -> Cells:
    return [cell for cell in cells if cell]


def _filled_column(rows: Sequence[Cells], position: int) -> Cells:
    return _filled([cells[position] for cells in rows if position < len(cells)])


def _has_a_number(cells: Cells) -> bool:
    return any(map(NUMBER.fullmatch, cells))


def _are_mostly_numbers(cells: Cells) -> bool:
    """A real column of numbers also has a unit, a NaN or a slip here and there."""
    numbers = [cell for cell in cells if _ANY_NUMBER.fullmatch(unicodedata.normalize("NFKC", cell))]
    return len(numbers) >= len(cells) / 2


def _is_words(cell: str) -> bool:
    return bool(_ENGLISH_NAME.fullmatch(cell) or HAN_CHARACTER.search(cell))
