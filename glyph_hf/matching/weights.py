"""From the evidence for each entry to the entries' order, and to the chance that each is right.

The weights `WHICH` say which entry is meant, if any is. `WHETHER` says whether that one is meant
at all, since a name that the list lacks is often nearer to one entry than to any other.
`scripts/fit_name_matcher.py` fits both.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyph_hf.models.storage import read_json
from glyph_hf.support.evidence import Weights, weighted_sum
from glyph_hf.support.linear_algebra import best_first

from .evidence import Evidence

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_WEIGHTS = read_json(WEIGHTS_FILE)
WHICH: Weights = _WEIGHTS["which"]
WHETHER: Weights = _WEIGHTS["whether"]

_MOST_LEAD = 5.0  # in log odds; an entry without rivals would have an infinite one
_MOST_RIVALS = 16
_LEAST_ODDS = 1e-30
_HIGHEST_ESTIMATE = 0.98
_CONFLICT_FACTOR = 0.1

FEWEST_IN_A_COLUMN = 30  # different names, for them to show how many are on the list
_FITTED_SHARE = 0.4  # of the names that the weights were fitted on
_PRIOR_NAMES = 10  # that share counts as so many
_MOST_SHIFT = 1.5  # where most names are listed, the few others are still near ones
_ROUNDS = 20


def weighed(evidence: list[Evidence], weights: Weights) -> np.ndarray:
    """The log odds of each entry."""
    return np.array([weighted_sum(of_entry, weights) for of_entry in evidence])


def with_rivals(evidence: list[Evidence], log_odds: np.ndarray, names: list[str]) -> list[Evidence]:
    """The evidence for each entry, with how it stands against the others.

    `names` are the folded entries, so that two spellings or aliases of one name are no rivals.
    """
    strongest = best_first(log_odds, _MOST_RIVALS).tolist()
    odds = np.exp(log_odds - log_odds.max()).clip(min=_LEAST_ODDS).tolist()
    completed = []
    for of_entry, entry_odds, name in zip(evidence, odds, names, strict=True):
        rivals = [rival for rival in strongest if names[rival] != name]
        lead = math.log(entry_odds / (sum(odds[rival] for rival in rivals) + _LEAST_ODDS))
        # An agency's departments start with its whole name, and do not put it in doubt.
        unrelated = [rival for rival in rivals if not names[rival].startswith(name)]
        with_whole_query = sum(evidence[rival]["whole_query"] for rival in unrelated)
        # 江北區 is in two cities, and the shorter name is no likelier.
        if _fits_whole(of_entry) and any(_fits_whole(evidence[rival]) for rival in rivals):
            lead = min(lead, 0)
        standing = {"lead": min(lead, _MOST_LEAD), "whole_rivals": math.log1p(with_whole_query)}
        completed.append(of_entry | standing)
    return completed


def _fits_whole(evidence: Evidence) -> bool:
    return bool(evidence["whole_query"] and evidence["same_essentials"])


class Score(NamedTuple):
    """The chance that an entry is meant, which depends on how many names are on the list at all."""

    log_odds: float
    highest: float  # an entry that does no better than its rivals never gets more than a half

    @classmethod
    def of(cls, evidence: Evidence) -> "Score":
        """From the evidence that `with_rivals` gives."""
        highest = _HIGHEST_ESTIMATE * _sigmoid(evidence["lead"])
        if evidence["conflict"]:
            highest *= _CONFLICT_FACTOR
        return cls(weighted_sum(evidence, WHETHER), highest)

    @classmethod
    def fixed(cls, score: float) -> "Score":
        return cls(math.inf, score)

    def chance(self, shift: float = 0.0) -> float:
        """`shift` is what `shift_for` gives."""
        return min(_sigmoid(self.log_odds + shift), self.highest)


def shift_for(best_scores: Sequence[Score]) -> float:
    """What a column of names adds to each one's log odds, from the best score of each.

    The share that is on the list is found by expectation-maximisation (Saerens et al. 2002).
    """
    if len(best_scores) < FEWEST_IN_A_COLUMN:
        return 0.0
    log_odds, highest = np.array(best_scores).T
    # A name that fits two entries is on the list all the same.
    may_be_listed = highest > _CONFLICT_FACTOR
    shift = 0.0
    for _ in range(_ROUNDS):
        listed = np.exp(-np.logaddexp(0, -log_odds - shift))[may_be_listed].sum()
        share = (listed + _PRIOR_NAMES * _FITTED_SHARE) / (len(best_scores) + _PRIOR_NAMES)
        shift = min(_logit(share) - _logit(_FITTED_SHARE), _MOST_SHIFT)
    return shift


def _sigmoid(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))
