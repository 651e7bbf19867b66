"""What texts are matched by: characters, whole Latin words and numbers, and their pairs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from glyph_hf.models.normalization import HAN, LazyTable, code_points

from .numerals import THOUSANDS_COMMA

FIRST_WORD = 1 << 21  # past every code point
# Scripts that are written without spaces are matched a character at a time.
_UNSPACED = f"{HAN}\u0e00-\u0e7f\u3041-\u3096\u30a1-\u30fa\u3105-\u312f\uac00-\ud7a3"
# 12.300.4 is 12, .300 and .4, so that its start finds it and 300 does not.
WORD = re.compile(rf"\d+|\.(?<=\d\.)\d+|[^\W\d_{_UNSPACED}]+[+#]*")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_UNSPACED_ALONE = LazyTable(lambda c: c if _IS_UNSPACED(c) else " ")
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
        values[word.start()] = FIRST_WORD + (xxh32_intdigest(word[0].encode()) >> 2)
    kept = np.flatnonzero(values != ord(" "))
    ends = np.flatnonzero(code_points(joined) == ord("\n"))
    return TermLists(values[kept], np.append(0, np.searchsorted(kept, ends)))


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first << 31 | second


def unpaired(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a term that is no pair, the first is 0."""
    return terms >> 31, terms & (1 << 31) - 1


def terms(texts: Sequence[str], fold: Fold) -> TermLists:
    """Each unit, and each pair of neighbouring ones."""
    values, starts = units(texts, fold)
    both = np.stack([values, paired(values, np.roll(values, -1))], 1)
    kept = np.ones(both.shape, bool)
    lengths = np.diff(starts)
    kept[starts[1:][lengths > 0] - 1, 1] = False
    return TermLists(both[kept], np.append(0, np.maximum(2 * lengths - 1, 0).cumsum()))
