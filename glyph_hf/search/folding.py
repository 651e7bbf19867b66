"""The one spelling by which queries and passages are compared."""

import re
import unicodedata
from functools import lru_cache

from glyph_hf.hanzi.numerals import MYRIADS, NUMBER, NUMERALS, THOUSANDS_COMMA, TWO, in_digits
from glyph_hf.hanzi.text_terms import Fold
from glyph_hf.models.normalization import LazyTable
from glyph_hf.models.segmentation import Segmenter

_ACCENT = re.compile("[\u0300-\u036f\u3099\u309a]")
_DIGIT_OR_NUMERAL = re.compile(f"[0-9{NUMERALS}]")
_COUNTED = "年个個天日周週次倍人名位岁歲小点點"  # 兩年 is 2年, and 兩岸 is a word
# It starts with a plain class, so that `re` skips ahead quickly.
_WITH_NUMERALS = re.compile(
    rf"[0-9{NUMERALS}](?:[0-9.,{NUMERALS}]{{0,20}}[{NUMERALS}]|(?<=[{TWO}])(?=[{_COUNTED}]))"
)
_POWERS_OF_TEN = frozenset(f"十廿卅百千拾佰仟{MYRIADS}")
_FEWEST_SPELLED_DIGITS = 3  # 二〇二三 is a number, but 一一 and 三四 are as often words


class SearchFold:
    """Folds as the segmenter does, and also drops accents and writes numbers in digits."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._plain = segmenter.plain
        changed = dict(zip(*segmenter.rules.equivalents, strict=True))
        changed |= dict(zip(*segmenter.rules.variants, strict=True))
        self._table = LazyTable(self._folded_character, ideographs=changed)

    def __call__(self, text: str) -> str:
        return numbers_in_digits(self.characters(text))

    def characters(self, text: str) -> str:
        """With the numbers as they are written, which is several times as quick."""
        return self._table.translate(text)

    def for_query(self, query: str) -> Fold:
        """The quickest fold that lets passages meet this query."""
        return self if _DIGIT_OR_NUMERAL.search(self.characters(query)) else self.characters

    def _folded_character(self, character: str) -> str:
        apart = unicodedata.normalize("NFD", self._plain(character))
        return unicodedata.normalize("NFC", _ACCENT.sub("", apart))


def numbers_in_digits(text: str) -> str:
    """第四十七條 becomes 第47條, and 1.5萬 becomes 15000. A numeral alone stays."""
    return _WITH_NUMERALS.sub(lambda run: _run_in_digits(run[0]), text)


@lru_cache(1 << 12)
def _run_in_digits(run: str) -> str:
    if len(run) == 1:  # only 兩 is matched alone
        return "二"
    return NUMBER.sub(_number_in_digits, THOUSANDS_COMMA.sub("", run))


def _number_in_digits(number: re.Match[str]) -> str:
    written = number[0]
    digits = in_digits(written)
    is_spelled_out = _POWERS_OF_TEN.isdisjoint(written)
    if (
        not digits
        or len(written) == 1
        or (is_spelled_out and len(written) < _FEWEST_SPELLED_DIGITS)
    ):
        return written
    return f" {digits}" if number.start() else digits  # so as not to join the number before it
