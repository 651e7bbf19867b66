"""A query's score for every passage: BM25, mixed with the cosine."""

from collections.abc import Sequence

import numpy as np

from glyph_hf.models.lazy import lazy
from glyph_hf.support.linear_algebra import best_first, highest, row_blocks

from .bm25 import Shard, document_frequencies, idf, lexical_scores
from .query_expansion import QueryExpansion
from .terms import Fold, paired, units

MAX_QUERY_LENGTH = 100_000
# The cosine's share of the score. It falls as the query gets longer and BM25 has more to go on.
_SHORT_QUERY, _LONG_QUERY = 4, 10
_SHORT_SHARE, _LONG_SHARE = 0.5, 0.08
_PAIR_WEIGHT = 0.5
# Reading every vector of a large index is most of a query's time, so only a shortlist's are read.
_SHORTLIST, _SHORTLIST_PER_HIT = 10_000, 100
_ALL_SCORED_UP_TO = 10  # shortlists


class PassageRanker:
    def __init__(
        self, shards: Sequence[Shard], vectors: np.ndarray, signs: "SignBits", fold: Fold
    ) -> None:
        self._shards, self._vectors, self._signs, self._fold = shards, vectors, signs, fold

    @lazy
    def _expansion(self) -> QueryExpansion:
        return QueryExpansion(self._shards)

    def lexical(self, asked: np.ndarray, expand: bool = True) -> np.ndarray:
        """BM25 as a share of the most that the query's terms could score."""
        terms = np.append(asked, paired(asked[:-1], asked[1:]))
        holders = document_frequencies(self._shards, terms)
        weights = idf(holders.clip(min=1), len(self._vectors))
        weights[len(asked) :] *= _PAIR_WEIGHT
        most = weights.sum()
        if expand:
            others, holders, shares = self._expansion.pairs(asked)
            terms = np.append(terms, others)
            weights = np.append(weights, _PAIR_WEIGHT * shares * idf(holders, len(self._vectors)))
        return lexical_scores(self._shards, terms, weights / most)

    def best(self, query: str, vector: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The best passages and their scores, from -1 to 1. `vector` is the query's unit vector."""
        asked = units([query], self._fold).values
        if not (len(asked) or vector.any()):
            return np.zeros(0, int), np.zeros(0)
        lengths, shares = (_SHORT_QUERY, _LONG_QUERY), (_SHORT_SHARE, _LONG_SHARE)
        share, size = np.float32(np.interp(len(asked), lengths, shares)), len(self._vectors)
        lexical = (1 - share) * self.lexical(asked) if len(asked) else np.zeros(size, np.float32)
        shortlisted = max(_SHORTLIST, _SHORTLIST_PER_HIT * count)
        if size > _ALL_SCORED_UP_TO * shortlisted:
            estimates = self._signs.cosines(self._vectors, vector)
            rows = highest(lexical + share * estimates, shortlisted)
            scores = lexical[rows] + share * (self._vectors[rows] @ vector)
        else:
            rows, scores = np.arange(size), lexical + share * (self._vectors @ vector)
        if not scores.any():
            return np.zeros(0, int), np.zeros(0)
        best = best_first(scores, count)
        return rows[best], scores[best].clip(max=1)  # look-alikes can add to a full match


class SignBits:
    """The vectors' signs, a bit each. They estimate cosines from a 32nd of the memory."""

    def __init__(self) -> None:
        self._columns = np.zeros((0, 0), np.uint64)

    def cosines(self, vectors: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """Between calls, `vectors` may gain rows at its end. Only those are then packed."""
        columns = self._columns
        if len(new := vectors[columns.shape[1] :]):
            blocks = [_packed_signs(new[rows]).T for rows in row_blocks(len(new))]
            columns = np.hstack([columns, *blocks] if columns.size else blocks)
            columns = self._columns = np.ascontiguousarray(columns)
        distances = np.zeros(len(vectors), np.uint16)
        for column, own in zip(columns, _packed_signs(vector[None])[0], strict=True):
            distances += np.bitwise_count(column ^ own)
        by_distance = np.cos(np.linspace(0, np.pi, len(vector) + 1, dtype=np.float32))
        return by_distance.take(distances) * vector.any()


def _packed_signs(vectors: np.ndarray) -> np.ndarray:
    signs = np.pad(vectors > 0, [(0, 0), (0, -vectors.shape[1] % 64)])
    return np.packbits(signs, axis=1).view(np.uint64)
