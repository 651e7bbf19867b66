"""The ranking's first stage: BM25 and the cosine choose the passages that are read closely."""

from typing import NamedTuple

import numpy as np

from glyph_hf.models.lazy import lazy
from glyph_hf.support.linear_algebra import best_first, highest

from .bm25 import bm25_scores, idf
from .encoders import Encoders
from .queries import PAIR_WEIGHT, Query
from .query_expansion import QueryExpander
from .scores import Scoring
from .snapshot import Snapshot

LEAST_DOCUMENTS = 50  # so many are read closely, however few hits are asked for
_MOST_PASSAGES_OF_A_DOCUMENT = 5
_ALWAYS_READ_BY_BM25 = 5  # passages, since the cosine hardly sees a number or a code

# Reading every vector of a large index is most of a query's time, so only a shortlist's are read.
LEAST_SHORTLIST = 4000  # passages
SHORTLIST_PER_DOCUMENT = 80  # passages, for each document that is to be read closely
_SHORTLISTS_IN_A_LARGE_INDEX = 10  # in a smaller index, every vector is read
_SHORTLIST_GROWTH = 8  # when a few long documents fill it


class Candidates(NamedTuple):
    rows: np.ndarray  # sorted
    bm25: np.ndarray
    cosines: np.ndarray  # on a scale where unrelated texts get 0


class CandidateFinder:
    def __init__(self, snapshot: Snapshot, encoders: Encoders, scoring: Scoring) -> None:
        self._snapshot = snapshot
        self._encoders = encoders
        self._scoring = scoring

    @lazy
    def _expander(self) -> QueryExpander:
        return QueryExpander(self._snapshot.shards)

    def find(self, query: Query, topn: int, allowed_rows: np.ndarray | None) -> Candidates:
        """The likeliest passages of at least `topn` documents."""
        document_count = max(topn, LEAST_DOCUMENTS)
        bm25 = self.bm25(query)
        unrelated = np.float32(self._encoders.unrelated_cosine)
        share = self._scoring.cosine_share(query.length)
        cosine_weight = np.float32(share / (1 - share) / (1 - unrelated))  # where BM25's is 1

        segments = self._snapshot.segments
        rows = np.arange(self._snapshot.passage_count) if allowed_rows is None else allowed_rows
        shortlist_size = max(LEAST_SHORTLIST, SHORTLIST_PER_DOCUMENT * document_count)
        if self._snapshot.passage_count > _SHORTLISTS_IN_A_LARGE_INDEX * shortlist_size:
            rough_cosines = [segment.signs.cosines(query.vector) for segment in segments]
            estimates = bm25 + cosine_weight * np.concatenate(rough_cosines)
            if allowed_rows is not None:
                estimates = estimates[allowed_rows]
            rows = self._shortlist(rows, estimates, shortlist_size, document_count)
            cosines = self._cosines(rows, query.vector)
        else:
            all_cosines = [segment.vectors @ query.vector for segment in segments]
            cosines = np.concatenate(all_cosines)[rows]

        bm25 = bm25[rows]
        if not bm25.any() and not cosines.any():
            return Candidates(rows=rows[:0], bm25=bm25[:0], cosines=cosines[:0])
        best = self._best_of_documents(rows, bm25 + cosine_weight * cosines, document_count)
        worded = np.flatnonzero(bm25 > 0)
        best = np.union1d(best, worded[best_first(bm25[worded], _ALWAYS_READ_BY_BM25)])
        rescaled_cosines = (cosines[best] - unrelated) / (1 - unrelated)
        return Candidates(rows=rows[best], bm25=bm25[best], cosines=rescaled_cosines)

    def bm25(self, query: Query) -> np.ndarray:
        """Every passage's BM25, as a share of the most that the query's own terms could score."""
        expansion = self._expander.expand(query.units)
        rarity = idf(expansion.frequencies, self._snapshot.passage_count)
        terms = np.append(query.terms, expansion.pairs)
        weights = np.append(query.weights, PAIR_WEIGHT * expansion.weights * rarity)
        return bm25_scores(self._snapshot.shards, terms, weights / query.weights.sum())

    def _shortlist(
        self, rows: np.ndarray, scores: np.ndarray, size: int, document_count: int
    ) -> np.ndarray:
        """The best `size` rows, or as many more as it takes to have enough documents."""
        while True:
            shortlist = rows[highest(scores, size)]
            if size >= len(rows):
                return shortlist
            documents = self._snapshot.document_of_row[shortlist]
            if np.count_nonzero(np.diff(documents)) >= document_count:
                return shortlist
            size *= _SHORTLIST_GROWTH

    def _cosines(self, sorted_rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
        parts = self._snapshot.by_segment(sorted_rows)
        cosines = [segment.vectors[rows] @ vector for segment, rows in parts]
        return np.concatenate([np.empty(0, vector.dtype), *cosines])

    def _best_of_documents(
        self, rows: np.ndarray, scores: np.ndarray, document_count: int
    ) -> np.ndarray:
        """The positions in `rows` of the best documents' best few passages, in order."""
        documents = self._snapshot.document_of_row[rows]
        starts = np.flatnonzero(np.diff(documents, prepend=-1))
        ends = np.append(starts[1:], len(rows))
        document_scores = np.maximum.reduceat(scores, starts)
        best_documents = np.sort(best_first(document_scores, document_count))

        positions: list[int] = []
        bounds = zip(starts[best_documents].tolist(), ends[best_documents].tolist(), strict=True)
        for start, end in bounds:
            if end - start <= _MOST_PASSAGES_OF_A_DOCUMENT:
                positions += range(start, end)
            else:
                best_passages = best_first(scores[start:end], _MOST_PASSAGES_OF_A_DOCUMENT)
                positions += sorted(start + best_passages)
        return np.array(positions)
