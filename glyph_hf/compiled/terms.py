"""Texts as the units and terms of `hanzi/text_terms.py`, and where a query's terms occur."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.hanzi.numerals import THOUSANDS_COMMA
from glyph_hf.hanzi.text_terms import UNSPACED, WORD, Fold, TermLists, paired
from glyph_hf.models.normalization import LazyTable, code_points

from .batches import batches, on_every_core
from .keys import KeyTable, keys_of_numbers
from .native import Kernel

# The kinds of character that `WORD` tells apart, and those that are a unit each.
OTHER, DIGIT, LETTER, ALONE = range(1, 5)
_LONGEST_CHARACTER = 4  # bytes of UTF-8
_SPARSENESS = 8  # of a table in which most look-ups find nothing, so that they end at once


def _kind(character: str) -> str:
    if UNSPACED.match(character):
        return chr(ALONE)
    if character.isdecimal():
        return chr(DIGIT)
    return chr(LETTER if WORD.match(character) else OTHER)


_KINDS = LazyTable(_kind)


def units(texts: Sequence[str], fold: Fold) -> TermLists:
    """A number for each character, and for each Latin word or number. Punctuation is left out."""
    joined = fold("".join(text.replace("\n", " ") + "\n" for text in texts))
    joined = THOUSANDS_COMMA.sub("", joined)
    found = TermLists(np.empty(len(joined), np.int64), np.empty(joined.count("\n") + 1, np.int64))
    word_bytes = np.empty(_LONGEST_CHARACTER * len(joined), np.uint8)
    kinds = code_points(_KINDS.translate(joined))
    count = Kernel("terms.find_units")(code_points(joined), kinds, word_bytes, found)
    return TermLists(found.values[:count], found.starts)


def terms(texts: Sequence[str], fold: Fold) -> TermLists:
    """Each unit, and each pair of neighbouring ones."""
    parts = on_every_core(lambda batch: _terms(texts[batch], fold), batches(texts))
    values = np.concatenate([np.empty(0, np.int64), *(part.values for part in parts)])
    lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    return TermLists(values, lengths.cumsum())


def _terms(texts: Sequence[str], fold: Fold) -> TermLists:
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


class Occurrences(NamedTuple):
    terms: np.ndarray  # each occurrence's term, by its position among those that were asked for
    texts: np.ndarray
    places: np.ndarray  # the unit of that text at which it starts


def occurrences(distinct_terms: np.ndarray, texts: TermLists, sounds: np.ndarray) -> Occurrences:
    """In order. A term may be a unit, a pair of them, or minus the pair of their `sounds`."""
    table = KeyTable.with_room_for(_SPARSENESS * len(distinct_terms))
    table.add(keys_of_numbers(distinct_terms), np.arange(len(distinct_terms)))
    found = np.empty((len(Occurrences._fields), 3 * len(sounds)), np.int32)
    count = Kernel("terms.find_occurrences")(table, texts, sounds, Occurrences(*found))
    return Occurrences(*found[:, :count])


def weighted_columns(matrix: Any, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`matrix[:, columns] @ weights` for a CSC matrix of texts by terms, without the copy."""
    totals = np.zeros(matrix.shape[0], np.float32)
    starts = matrix.indptr[columns].astype(np.int64)
    stops = matrix.indptr[columns + 1].astype(np.int64)
    add = Kernel("terms.add_columns", matrix.indices, matrix.data)
    add(starts, stops, weights.astype(np.float32), totals)
    return totals
