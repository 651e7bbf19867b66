"""BM25 over characters and their pairs, in shards, so that an index can grow and shrink.

It is the variant that Lucene uses. A passage's score is the sum, over the query's terms, of
`idf * saturated_frequency`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from glyph_hf.compiled.keys import KeyNumbering, keys_of_numbers
from glyph_hf.compiled.terms import units, weighted_columns
from glyph_hf.hanzi.text_terms import Fold, TermLists

K1 = 0.7  # the higher, the more it counts that a passage repeats a term
B = 0.6  # the higher, the more a long passage is held back
_TERMS_AT_ONCE = 1 << 17  # the hash table needs room in case all of them are new


def idf(frequencies: np.ndarray, passage_count: int) -> np.ndarray:
    """Lucene's inverse document frequency: log(1 + (N - df + 0.5) / (df + 0.5))."""
    odds = (passage_count - frequencies + 0.5) / (frequencies + 0.5)
    return np.log1p(odds).astype(np.float32)


def _saturated_frequencies(counts: sparse.csc_array, lengths: np.ndarray) -> np.ndarray:
    """For each stored count: tf / (tf + K1 * (1 - B + B * length / mean length))."""
    mean_length = lengths.mean() or 1
    length_norms = K1 * (1 - B + B * lengths / mean_length)
    return counts.data / (counts.data + length_norms.astype(np.float32)[counts.indices])


def _sorted_and_numbered(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse. Hashing first leaves a tenth as much to sort."""
    numbering = KeyNumbering()
    numbers = np.empty(len(values), np.int32)
    distinct = [values[:0]]
    for start in range(0, len(values), _TERMS_AT_ONCE):
        part = values[start : start + _TERMS_AT_ONCE]
        numbers[start : start + len(part)], new = numbering.of(keys_of_numbers(part))
        distinct.append(part[new])
    terms = np.concatenate(distinct)
    order = np.argsort(terms)
    columns = np.empty(len(terms), np.int32)
    columns[order] = np.arange(len(terms))
    return terms[order], columns[numbers]


class TermColumns(NamedTuple):
    """Those of some terms that a shard has."""

    positions: np.ndarray  # among the terms that were asked for
    columns: np.ndarray  # in the shard's matrix


@dataclass
class Shard:
    """BM25's data for the passages of one segment."""

    terms: np.ndarray  # sorted
    # The saturated frequencies, with a row for each passage and a column for each term. The IDF is
    # left out, since it depends on the other shards.
    matrix: sparse.csc_array

    @classmethod
    def of(cls, passages: TermLists) -> Self:
        terms, columns = _sorted_and_numbered(passages.values)
        lengths = np.diff(passages.starts)
        ones = np.ones(len(columns), np.float32)
        matrix = sparse.csr_array(
            (ones, columns, passages.starts.astype(np.int32)),
            shape=(len(lengths), len(terms)),
        ).tocsc()
        matrix.sum_duplicates()
        matrix.data = _saturated_frequencies(matrix, lengths)
        matrix.indices = matrix.indices.copy()  # or it would keep the room of the duplicates
        return cls(terms, matrix)

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def keeping(self, is_kept: np.ndarray) -> "Shard":
        """The shard of some of its passages."""
        matrix = self.matrix[is_kept]
        is_used = np.diff(matrix.indptr) > 0
        return Shard(self.terms[is_used], matrix[:, is_used])

    def find(self, terms: np.ndarray) -> TermColumns:
        columns = np.searchsorted(self.terms, terms)
        in_range = np.flatnonzero(columns < len(self.terms))
        positions = in_range[self.terms[columns[in_range]] == terms[in_range]]
        return TermColumns(positions, columns[positions])


def document_frequencies(shards: Sequence[Shard], terms: np.ndarray) -> np.ndarray:
    """How many passages have each term."""
    order = np.argsort(terms)  # sorted terms are found faster
    sorted_terms = terms[order]
    frequencies = np.zeros(len(terms), np.int64)
    for shard in shards:
        positions, columns = shard.find(sorted_terms)
        column_starts = shard.matrix.indptr
        frequencies[order[positions]] += column_starts[columns + 1] - column_starts[columns]
    return frequencies


def has_units(shards: Sequence[Shard], text: str, fold: Fold) -> bool:
    """Whether each of a text's characters, Latin words and numbers is in some passage."""
    return bool(document_frequencies(shards, units([text], fold).values).all())


def bm25_scores(shards: Sequence[Shard], terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Every passage's score. The terms' `weights` must include their IDFs."""
    scores = []
    for shard in shards:
        positions, columns = shard.find(terms)
        scores.append(weighted_columns(shard.matrix, columns, weights[positions]))
    return np.concatenate(scores)
