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
_WORDS = [
    Column(f"({WORD_NAME}|w)[ _]?[{marks}]|{marks[1]}")
    for marks in ("1a一", "2b二", "3c三", "4d四")
]
_SCORE = Column("score|sim(ilarity)?|rating|mean|[分評评][數数分]|相似度")
_CATEGORY = Column("category|class|label|section|[類类][別别]?|分[類类]")
_CHARACTER = Column(f"char(acter)?|[漢汉]?字元?|{WORD_NAME}")
_TYPO_NAMES = "wrong|typo|error|written|[錯错][字誤误詞词]?", "right|correct(ion)?|meant|正[確确字]"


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
    return [Row(line, list(filter(None, cells))) for line, cells, _ in rows if any(cells)]


def _read(
    path: Path,
    encoding: str,
    parse: Callable[[list[str]], Item | None],
    expected: str,
    columns: Sequence[Column],
) -> list[Item]:
    """`parse` raises ValueError for a row that is not an item, which at best is a title."""
    items: list[Item] = []
    for index, row in enumerate(rows := word_rows(path, encoding, columns)):
        try:
            item = parse(row.cells)
        except ValueError:
            last_chance = index >= min(MOST_TITLE_ROWS, len(rows) - 1)
            if items or last_chance or _looks_like_data(row.cells):
                line, cells, _ = row if items or not last_chance else rows[0]
                found = " ".join(cells)[:60]
                raise GlyphError(
                    f"{path}, line {line}: expected {expected}, not {found!r}"
                ) from None
            report_heading(path, row)
        else:
            items += [] if item is None else [item]
    if not items:
        raise GlyphError(f"{path} is empty; each row should have {expected}")
    return items


def _looks_like_data(cells: list[str]) -> bool:
    """A broken first row must not pass for a title."""
    return len(cells) > 1 and all(HAN_CHARACTER.match(c) and len(c) <= 4 for c in cells[:2])


def _number(cell: str) -> float:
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
    return _read(path, encoding, parse, expected, [*_WORDS[:2], _SCORE])


def read_analogies(path: Path, encoding: str = "utf-8") -> list[Analogy]:
    """A row that starts with a colon names the section that follows; so does a fifth column."""
    section = "all"

    def parse(cells: list[str]) -> Analogy | None:
        nonlocal section
        if "".join(cells).startswith((":", "：")):
            section = " ".join(cells)[1:].strip()
            return None
        if len(cells) not in (4, 5):
            raise ValueError
        return Analogy(*[*cells, section][:5])

    return _read(path, encoding, parse, "four words", [*_WORDS, _CATEGORY._replace(required=False)])


def read_categories(path: Path, encoding: str = "utf-8") -> list[Member]:
    def parse(cells: list[str]) -> Member:
        character, category = cells
        # A title of two words would otherwise pass for a member.
        if not (len(character) == 1 or HAN_CHARACTER.search(character)):
            raise ValueError
        return Member(character, unicodedata.normalize("NFKC", category).casefold())

    expected = "a character and its category"
    return _read(path, encoding, parse, expected, [_CHARACTER, _CATEGORY])


def read_queries(path: Path, encoding: str = "utf-8") -> list[Judgement]:
    """A query, a passage that answers it, and perhaps a grade. A lone cell is another candidate."""
    judgements = []
    columns = QUERY, PASSAGE, _SCORE._replace(required=False)
    for number, (query, passage, grade), _ in text_rows(path, encoding, columns, True):
        query, passage = (query, passage) if passage else ("", query)
        try:
            score = _number(grade or "1")
        except ValueError:
            raise GlyphError(
                f"{path}, line {number}: expected a query, a passage and perhaps a grade; "
                f"put tabs between them"
            ) from None
        if passage:
            judgements.append(Judgement(query, passage, score * bool(query)))
    if not any(judgement.score > 0 for judgement in judgements):
        raise GlyphError(f"{path} has no query with a passage; put a tab between the two")
    return judgements


def read_typos(path: Path, encoding: str = "utf-8") -> list[Typo]:
    return [Typo(*pair) for pair in read_text_pairs(path, encoding, _TYPO_NAMES)]
