"""The kernels of `compiled/cosines.py`."""

import math

import numpy as np
from numba import uint64

from glyph_hf.compiled.cosines import VECTORS_AT_ONCE

from .basics import kernel, prefetch_row, summing_kernel

_ROWS_AHEAD = 8  # how early a row is prefetched
_TINY = 1e-30  # keeps a divisor from being zero


@summing_kernel
def _find_four_cosines(
    row: np.ndarray, vectors: np.ndarray, first: int, cosines: np.ndarray
) -> None:
    """One pass over the row serves them all. An int8 row's scale makes no difference."""
    a = vectors[first]
    b = vectors[first + 1]
    c = vectors[first + 2]
    d = vectors[first + 3]
    square = with_a = with_b = with_c = with_d = np.float32(0)
    for column in range(len(row)):
        value = np.float32(row[column])
        square += value * value
        with_a += value * a[column]
        with_b += value * b[column]
        with_c += value * c[column]
        with_d += value * d[column]
    per_length = 1 / max(math.sqrt(square), _TINY)
    cosines[first] = with_a * per_length
    cosines[first + 1] = with_b * per_length
    cosines[first + 2] = with_c * per_length
    cosines[first + 3] = with_d * per_length


@kernel
def find_cosines(
    table: np.ndarray, rows: np.ndarray, vectors: np.ndarray, cosines: np.ndarray
) -> int:
    for word in range(len(rows)):
        prefetch_row(table, rows[min(word + _ROWS_AHEAD, len(rows) - 1)])
        for first in range(0, len(vectors), VECTORS_AT_ONCE):
            _find_four_cosines(table[uint64(rows[word])], vectors, first, cosines[word])
    return 0


@kernel
def find_largest(
    cosines: np.ndarray, words: np.ndarray, starts: np.ndarray, best: np.ndarray
) -> int:
    for text in range(len(best)):
        for place in range(starts[text], starts[text + 1]):
            of_word = cosines[uint64(words[place])]
            for vector in range(len(of_word)):
                best[text, vector] = max(best[text, vector], of_word[vector])
    return 0
