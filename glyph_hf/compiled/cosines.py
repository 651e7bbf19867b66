"""How near some vectors come to the words of each of some texts."""

from collections.abc import Sequence

import numpy as np

from .keys import KeyNumbering, keys_of_numbers
from .native import Kernel

VECTORS_AT_ONCE = 4


def best_cosines(
    unit_vectors: np.ndarray, table: np.ndarray, texts: Sequence[np.ndarray]
) -> np.ndarray:
    """A row for each vector and a column for each text, which is -inf if the text has no word.

    A text is its words' rows of `table`, which may hold int8 codes.
    """
    rows = np.concatenate([np.empty(0, np.int64), *texts])
    numbers, first_places = KeyNumbering().of(keys_of_numbers(rows + 1))
    spare_count = -len(unit_vectors) % VECTORS_AT_ONCE
    vectors = np.zeros((len(unit_vectors) + spare_count, table.shape[1]), np.float32)
    vectors[: len(unit_vectors)] = unit_vectors
    cosines = np.empty((len(first_places), len(vectors)), np.float32)
    Kernel("cosines.find_cosines")(table, rows[first_places], vectors, cosines)

    starts = np.cumsum([0, *map(len, texts)], dtype=np.int64)
    best = np.full((len(texts), len(vectors)), -np.inf, np.float32)
    Kernel("cosines.find_largest")(cosines, numbers, starts, best)
    return best.T[: len(unit_vectors)]
