"""Which of a table's first rows is its header. A row that could be either is not guessed at."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from glyph_hf.models.normalization import HAN_CHARACTER

from .delimited import CODE
from .rows import UnclearHeaderError

MOST_TITLE_ROWS = 5
WORD_NAME = r"(words?|terms?|[詞词][語语彙汇]?|[單单][詞词])"
ID_NAME = r"|#|no\.?|i(nde|d)x|unnamed: 0|(.*[ _])?(id|code)|.{0,6}([編编序代][號号碼码])"
NUMBER = re.compile(r"[-+]?[$¥￥]?\d[\d.,]*%?")
_ANY_NUMBER = re.compile(rf"{NUMBER.pattern}([eE][-+]?\d+)?")
# Other words that head columns, by which a header is known when it lacks the wanted names.
_USUAL_NAME = re.compile(
    rf"{ID_NAME}|({WORD_NAME}|char(acter)?|count|freq(uency)?|category|class|label|score|section"
    r"|question|answer|expected|target|text|[abcdw]|.{0,6}名[稱称]|[漢汉]?字元?|[類类][別别型]|分[類类]"
    r"|[詞词][頻频性]|.{0,4}([問问][題题句]?|答[案覆复]?|回[覆复答]))[ _]?[0-9a-d一二三四]?",
    re.IGNORECASE,
)
# Model-written. One of these settles it, for a row that is also unlike those below it.
_LIKELY_NAME = re.compile(
    r"(.*[ _])?(address|age|amount|author|brand|capital|city|company|cost|country|date|description"
    r"|district|drug|english|chinese|firm|gold|human|input|item|keyword|level|mean|medicine|name"
    r"|note|number|output|phone|pos|price|product|qty|quantity|rank|rating|region|remark|revenue"
    r"|sales|sentence|sim(ilarity)?|size|sku|source|spec|status|stock|tag|ticker|time|title|total"
    r"|type|unit|user|value|weight|year)s?[ _]?\d?"
    r"|(.{0,6}([數数量價价額额率度費费碼码號号齡龄]|[價价]格|[庫库]存|成本|[營营]收|收入|[資资]本|市值"
    r"|[權权]重|[評评得][分]|分值|成[績绩]|排名|名次|年份|日期|[時时][間间]|[電电][話话]|人口|面[積积]"
    r"|薪[資资水]|工[資资]|[頻频]次|等[級级]|[標标][籤签])"
    r"|公司|企[業业]|[廠厂]商|[機机][構构關关]|[單单]位|[學学]校|客[戶户]|股票|[藥药商產产][品名]|品[項项牌]"
    r"|[項项]目|姓名|名字|[簡简]稱|简称|地[址點点區区名]|城市|[縣县]市|[國国]家|[關关][鍵键][字詞词]"
    r"|[規规]格|[備备][註注])\s?([(（].*[)）])?",
    re.IGNORECASE,
)
# Model-written: what people write for a value that they lack.
_NO_VALUE = re.compile(
    r"[未無无不暫暂待缺沒没免尚已停].{0,4}|面[議议]|[時时][價价]|[電电另]洽|保密|空白?"
    r"|n/?a|nan|none|null|nil|tb[acd]|unknown|missing|pending|free|un[a-z]+ed",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[A-Za-z][\w -]{0,30}", re.ASCII)
_LONGEST_NAME = 30


class Column(NamedTuple):
    names: str  # a pattern for what may head it, in any letter case
    required: bool = True
    many: bool = False  # a cell may be a list, and gives one; so do several such columns together

    def positions(self, header: Sequence[str]) -> list[int]:
        return [i for i, name in enumerate(header) if re.fullmatch(self.names, name.strip(), re.I)]


def find_header(rows: Sequence[list[str]], columns: Sequence[Column], alone: bool) -> int | None:
    """Which of a file's first rows is its header. `alone` lets it be one cell, in the first row."""
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    required = [column for column in columns if column.required]
    for at, cells in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        if any(map(NUMBER.fullmatch, cells)) or (len(cells) == 1 and (at or not alone)):
            continue  # a word and its frequency are data, even if the word is "word"
        if all(column.positions(cells) for column in required):
            if at and len(required) == 1 and _goes_on_from(rows[at - 1], cells):
                raise UnclearHeaderError(at, "the file with that header, below any title")
            return at
    full = (at for at, cells in enumerate(rows) if sum(map(bool, cells)) >= max(2, width - 1))
    at = next(full, len(rows))
    if width < 2 or at > MOST_TITLE_ROWS or at == len(rows):
        return None
    if not rows[at + 1 :]:  # an export with no rows, or one pair of words
        names = list(filter(_is_name, filter(None, rows[at])))
        return at if len(rows[at]) > 2 and 2 * len(names) > len(rows[at]) else None
    if _groups_columns(rows[at]) and rows[at + 2 :] and _heads(rows[at + 1], rows[at + 2 :]):
        return at + 1
    is_header = _heads(rows[at], rows[at + 1 :])
    if is_header is None:
        wanted = ", ".join(re.findall(r"\w+", column.names)[0] for column in required)
        raise UnclearHeaderError(at, f"the columns to read with these names: {wanted}")
    return at if is_header else None


