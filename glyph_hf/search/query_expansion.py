"""Query expansion for misheard or misread queries.

For each pair of adjacent characters in a query, the pairs that look or sound like it are searched
for too. Each counts by the chance that it is what the writer meant.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.confusions import ERROR_MODELS, Alphabet
from glyph_hf.hanzi.text_terms import FIRST_WORD, paired
from glyph_hf.support.linear_algebra import best_first

from .bm25 import Shard, document_frequencies
from .proximity import neighbour_pairs

_MOST_PAIRS = 12  # only the query's rarest pairs are expanded, since errors make pairs rare
_MOST_CONFUSABLES = 16  # for each character
_COMMONNESS_WEIGHT = 0.5  # in choosing those, against the cost of the confusion
_CHANCE_SCALE = 3.0  # a confusion's chance is this times exp(-cost)
_HIGHEST_CHANCE = 0.5  # of a confusion, where the character as written has 1
_UNSEEN_FREQUENCY = 0.002  # given to a written pair that no passage has
_LEAST_SHARE = 0.02  # a less likely pair is not searched for
_STRENGTH = 2.5  # above 1, to make up for the wrong character, which matched nothing by itself


class Expansion(NamedTuple):
    """Other pairs to search for."""

    pairs: np.ndarray
    frequencies: np.ndarray  # how many passages have each
    weights: np.ndarray  # what each counts for, where a written pair counts for 1


class _Alternatives(NamedTuple):
    """The terms that a writer may have meant, each with its chance."""

    terms: np.ndarray
    chances: np.ndarray


class QueryExpander:
    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards = shards
        # Among a shard's sorted terms, the single characters come first.
        characters = [shard.terms[: np.searchsorted(shard.terms, FIRST_WORD)] for shard in shards]
        self._code_points = np.unique(np.concatenate(characters))
        self._alphabet = Alphabet("".join(map(chr, self._code_points)))
        self._commonness = np.log(document_frequencies(shards, self._code_points))
        self._alternatives_by_unit: dict[int, _Alternatives] = {}

    def expand(self, query_units: np.ndarray) -> Expansion:
        written_frequencies = document_frequencies(self._shards, neighbour_pairs(query_units))
        rarest_places = np.argsort(written_frequencies, kind="stable")[:_MOST_PAIRS]
        firsts = self._alternatives_of_each(query_units[rarest_places])
        seconds = self._alternatives_of_each(query_units[rarest_places + 1])
        # For each written pair, a row for each first character and a column for each second.
        pairs = paired(firsts.terms[:, :, None], seconds.terms[:, None, :])
        chances = firsts.chances[:, :, None] * seconds.chances[:, None, :]
        is_tried = chances > 0
        both_may_be_wrong = written_frequencies[rarest_places] == 0
        is_tried[~both_may_be_wrong, 1:, 1:] = False
        is_tried[:, 0, 0] = False  # the pair as it is written

        terms = pairs[is_tried]
        frequencies = document_frequencies(self._shards, terms)
        shares = _posterior_shares(
            odds=chances[is_tried] * frequencies,
            places=rarest_places[is_tried.nonzero()[0]],
            written_frequencies=written_frequencies,
        )
        is_likely = shares > _LEAST_SHARE
        return Expansion(terms[is_likely], frequencies[is_likely], _STRENGTH * shares[is_likely])

    def _alternatives_of_each(self, some_units: np.ndarray) -> _Alternatives:
        """A row for each unit, filled up with chances of zero."""
        shape = (len(some_units), 1 + _MOST_CONFUSABLES)
        table = _Alternatives(np.zeros(shape, np.int64), np.zeros(shape))
        for row, unit in enumerate(some_units.tolist()):
            terms, chances = self._alternatives(unit)
            table.terms[row, : len(terms)] = terms
            table.chances[row, : len(terms)] = chances
        return table

    def _alternatives(self, unit: int) -> _Alternatives:
        """The unit itself, and then the index's characters that it may be a slip for."""
        if unit >= FIRST_WORD:
            return _Alternatives(np.array([unit]), np.ones(1))
        if unit not in self._alternatives_by_unit:
            costs = self._alphabet.costs(chr(unit), ERROR_MODELS["any"])[0]
            best = best_first(_COMMONNESS_WEIGHT * self._commonness - costs, _MOST_CONFUSABLES)
            others = best[self._code_points[best] != unit]
            chances = np.minimum(_CHANCE_SCALE * np.exp(-costs[others]), _HIGHEST_CHANCE)
            self._alternatives_by_unit[unit] = _Alternatives(
                terms=np.append(unit, self._code_points[others]), chances=np.append(1, chances)
            )
        return self._alternatives_by_unit[unit]


def _posterior_shares(
    odds: np.ndarray, places: np.ndarray, written_frequencies: np.ndarray
) -> np.ndarray:
    """Bayes's rule: each pair's odds, over those of all that may be meant at its place.

    So the more passages have the pair as it is written, the less the others count.
    """
    odds_of_others = np.bincount(places, weights=odds, minlength=len(written_frequencies))
    all_odds = written_frequencies + _UNSEEN_FREQUENCY + odds_of_others
    return odds / all_odds[places]
