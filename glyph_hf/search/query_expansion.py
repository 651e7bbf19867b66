"""Query expansion for misheard or misread queries.

For each pair of adjacent characters in a query, the pairs that look or sound like it are searched
for too. Each counts by the chance that it is what the writer meant.
"""

from collections.abc import Sequence

import numpy as np

from glyph_hf.hanzi.confusions import ERROR_MODELS, Alphabet
from glyph_hf.hanzi.text_terms import FIRST_WORD, paired
from glyph_hf.support.linear_algebra import best_first

from .bm25 import Shard, document_frequencies

_CONFUSABLES = 16  # for each character
_MOST_PAIRS = 12  # only the query's rarest pairs are expanded, since errors make pairs rare
_UNSEEN = 0.002  # the count given to a pair that no passage has
_LIKELIHOOD = 3.0  # scales a confusion's cost into a chance
_LEAST_WEIGHT = 0.02
_STRENGTH = 2.5  # above 1, to make up for the wrong character, which matched nothing by itself


class QueryExpansion:
    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards = shards
        singles = [shard.terms[: np.searchsorted(shard.terms, FIRST_WORD)] for shard in shards]
        self._points = np.unique(np.concatenate(singles))
        self._alphabet = Alphabet("".join(map(chr, self._points)))
        self._commonness = np.log(document_frequencies(shards, self._points))
        self._known: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def _of(self, unit: int) -> tuple[np.ndarray, np.ndarray]:
        """The unit and the index's characters that it may stand for, with their chances."""
        if unit >= FIRST_WORD:
            return np.array([unit]), np.ones(1)
        if unit not in self._known:
            costs = self._alphabet.costs(chr(unit), ERROR_MODELS["any"])[0]
            best = best_first(0.5 * self._commonness - costs, _CONFUSABLES)
            best = best[self._points[best] != unit]
            chances = np.minimum(_LIKELIHOOD * np.exp(-costs[best]), 0.5)
            self._known[unit] = np.append(unit, self._points[best]), np.append(1, chances)
        return self._known[unit]

    def pairs(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Other pairs to look for, how many passages have each, and the share that it counts."""
        written = document_frequencies(self._shards, paired(units[:-1], units[1:]))
        terms, chances, places = list[int](), list[float](), list[int]()
        for place in np.argsort(written, kind="stable")[:_MOST_PAIRS].tolist():
            (first, p), (second, q) = self._of(int(units[place])), self._of(int(units[place + 1]))
            # Both characters may be wrong only if no passage has the pair as it is written.
            kept = np.full((len(p), len(q)), written[place] == 0)
            kept[0], kept[:, 0], kept[0, 0] = True, True, False
            terms += paired(first[:, None], second)[kept].tolist()
            chances += np.outer(p, q)[kept].tolist()
            places += [place] * (len(terms) - len(places))
        found, at = np.array(terms, np.int64), np.array(places, int)
        holders = document_frequencies(self._shards, found)
        # Bayes's rule: the more passages have the pair as written, the less the others count.
        odds = np.array(chances) * holders
        shares = odds / (written + _UNSEEN + np.bincount(at, odds, len(written)))[at]
        kept = shares > _LEAST_WEIGHT
        return found[kept], holders[kept], _STRENGTH * shares[kept]