def _is_name(cell: str) -> bool:
    return bool(_USUAL_NAME.fullmatch(cell) or _LIKELY_NAME.fullmatch(cell))


def _groups_columns(cells: list[str]) -> bool:
    """Whether it may be the upper row of a header, whose merged cells are empty or repeated."""
    return not all(cells[1:]) or len(set(cells)) < len(cells)


def _goes_on_from(above: list[str], cells: list[str]) -> bool:
    """Whether a row with a wanted name may be data, like the row above it, which is no title."""
    if len(above) != len(cells) or not all(above) or above[0].endswith((":", "：")):
        return False
    has_a_common_word = any(re.fullmatch(WORD_NAME, cell, re.I) for cell in cells)
    return has_a_common_word and not all(map(_is_name, cells)) and not any(map(_is_name, above))


def _heads(cells: list[str], below: Sequence[list[str]]) -> bool | None:
    """Whether a row is made of names for columns; None if it is only unlike the rows below it."""
    if any(map(NUMBER.fullmatch, cells)) or max(map(len, cells)) > _LONGEST_NAME:
        return False
    filled = list(filter(None, cells))
    usual = list(filter(_USUAL_NAME.fullmatch, filled))
    if 2 * len(usual) + (len(usual) > 1) > len(filled):
        return True
    columns = [[row[i] for row in below if row[i:] and row[i]] for i in range(len(cells))]
    if cells[0] and re.fullmatch(ID_NAME, cells[0], re.I):
        return all(map(CODE.fullmatch, columns[0][:-1] or columns[0]))  # the last may be a total
    named = [(cell, column) for cell, column in zip(cells, columns, strict=True) if cell and column]
    above_numbers = [cell for cell, column in named if _mostly_numbers(column)]
    is_english = all(map(_IDENTIFIER.fullmatch, filled))
    above_chinese = is_english and any(all(map(HAN_CHARACTER.search, own)) for _, own in named)
    if not (above_chinese or (above_numbers and all(map(_is_words, filled)))):
        return False
    if above_numbers and all(map(_NO_VALUE.fullmatch, above_numbers)):
        return None if any(map(_is_name, filled)) else False
    # Names in a program's style are seldom values.
    if any(map(_is_name, filled)) or (above_chinese and all(map(str.islower, filled))):
        return True
    return None


def _mostly_numbers(cells: Sequence[str]) -> bool:
    """A real column of numbers also has a unit, a NaN or a slip here and there."""
    plain = (unicodedata.normalize("NFKC", cell) for cell in cells)
    return 2 * sum(bool(_ANY_NUMBER.fullmatch(cell)) for cell in plain) >= len(cells)


def _is_words(cell: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(cell) or HAN_CHARACTER.search(cell))
