"""Text as the corrector's language models read it.

One symbol stands for a Han character in either script. Anything else is one of a few ASCII
symbols, which say only what kind of thing is there. Stored correctors hold these symbols, so the
way that a text is read must not change.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.models.normalization import HAN_CHARACTER, LazyTable, code_points, from_code_points

PAUSE = ","
QUESTION = "?"
LIST_COMMA = "/"
OPENING = "("
CLOSING = ")"
NUMBER = "0"
LETTERS = "a"
OTHER = "~"
_SKIPPED = " "  # holds the place of a character that gets no symbol

CODE_POINT_BITS = 21  # enough for any code point, where several are packed into one integer
_FIRST_NON_ASCII = 128

# Taiwan writes the first where the mainland writes the second, and both are right.
_REGIONAL = {"妳": "你", "牠": "它", "祂": "他", "瞭": "了", "藉": "借"}
# Folding gives these everyday characters a rare variant as their symbol.
_EVERYDAY_FORMS = str.maketrans("値塡挿揺睪苿跥", "值填插摇睾茉跺")
_MARKS = dict.fromkeys(",.;:!。\n", PAUSE) | {"?": QUESTION, "、": LIST_COMMA}
_BY_UNICODE_CATEGORY = {"Ps": OPENING, "Pi": OPENING, "Pe": CLOSING, "Pf": CLOSING}
# What follows the first symbol of a run, which stands for all of it.
_REST_OF_RUN = re.compile(
    r"(?<=[a0])[a0,~? ]{0,40}[a0]"  # a number or a Latin phrase
    r"|(?<=,)[, ]+"  # pauses
    r"|(?<=~)[~ ]+"  # other marks
    r"|(?<=\?)[?, ]+"  # the marks that end a question
)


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
    return _BY_UNICODE_CATEGORY.get(unicodedata.category(plain), OTHER)


_SYMBOLS = LazyTable(_symbol)


def is_han(points: np.ndarray) -> np.ndarray:
    """Whether each symbol, given as a code point, stands for a Han character."""
    return points >= _FIRST_NON_ASCII


def symbol_by_symbol(text: str) -> str:
    """A symbol for each character, so the length stays."""
    return _SYMBOLS.translate(text)


def as_characters(symbols: str) -> str:
    """The simplified character that each Han symbol usually stands for."""
    return symbols.translate(_EVERYDAY_FORMS)


def symbols_of_word(word: str) -> str:
    """As `read_symbols` reads a word inside a text, but faster."""
    return _REST_OF_RUN.sub("", symbol_by_symbol(word)).replace(_SKIPPED, "")


class Symbols(NamedTuple):
    text: str
    offsets: np.ndarray  # of each symbol in the original text; -1 for the opening pause


def read_symbols(text: str, whole: bool = True) -> Symbols:
    """Spaces are left out and runs are shortened. A `whole` text gets a pause at either end."""
    edge = PAUSE if whole else _SKIPPED
    framed = edge + symbol_by_symbol(text) + edge
    blanked = _REST_OF_RUN.sub(lambda match: _SKIPPED * len(match[0]), framed)
    points = code_points(blanked)
    kept = np.flatnonzero(points != ord(_SKIPPED))
    return Symbols(from_code_points(points[kept]), offsets=kept - 1)
