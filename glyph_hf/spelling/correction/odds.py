"""From the evidence for each edit to the chance that it is right."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.models.storage import read_json
from glyph_hf.support.evidence import weighted_sum

from .edits import Proposal

# The log odds of an edit are a weighted sum of its evidence. There are weights for n-grams alone,
# with the network, and with a masked language model; for a user's terms; and for conversion slips.
# `scripts/fit_corrector.py` fits them.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = read_json(WEIGHTS_FILE)
MOST_LOG_ODDS = 40
_USUAL_ERRORS = 0.02  # for each symbol, in the text that the weights were fitted on


def log_odds(evidence: Mapping[str, Any], judge: str) -> np.ndarray:
    return weighted_sum(evidence, WEIGHTS[judge])


def weighed(found: Iterable[tuple[Proposal, Mapping[str, float]]], judge: str) -> list[Proposal]:
    return [edit._replace(log_odds=float(log_odds(evidence, judge))) for edit, evidence in found]


def rivals(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Edits that overlap or touch are explanations of the same oddity, so one at most is right."""
    return (starts[:, None] <= ends) & (starts <= ends[:, None])


def carelessness(odds: np.ndarray, rivalry: np.ndarray, length: int) -> np.ndarray:
    """For each edit, how many times the usual rate of errors the rest of its text seems to have.

    It is the mean of a Gamma posterior whose prior is worth one error. A long paragraph with
    nothing else wrong is thus given the benefit of the doubt. `length` is in symbols.
    """
    rates = np.ones(len(odds))
    for _ in range(2):
        rates = (1 + ~rivalry @ _chances(odds * rates, rivalry)) / (1 + _USUAL_ERRORS * length)
    return rates


def _chances(odds: np.ndarray, rivalry: np.ndarray) -> np.ndarray:
    return odds / (1 + rivalry @ odds)


def confidences(logs: np.ndarray, rivalry: np.ndarray, length: int) -> np.ndarray:
    odds = np.exp(logs.clip(max=MOST_LOG_ODDS))
    return _chances(odds * carelessness(odds, rivalry, length), rivalry)
