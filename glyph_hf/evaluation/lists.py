"""Reading pair, analogy and category lists, as papers and spreadsheets give them."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from glyph_hf.corpus.columns import (
    MOST_HEADING_ROWS,
    WORD_NAME,
    Row,
    guess_separator,
    named_columns,
    report_heading,
    split_cells,
)
from glyph_hf.corpus.pairs import PASSAGE_NAME, QUERY_NAME, read_text_pairs, text_rows
from glyph_hf.corpus.text_files import numbered_lines
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_CHARACTER

Item = TypeVar("Item")
_SPACES = re.compile(r'"([^"]*)"|(\S+)')
_HEADER_WORD = re.compile(
    r"(word|term|char(acter)?|category|class|label|section|question|answer|expected|target|[abcdw]"
    r"|[詞词][語语彙汇]?|[單单][詞词]|[漢汉]?字元?|[類类][別别]?|分[類类]|答案)"
    r"[ _]?[0-9a-d一二三四]?",
    re.IGNORECASE,
)
_NUMBERED_WORDS = [
    f"({WORD_NAME}|w)[ _]?[{marks}]|{marks[1]}" for marks in ("1a一", "2b二", "3c三", "4d四")
]
_SCORE_NAME = "score|sim(ilarity)?|rating|mean|[分評评][數数分]|相似度"
_CATEGORY_NAME = "category|class|label|section|[類类][別别]?|分[類类]"
_CHARACTER_NAME = f"char(acter)?|[漢汉]?字元?|{WORD_NAME}"
_WRONG_NAME = "wrong|typo|error|written|[錯错][字誤误詞词]?"
_RIGHT_NAME = "right|correct(ion)?|meant|正[確确字]"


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


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [(quoted or bare).strip() for quoted, bare in _SPACES.findall(line)]
    if line.count('"') % 2:
        raise csv.Error("a quote is not closed; a cell cannot hold a line break")
    return split_cells(line, separator)


def rows(path: Path, encoding: str = "utf-8") -> Iterator[Row]:
    """The cells of each row that has any. The separator is the one that most rows have."""
    lines = [
        (n, line)
        for n, line in numbered_lines(path, encoding)
        if line.strip() and line.lstrip()[0] != "#"
    ]
    separator = guess_separator([line for _, line in lines], "\t;,|，") or " "
    # Words with spaces between them and decimal commas: the comma separates nothing.
    if separator == "," and all(
        re.search(r"\S\s+\S+\s+-?\d+(,\d+)?\s*$", line) for _, line in lines[-3:]
    ):
        separator = " "
    for number, line in lines:
        try:
            cells = _cells(
                line, separator if separator in line else " " if separator == "\t" else separator
            )
        except csv.Error as error:
            raise GlyphError(f"{path}, line {number}: {error}") from None
        if any(cells):
            yield number, cells


def _read(
    path: Path,
    encoding: str,
    parse: Callable[[list[str]], Item | None],
    expected: str,
    names: Sequence[str],
    optional: Sequence[str] = (),
) -> list[Item]:
    """`parse` raises ValueError for a row that is not an item: at best a title or header."""
    items: list[Item] = []
    headings: list[Row] = []

    def malformed(number: int, cells: list[str]) -> GlyphError:
        return GlyphError(
            f"{path}, line {number}: expected {expected}, not {' '.join(cells)[:60]!r}"
        )

    for number, cells in named_columns(path, list(rows(path, encoding)), names, optional):
        try:
            item = parse(cells)
        except ValueError:
            if items or _looks_like_data(cells):
                raise malformed(number, cells) from None
            headings.append((number, cells))
            if len(headings) > MOST_HEADING_ROWS:
                raise malformed(*headings[0]) from None
        else:
            items += [] if item is None else [item]
    if not items:
        raise (
            malformed(*headings[0])
            if headings
            else GlyphError(f"{path} is empty; each row should have {expected}")
        )
    for number, cells in headings:
        report_heading(path, number, cells)
    return items


def _is_header(cells: list[str]) -> bool:
    return 2 * sum(bool(_HEADER_WORD.fullmatch(cell)) for cell in cells) > len(cells)


def _looks_like_data(cells: list[str]) -> bool:
    """A broken first row must not pass for a header."""
    chinese = len(cells) > 1 and all(
        HAN_CHARACTER.match(cell) and len(cell) <= 4 for cell in cells[:2]
    )
    return chinese and not _HEADER_WORD.fullmatch(cells[0])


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
    return _read(path, encoding, parse, expected, [*_NUMBERED_WORDS[:2], _SCORE_NAME])


def read_analogies(path: Path, encoding: str = "utf-8") -> list[Analogy]:
    """A row that starts with a colon names the section that follows; so does a fifth column."""
    section = "all"

    def parse(cells: list[str]) -> Analogy | None:
        nonlocal section
        if "".join(cells).startswith((":", "：")):
            section = " ".join(cells)[1:].strip()
            return None
        if len(cells) not in (4, 5) or _is_header(cells):
            raise ValueError
        return Analogy(*[*cells, section][:5])

    return _read(path, encoding, parse, "four words", _NUMBERED_WORDS, [_CATEGORY_NAME])


def read_categories(path: Path, encoding: str = "utf-8") -> list[Member]:
    def parse(cells: list[str]) -> Member:
        character, category = cells
        # A title of two words would otherwise pass for a member.
        if _is_header(cells) or not (len(character) == 1 or HAN_CHARACTER.search(character)):
            raise ValueError
        return Member(character, unicodedata.normalize("NFKC", category).casefold())

    expected = "a character and its category"
    return _read(path, encoding, parse, expected, [_CHARACTER_NAME, _CATEGORY_NAME])


def read_queries(path: Path, encoding: str = "utf-8") -> list[Judgement]:
    """A query, a passage that answers it, and perhaps a grade. A lone cell is another candidate."""
    judgements = []
    for number, cells in text_rows(path, encoding, [QUERY_NAME, PASSAGE_NAME], [_SCORE_NAME]):
        try:
            query, passage, *grade = cells if len(cells) > 1 else ["", *cells]
            (score,) = map(_number, grade or ["1"])
        except ValueError:
            raise GlyphError(
                f"{path}, line {number}: expected a query, a passage and perhaps a grade; "
                f"put tabs between them"
            ) from None
        judgements.append(Judgement(query, passage, score * bool(query)))
    if not any(judgement.score > 0 for judgement in judgements):
        raise GlyphError(f"{path} has no query with a passage; put a tab between the two")
    return judgements


def read_typos(path: Path, encoding: str = "utf-8") -> list[Typo]:
    return [Typo(*pair) for pair in read_text_pairs(path, encoding, [_WRONG_NAME, _RIGHT_NAME])]
