"""From the evidence for each entry to the entries' order, and to the chance that each is right.

The weights `WHICH` say which entry is meant, if any is. `WHETHER` says whether that one is meant
at all, since a name that the list lacks is often nearer to one entry than to any other.
`scripts/fit_name_matcher.py` fits both.
"""

import math
from pathlib import Path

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


def weighed(evidence: list[Evidence], weights: Weights) -> np.ndarray:
    """The log odds of each entry."""
    return np.array([weighted_sum(of_entry, weights) for of_entry in evidence])


def with_rivals(evidence: list[Evidence], log_odds: np.ndarray, names: list[str]) -> list[Evidence]:
    """The evidence for each entry, with how it stands against the others.

    `names` are the folded entries, so that two spellings of one name are no rivals.
    """
    strongest = best_first(log_odds, _MOST_RIVALS).tolist()
    completed = []
    for of_entry, entry_odds, name in zip(evidence, log_odds.tolist(), names, strict=True):
        rivals = [rival for rival in strongest if names[rival] != name]
        lead = entry_odds - float(np.logaddexp.reduce(log_odds[rivals]))
        # An agency's departments start with its whole name, and do not put it in doubt.
        unrelated = [rival for rival in rivals if not names[rival].startswith(name)]
        with_whole_query = sum(evidence[rival]["whole_query"] for rival in unrelated)
        standing = {"lead": min(lead, _MOST_LEAD), "whole_rivals": math.log1p(with_whole_query)}
        completed.append(of_entry | standing)
    return completed


def chances(evidence: list[Evidence]) -> np.ndarray:
    """The chance that each entry is meant, from the evidence that `with_rivals` gives.

    An entry that does no better than its rivals never gets more than a half.
    """
    leads = [of_entry["lead"] for of_entry in evidence]
    return _sigmoid(np.minimum(weighed(evidence, WHETHER), leads))


def _sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))
