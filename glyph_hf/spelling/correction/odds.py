"""From the evidence for each edit to the chance that it is right."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.models.storage import read_json
from glyph_hf.support.evidence import weighted_sum

from .edits import Case, Proposal

# The log odds of an edit are a weighted sum of its evidence. Each judge has weights of its own:
# the n-grams alone, with the network, and with a masked language model; a user's terms; idioms;
# and conversion slips. `scripts/fit_corrector.py` fits them.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = read_json(WEIGHTS_FILE)
_MOST_LOG_ODDS = 40  # so that odds cannot overflow
_USUAL_ERROR_RATE = 0.02  # for each symbol, in the text that the weights were fitted on
_ROUNDS = 2  # the rate of errors depends on the edits' chances, and they on it


def log_odds(evidence: Mapping[str, Any], judge: str) -> np.ndarray:
    return weighted_sum(evidence, WEIGHTS[judge])


def weighed(cases: Iterable[Case], judge: str) -> list[Proposal]:
    return [
        Proposal(case.start, case.symbols, float(log_odds(case.evidence, judge)), case.spelling)
        for case in cases
    ]


def odds_from_logs(logs: np.ndarray) -> np.ndarray:
    return np.exp(logs.clip(max=_MOST_LOG_ODDS))


def rivals(edits: Sequence[Case | Proposal]) -> np.ndarray:
    """For each two edits, whether they overlap or touch. An edit is its own rival.

    Rivals are explanations of the same oddity, so one at most is right.
    """
    starts = np.array([edit.start for edit in edits])
    ends = np.array([edit.start + len(edit.symbols) for edit in edits])
    return (starts[:, None] <= ends) & (starts <= ends[:, None])


def carelessness(odds: np.ndarray, rivalry: np.ndarray, length: int) -> np.ndarray:
    """For each edit, how many times the usual rate of errors the rest of its text seems to have.

    It is the mean of a Gamma posterior whose prior is worth one error. A long paragraph with
    nothing else wrong is thus given the benefit of the doubt. `length` is in symbols.
    """
    usual_errors = _USUAL_ERROR_RATE * length
    rates = np.ones(len(odds))
    for _ in range(_ROUNDS):
        errors_elsewhere = ~rivalry @ _chances(odds * rates, rivalry)
        rates = (1 + errors_elsewhere) / (1 + usual_errors)
    return rates


def confidences(logs: np.ndarray, rivalry: np.ndarray, length: int) -> np.ndarray:
    """The chance that each of a piece's edits is right, from their log odds."""
    odds = odds_from_logs(logs)
    return _chances(odds * carelessness(odds, rivalry, length), rivalry)


def _chances(odds: np.ndarray, rivalry: np.ndarray) -> np.ndarray:
    """A softmax over an edit's rivals and leaving the text alone, whose odds are 1."""
    return odds / (1 + rivalry @ odds)
