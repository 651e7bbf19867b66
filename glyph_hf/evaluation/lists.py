"""Reading pair, analogy and category lists, as papers and spreadsheets give them."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from glyph_hf.io.columns import read_table
from glyph_hf.io.headers import MOST_TITLE_ROWS, WORD_NAME, Column
from glyph_hf.io.pairs import PASSAGE, QUERY, read_text_pairs, text_rows
from glyph_hf.io.rows import Row, report_heading
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER

Item = TypeVar("Item")


def _word_column(digit: str, letter: str, numeral: str) -> Column:
    """Such as word1, w_a, 詞一 or just a."""
    return Column(f"({WORD_NAME}|w)[ _]?[{digit}{letter}{numeral}]|{letter}")


# What a header may call each column.
_WORDS = [
    _word_column("1", "a", "一"),
    _word_column("2", "b", "二"),
    _word_column("3", "c", "三"),
    _word_column("4", "d", "四"),
]
_SCORE = Column("score|sim(ilarity)?|rating|mean|[分評评][數数分]|相似度")
_CATEGORY = Column("category|class|label|section|[類类][別别]?|分[類类]")
_CHARACTER = Column(f"char(acter)?|[漢汉]?字元?|{WORD_NAME}")
_WRONG = "wrong|typo|error|written|[錯错][字誤误詞词]?"
_RIGHT = "right|correct(ion)?|meant|正[確确字]"

_LONGEST_WORD = 4  # characters; a longer cell in a first row is likelier to be part of a title
_QUOTED_LENGTH = 60  # characters of a bad row that a message shows


class Pair(NamedTuple):
    word1: str
    word2: str
    score: float


class Analogy(NamedTuple):
    """a is to b as c is to d."""

    a: str
    b: str
    c: str
    d: str
    section: str


class Member(NamedTuple):
    character: str
    category: str


class Judgement(NamedTuple):
    """How well a passage answers a query. With no query, it is only a candidate."""

    query: str
    passage: str
    score: float


class Typo(NamedTuple):
    """A word or sentence as it was written, and as it was meant."""

    wrong: str
    right: str


def word_rows(path: Path, encoding: str = "utf-8", columns: Sequence[Column] = ()) -> list[Row]:
    """The filled cells of each row, which spaces may separate too. A header may reorder them."""
    table = read_table(path, columns or [_CATEGORY], encoding, spaces=True, comment=r"\s*#")
    if table.names and columns:
        rows = table.select(columns)
    else:
        rows = [Row(row.line, table.cell(row, range(table.width), True)) for row in table.rows]
    return [Row(row.line, list(filter(None, row.cells))) for row in rows if any(row.cells)]


def _read_items(
    path: Path,
    encoding: str,
    parse: Callable[[list[str]], Item | None],
    expected: str,
    columns: Sequence[Column],
) -> list[Item]:
    """`parse` raises ValueError for a row that is not an item. A few at the top may be titles."""
    rows = word_rows(path, encoding, columns)
    most_titles = min(MOST_TITLE_ROWS, len(rows) - 1)
    items: list[Item] = []
    for position, row in enumerate(rows):
        try:
            item = parse(row.cells)
        except ValueError:
            if items:
                raise _bad_row(path, row, expected) from None
            if position >= most_titles:  # so the rows above were no titles either
                raise _bad_row(path, rows[0], expected) from None
            if _looks_like_data(row.cells):
                raise _bad_row(path, row, expected) from None
            report_heading(path, row)
            continue
        if item is not None:
            items.append(item)
    if not items:
        raise GlyphError(f"{path} is empty; each row should have {expected}")
    return items


def _bad_row(path: Path, row: Row, expected: str) -> GlyphError:
    quoted = " ".join(row.cells)[:_QUOTED_LENGTH]
    return GlyphError(f"{path}, line {row.line}: expected {expected}, not {quoted!r}")


def _looks_like_data(cells: list[str]) -> bool:
    """A broken first row must not pass for a title."""
    if len(cells) < 2:
        return False
    return all(HAN_CHARACTER.match(cell) and len(cell) <= _LONGEST_WORD for cell in cells[:2])


def _number(cell: str) -> float:
    """It may have full-width digits, a decimal comma or a typographic minus."""
    value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    if not math.isfinite(value):
        raise ValueError
    return value


def read_pairs(path: Path, encoding: str = "utf-8") -> list[Pair]:
    """Columns after the score, such as each rater's, are not used."""
    widths: set[int] = set()

    def parse(cells: list[str]) -> Pair:
        word1, word2, score = cells[:3]
        pair = Pair(word1, word2, _number(score))
        widths.add(len(cells))
        if len(widths) > 1:  # such as an unquoted decimal comma
            raise ValueError
        return pair

    expected = "two words and a score, and as many columns in every row"
    return _read_items(path, encoding, parse, expected, [*_WORDS[:2], _SCORE])


def read_analogies(path: Path, encoding: str = "utf-8") -> list[Analogy]:
    """A row that starts with a colon names the section that follows; so does a fifth column."""
    section = "all"

    def parse(cells: list[str]) -> Analogy | None:
        nonlocal section
        if "".join(cells).startswith((":", "：")):
            section = " ".join(cells)[1:].strip()
            return None
        if len(cells) == 4:
            a, b, c, d = cells
            return Analogy(a, b, c, d, section)
        if len(cells) == 5:
            return Analogy(*cells)
        raise ValueError

    columns = [*_WORDS, _CATEGORY._replace(required=False)]
    return _read_items(path, encoding, parse, "four words", columns)


def read_categories(path: Path, encoding: str = "utf-8") -> list[Member]:
    def parse(cells: list[str]) -> Member:
        character, category = cells
        # A title of two words would otherwise pass for a member.
        if not (len(character) == 1 or HAN_CHARACTER.search(character)):
            raise ValueError
        return Member(character, unicodedata.normalize("NFKC", category).casefold())

    expected = "a character and its category"
    return _read_items(path, encoding, parse, expected, [_CHARACTER, _CATEGORY])


def read_queries(path: Path, encoding: str = "utf-8") -> list[Judgement]:
    """A query, a passage that answers it, and perhaps a grade. A lone cell is another candidate."""
    judgements = []
    columns = QUERY, PASSAGE, _SCORE._replace(required=False)
    for row in text_rows(path, encoding, columns, True):
        query, passage, grade = row.cells
        try:
            score = _number(grade or "1")
        except ValueError:
            raise GlyphError(
                f"{path}, line {row.line}: expected a query, a passage and perhaps a grade; "
                f"put tabs between them"
            ) from None
        if query and passage:
            judgements.append(Judgement(query, passage, score))
        elif query or passage:
            judgements.append(Judgement("", query or passage, 0.0))
    if not any(judgement.score > 0 for judgement in judgements):
        raise GlyphError(f"{path} has no query with a passage; put a tab between the two")
    return judgements


def read_typos(path: Path, encoding: str = "utf-8") -> list[Typo]:
    return [Typo(*pair) for pair in read_text_pairs(path, encoding, (_WRONG, _RIGHT))]
