"""What texts are matched by: characters, whole Latin words and numbers, and their pairs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from glyph_hf.models.normalization import HAN, LazyTable, code_points

from .numerals import THOUSANDS_COMMA

# A *unit* is a number: a character's code point, or from here on the hash of a word or number.
FIRST_WORD = 1 << 21
_UNIT_BITS = 31  # so that two units fit in an int64
_UNIT_MASK = (1 << _UNIT_BITS) - 1

_THAI = "\u0e00-\u0e7f"
_KANA = "\u3041-\u3096\u30a1-\u30fa"
_BOPOMOFO = "\u3105-\u312f"
_HANGUL = "\uac00-\ud7a3"
# These scripts are matched a character at a time.
_UNSPACED = HAN + _THAI + _KANA + _BOPOMOFO + _HANGUL
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_UNSPACED_ALONE = LazyTable(lambda character: character if _IS_UNSPACED(character) else " ")
WORD = re.compile(
    r"\d+"
    r"|\.(?<=\d\.)\d+"  # 12.300.4 is 12, .300 and .4, so that its start finds it and 300 does not
    rf"|[^\W\d_{_UNSPACED}]+[+#]*"  # letters, as in c++ and c#
)
Fold = Callable[[str], str]  # to one script, form and letter case


class TermLists(NamedTuple):
    """Text i has `values[starts[i]:starts[i + 1]]`."""

    values: np.ndarray
    starts: np.ndarray


def units(texts: Sequence[str], fold: Fold) -> TermLists:
    """A number for each character, and for each Latin word or number. Punctuation is left out."""
    joined = fold("".join(text.replace("\n", " ") + "\n" for text in texts))
    joined = THOUSANDS_COMMA.sub("", joined)
    values = code_points(_UNSPACED_ALONE.translate(joined)).astype(np.int64)
    for word in WORD.finditer(joined):
        hashed = xxh32_intdigest(word[0].encode()) >> 2  # 30 bits, so that the sum fits in a unit
        values[word.start()] = FIRST_WORD + hashed
    kept = np.flatnonzero(values != ord(" "))
    ends = np.flatnonzero(code_points(joined) == ord("\n"))
    return TermLists(values[kept], np.append(0, np.searchsorted(kept, ends)))


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first << _UNIT_BITS | second


def unpaired(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a term that is no pair, the first is 0."""
    return terms >> _UNIT_BITS, terms & _UNIT_MASK


def terms(texts: Sequence[str], fold: Fold) -> TermLists:
    """Each unit, and each pair of neighbouring ones."""
    values, starts = units(texts, fold)
    with_next = paired(values, np.roll(values, -1))
    interleaved = np.stack([values, with_next], 1)

    # A text's last unit makes no pair.
    unit_counts = np.diff(starts)
    last_units = starts[1:][unit_counts > 0] - 1
    kept = np.ones(interleaved.shape, bool)
    kept[last_units, 1] = False

    term_counts = np.maximum(2 * unit_counts - 1, 0)
    return TermLists(interleaved[kept], np.append(0, term_counts.cumsum()))
