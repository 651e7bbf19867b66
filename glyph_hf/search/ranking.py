"""A query's score for every passage: BM25, mixed with the cosine."""

from collections.abc import Sequence

import numpy as np

from glyph_hf.models.lazy import lazy

from .alikes import Alikes
from .lexical import Shard, holder_counts, lexical_scores, rarity
from .terms import Fold, paired, units

MAX_QUERY_LENGTH = 100_000
# The cosine's share, which falls as a query has more characters to match.
_SHORT_QUERY, _LONG_QUERY = 4, 10
_SHORT_SHARE, _LONG_SHARE = 0.5, 0.08
_PAIR_WEIGHT = 0.5


class Ranker:
    def __init__(self, shards: Sequence[Shard], vectors: np.ndarray, fold: Fold) -> None:
        self._shards, self._vectors, self._fold = shards, vectors, fold

    @lazy
    def _alikes(self) -> Alikes:
        return Alikes(self._shards)

    def lexical(self, asked: np.ndarray, alikes: bool = True) -> np.ndarray:
        """BM25 as a share of the most that the query's terms could score."""
        terms = np.append(asked, paired(asked[:-1], asked[1:]))
        holders = holder_counts(self._shards, terms)
        weights = rarity(holders.clip(min=1), len(self._vectors))
        weights[len(asked) :] *= _PAIR_WEIGHT
        most = weights.sum()
        if alikes:
            others, holders, shares = self._alikes.pairs(asked)
            terms = np.append(terms, others)
            weights = np.append(
                weights, _PAIR_WEIGHT * shares * rarity(holders, len(self._vectors))
            )
        return lexical_scores(self._shards, terms, weights / most)

    def scores(self, query: str, vector: np.ndarray) -> np.ndarray:
        """From -1 to 1. `vector` is the query's, of length one."""
        asked = units([query], self._fold).values
        share = np.interp(len(asked), (_SHORT_QUERY, _LONG_QUERY), (_SHORT_SHARE, _LONG_SHARE))
        scores = self._vectors @ (np.float32(share) * vector)
        if len(asked):
            scores += np.float32(1 - share) * self.lexical(asked)
        return scores
