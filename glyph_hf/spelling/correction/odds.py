"""From the evidence for each edit to the chance that it is right."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.models.storage import read_json
from glyph_hf.support.evidence import weighted_sum

from .edits import Case, Proposal

# The log odds of an edit are a weighted sum of its evidence, in a text with the usual rate of
# errors. Each judge has weights of its own, which `scripts/fit_corrector.py` fits.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = read_json(WEIGHTS_FILE)
USUAL_RATES = {"error_rate": 0, "length": 0}  # the evidence of `error_rates.py`, for a sentence
_MOST_LOG_ODDS = 16  # so that small odds are not lost in a running sum of large ones


def log_odds(evidence: Mapping[str, Any], judge: str) -> np.ndarray:
    """At the usual rate of errors."""
    return weighted_sum({**evidence, **USUAL_RATES}, WEIGHTS[judge])


def at_rates(logs: np.ndarray, rates: Mapping[str, np.ndarray], judge: str) -> np.ndarray:
    return logs + weighted_sum(rates, {name: WEIGHTS[judge][name] for name in rates})


def weighed(cases: Iterable[Case], judge: str) -> list[Proposal]:
    return [
        Proposal(
            case.start, case.end, case.symbols, float(log_odds(case.evidence, judge)), case.spelling
        )
        for case in cases
    ]


def odds_from_logs(logs: np.ndarray) -> np.ndarray:
    return np.exp(logs.clip(max=_MOST_LOG_ODDS), dtype=float)


class Rivals:
    """Edits that overlap or touch explain the same oddity, so one at most is right."""

    def __init__(self, starts: np.ndarray, ends: np.ndarray) -> None:
        self._by_start = np.argsort(starts, kind="stable")
        self._by_end = np.argsort(ends, kind="stable")
        self._begun = np.searchsorted(starts[self._by_start], ends, "right")
        self._over = np.searchsorted(ends[self._by_end], starts, "left")

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each edit, the sum of its own value and its rivals'."""
        begun = np.append(0, values[self._by_start].cumsum())[self._begun]
        over = np.append(0, values[self._by_end].cumsum())[self._over]
        return begun - over

    def chances(self, logs: np.ndarray) -> np.ndarray:
        """A softmax over an edit's rivals and leaving the text alone, whose log odds are 0."""
        odds = odds_from_logs(logs)
        return odds / (1 + np.maximum(self.totals(odds), odds))
