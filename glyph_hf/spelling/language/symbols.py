"""Text as the corrector's language models read it.

One symbol stands for a Han character in either script. Anything else is one of a few ASCII
symbols, which say only what kind of thing is there.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.models.normalization import HAN_CHARACTER, LazyTable, code_points, from_code_points

PAUSE, QUESTION, LIST_COMMA, OPENING, CLOSING, NUMBER, LETTERS, OTHER = ",?/()0a~"
_SKIPPED = " "
# Taiwan writes these where the mainland writes the second character, and both are right.
_REGIONAL = dict(zip("妳牠祂瞭藉", "你它他了借", strict=True))
_MARKS = dict.fromkeys(",.;:!。\n", PAUSE) | {"?": QUESTION, "、": LIST_COMMA}
_CATEGORIES = {"Ps": OPENING, "Pi": OPENING, "Pe": CLOSING, "Pf": CLOSING}
# The rest of a number, a Latin phrase or a row of one mark.
_REPEATS = re.compile(r"(?<=[a0])[a0,~? ]{0,40}[a0]|(?<=,)[, ]+|(?<=~)[~ ]+|(?<=\?)[?, ]+")


def _symbol(character: str) -> str:
    plain = default_segmenter().plain(character)[:1]
    if HAN_CHARACTER.match(plain):
        return _REGIONAL.get(plain, dictionary_key(plain))
    if plain in _MARKS:
        return _MARKS[plain]
    if not plain.strip():
        return _SKIPPED
    if plain.isalnum():
        return NUMBER if plain.isdigit() else LETTERS
    return _CATEGORIES.get(unicodedata.category(plain), OTHER)


_SYMBOLS = LazyTable(_symbol)


def symbol_by_symbol(text: str) -> str:
    """A symbol for each character, so the length stays."""
    return _SYMBOLS.translate(text)


def symbols_of_word(word: str) -> str:
    return _REPEATS.sub("", symbol_by_symbol(word)).replace(_SKIPPED, "")


class Symbols(NamedTuple):
    text: str
    offsets: np.ndarray  # of each symbol in the text as given


def read_symbols(text: str, whole: bool = True) -> Symbols:
    """A `whole` text gets a pause at either end."""
    edge = PAUSE if whole else _SKIPPED
    each = edge + symbol_by_symbol(text) + edge
    points = code_points(_REPEATS.sub(lambda match: _SKIPPED * len(match[0]), each))
    kept = np.flatnonzero(points != ord(_SKIPPED))
    return Symbols(from_code_points(points[kept]), kept - 1)
