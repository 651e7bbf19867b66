"""What each token adds to a text. Working that out is half the cost of encoding, so it is kept."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glyph_hf.support.growing_array import GrowingArray

from .numbering import Numbering

_MOST_PIECES = 4  # of the known words that an unknown one is made of
_NO_PIECE = -1
_SMALLEST_WEIGHT = np.float32(1e-30)  # so that a text with no word has something to divide by


class NumberedTexts(NamedTuple):
    """Text t has the words `numbers[starts[t]:starts[t + 1]]`."""

    numbers: np.ndarray
    starts: np.ndarray


class TokenCache:
    """Each of its arrays has an entry for each token of `numbering`."""

    def __init__(self, dim: int) -> None:
        self.numbering = Numbering()
        self.rows = GrowingArray(np.empty((0, dim), np.float32))  # already times their weights
        self.kinds = GrowingArray(np.empty(0, np.int8))  # as `TextEncoder` tells words from others
        self._weights = GrowingArray(np.empty(0, np.float32))
        self._pieces = GrowingArray(np.empty((0, _MOST_PIECES), np.int32))

    def __len__(self) -> int:
        return len(self.numbering)

    def add(self, rows: np.ndarray, weights: np.ndarray, kinds: np.ndarray, pieces: Any) -> None:
        """For the newest tokens. `pieces` is a sparse matrix of them by the model's words."""
        self.rows.extend(rows)
        self.kinds.extend(kinds)
        self._weights.extend(weights)
        self._pieces.extend(_first_columns(pieces))

    def means(self, texts: NumberedTexts) -> np.ndarray:
        """The weighted mean of each text's words."""
        ones = np.ones(len(texts.numbers), np.float32)
        shape = (len(texts.starts) - 1, len(self))
        counts = sparse.csr_array((ones, texts.numbers, texts.starts), shape)
        total_weights = np.maximum(counts @ self._weights.rows, _SMALLEST_WEIGHT)
        return counts @ self.rows.rows / total_weights[:, None]

    def words_used(self, texts: NumberedTexts, vocabulary_size: int) -> Any:
        """A sparse matrix of which of the model's words each text has."""
        pieces = self._pieces.rows[texts.numbers].ravel()
        present = np.flatnonzero(pieces != _NO_PIECE)
        starts = np.searchsorted(present, _MOST_PIECES * texts.starts).astype(np.int32)
        shape = (len(texts.starts) - 1, vocabulary_size)
        used = sparse.csr_array((np.ones(len(present), bool), pieces[present], starts), shape)
        used.sum_duplicates()
        return used


def _first_columns(matrix: Any) -> np.ndarray:
    """The columns of the first few entries in each row of a sparse matrix, padded."""
    row_count = matrix.shape[0]
    rows = np.repeat(np.arange(row_count), np.diff(matrix.indptr))
    places_in_row = np.arange(len(rows)) - matrix.indptr[rows]
    fits = places_in_row < _MOST_PIECES
    columns = np.full((row_count, _MOST_PIECES), _NO_PIECE)
    columns[rows[fits], places_in_row[fits]] = matrix.indices[fits]
    return columns
