"""What texts are matched by: characters, whole Latin words and numbers, and their pairs."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from glyph_hf.models.normalization import HAN

from .numerals import DIGITS

# A *unit* is a number: a character's code point, or from here on the hash of a word or number.
FIRST_WORD = 1 << 21
UNIT_BITS = 31  # so that two units fit in an int64
_UNIT_MASK = (1 << UNIT_BITS) - 1

_THAI = "\u0e00-\u0e7f"
_KANA = "\u3041-\u3096\u30a1-\u30fa"
_BOPOMOFO = "\u3105-\u312f"
_HANGUL = "\uac00-\ud7a3"
# Without the skin tones, so that a hand is found in any colour.
_EMOJI = "\u231a\u23e9-\u23fa\u2600-\u2767\u2b50\u2b55\U0001f1e6-\U0001f3fa\U0001f400-\U0001faff"
# These are matched a character at a time.
_UNSPACED = HAN + _THAI + _KANA + _BOPOMOFO + _HANGUL + _EMOJI
UNSPACED = re.compile(f"[{_UNSPACED}]")
EMOJI = re.compile(f"[{_EMOJI}]")
WORD = re.compile(
    r"\d+"
    r"|\.(?<=\d\.)\d+"  # 12.300.4 is 12, .300 and .4, so that its start finds it and 300 does not
    rf"|[^\W\d_{_UNSPACED}]+[+#]*"  # letters, as in c++ and c#
)
# A number up to ten is the unit of its numeral: 3 is 三, which must stay a character for 三國.
SMALL_NUMERALS = f"{DIGITS}十"
Fold = Callable[[str], str]  # to one script, form and letter case


class TermLists(NamedTuple):
    """Text i has `values[starts[i]:starts[i + 1]]`."""

    values: np.ndarray
    starts: np.ndarray


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first << UNIT_BITS | second


def unpaired(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a term that is no pair, the first is 0."""
    return terms >> UNIT_BITS, terms & _UNIT_MASK
