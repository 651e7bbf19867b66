"""BM25 over characters and their pairs, in shards, so that an index can grow and shrink."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from glyph_hf.hanzi.text_terms import TermLists

K1, B = 0.7, 0.6


def idf(holders: np.ndarray, passages: int) -> np.ndarray:
    """Lucene's inverse document frequency."""
    return np.log1p((passages - holders + 0.5) / (holders + 0.5)).astype(np.float32)


@dataclass
class Shard:
    terms: np.ndarray  # in order
    # A row for each passage and a column for each term: BM25's score without the term's IDF,
    # which depends on the other shards.
    matrix: Any

    @classmethod
    def of(cls, passages: TermLists) -> Self:
        terms, numbers = np.unique(passages.values, return_inverse=True)
        lengths, ones = np.diff(passages.starts), np.ones(len(numbers), np.float32)
        places = numbers.astype(np.int32), passages.starts.astype(np.int32)
        matrix = sparse.csr_array((ones, *places), (len(lengths), len(terms))).tocsc()
        matrix.sum_duplicates()
        saturation = K1 * (1 - B + B * lengths / (lengths.mean() or 1))
        matrix.data = matrix.data / (matrix.data + saturation.astype(np.float32)[matrix.indices])
        matrix.indices = matrix.indices.copy()  # or it would keep the room of the duplicates
        return cls(terms, matrix)

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def keeping(self, passages: np.ndarray) -> "Shard":
        matrix = self.matrix[passages]
        used = np.diff(matrix.indptr) > 0
        return Shard(self.terms[used], matrix[:, used])

    def columns(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of the terms it has, and their columns."""
        columns = np.searchsorted(self.terms, terms)
        found = np.flatnonzero(columns < len(self.terms))
        found = found[self.terms[columns[found]] == terms[found]]
        return found, columns[found]


def document_frequencies(shards: Sequence[Shard], terms: np.ndarray) -> np.ndarray:
    """How many passages have each term."""
    terms, places = np.unique(terms, return_inverse=True)  # in order, they are found faster
    counts = np.zeros(len(terms), np.int64)
    for shard in shards:
        found, columns = shard.columns(terms)
        counts[found] += shard.matrix.indptr[columns + 1] - shard.matrix.indptr[columns]
    return counts[places]


def lexical_scores(shards: Sequence[Shard], terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Every passage's score. `weights` holds the terms' IDFs."""
    scores = []
    for shard in shards:
        found, columns = shard.columns(terms)
        scores.append(shard.matrix[:, columns] @ weights[found].astype(np.float32))
    return np.concatenate(scores)
