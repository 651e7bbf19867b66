"""The kernel of `compiled/pooling.py`."""

import numpy as np
from numba import uint64

from glyph_hf.compiled.features import FeatureLists
from glyph_hf.compiled.pooling import ROWS_AT_ONCE, FeatureRows, Gathered, Sums

from .basics import kernel, prefetch, prefetch_row

_FEATURES_AHEAD = 8  # how early what is known of a word is prefetched


@kernel
def _add_row(total: np.ndarray, factor: float, row: np.ndarray) -> None:
    for column in range(len(total)):
        total[column] += factor * np.float32(row[column])


@kernel
def _add_rows(total: np.ndarray, table: np.ndarray, gathered: Gathered, count: int) -> None:
    """Four at a time, since loading and storing the total costs more than a row does."""
    rows, factors = gathered
    for spare in range(count, count + ROWS_AT_ONCE):
        rows[spare] = 0
        factors[spare] = 0
    width = len(total)
    for first in range(0, count, ROWS_AT_ONCE):
        for later in range(first + ROWS_AT_ONCE, min(first + 2 * ROWS_AT_ONCE, count)):
            prefetch_row(table, rows[uint64(later)])
        a = table[uint64(rows[first])]
        b = table[uint64(rows[first + 1])]
        c = table[uint64(rows[first + 2])]
        d = table[uint64(rows[first + 3])]
        of_a = factors[first]
        of_b = factors[first + 1]
        of_c = factors[first + 2]
        of_d = factors[first + 3]
        for column in range(width):
            value = total[column] + of_a * np.float32(a[column]) + of_b * np.float32(b[column])
            total[column] = value + of_c * np.float32(c[column]) + of_d * np.float32(d[column])


@kernel
def _add_subword(tables: FeatureRows, feature: int, total: np.ndarray) -> None:
    """A character or a glyph, which few texts have."""
    factor = tables.factors[feature]
    glyph = feature - len(tables.offsets)
    if glyph >= len(tables.glyph_codes):
        _add_row(total, factor, tables.characters[glyph - len(tables.glyph_codes)])
        return
    for axis in range(len(tables.glyph_basis)):
        _add_row(
            total, factor * np.float32(tables.glyph_codes[glyph, axis]), tables.glyph_basis[axis]
        )


@kernel
def _count_offset(offset: int, uses: np.ndarray, offsets: Gathered, count: int) -> int:
    """A text repeats its characters, so each offset is listed once. Returns the new count."""
    offsets.rows[uint64(count)] = offset
    count += uses[uint64(offset)] == 0
    uses[uint64(offset)] += 1
    return count


@kernel
def add_features(
    tables: FeatureRows,
    lists: FeatureLists,
    offset_uses: np.ndarray,
    offsets: Gathered,
    words: Gathered,
    sums: Sums,
) -> int:
    """`offset_uses` must be zeros."""
    first_word = len(tables.offsets) + len(tables.glyph_codes) + len(tables.characters)
    offset_starts = tables.word_offset_starts
    for text in range(len(sums.weights)):
        total = sums.rows[text]
        weight = 0.0
        word_count = 0
        offset_count = 0
        for place in range(lists.starts[text], lists.starts[text + 1]):
            ahead = lists.features[uint64(min(place + _FEATURES_AHEAD, len(lists.features) - 1))]
            prefetch(tables.weights, ahead)
            prefetch(tables.factors, ahead)
            prefetch(offset_starts, ahead - first_word)

            feature = lists.features[uint64(place)]
            if feature < len(tables.offsets):
                offset_count = _count_offset(feature, offset_uses, offsets, offset_count)
                continue
            weight += tables.weights[uint64(feature)]
            if feature < first_word:
                _add_subword(tables, feature, total)
                continue
            word = feature - first_word
            words.rows[uint64(word_count)] = word
            words.factors[uint64(word_count)] = tables.factors[uint64(feature)]
            word_count += 1
            for entry in range(offset_starts[uint64(word)], offset_starts[uint64(word + 1)]):
                offset = tables.word_offsets[uint64(entry)]
                offset_count = _count_offset(offset, offset_uses, offsets, offset_count)

        for listed in range(offset_count):
            offset = uint64(offsets.rows[listed])
            uses = offset_uses[offset]
            weight += uses * tables.weights[offset]
            offsets.factors[listed] = uses * tables.factors[offset]
            offset_uses[offset] = 0
        _add_rows(total, tables.words, words, word_count)
        _add_rows(total, tables.offsets, offsets, offset_count)
        sums.weights[text] += weight
    return 0
