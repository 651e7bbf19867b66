"""From the evidence for each entry to their order, and to the chance that each is right.

The first weights say which entry is meant, if any is. The second say whether it is: a name that is
absent is often nearer to one entry than to any other. `scripts/fit_name_matcher.py` fits both.
"""

import math
from pathlib import Path

import numpy as np

from glyph_hf.models.storage import read_json
from glyph_hf.support.evidence import weighted_sum
from glyph_hf.support.linear_algebra import best_first

from .evidence import Evidence

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = read_json(WEIGHTS_FILE)
_MOST_LEAD, _MOST_RIVALS = 5.0, 16


def weighed(evidence: list[Evidence], judge: str) -> np.ndarray:
    return np.array([weighted_sum(own, WEIGHTS[judge]) for own in evidence])


def with_rivals(evidence: list[Evidence], logs: np.ndarray, names: list[str]) -> list[Evidence]:
    """Adds how each entry stands against the others. Two spellings of one name are no rivals."""
    best, found = best_first(logs, _MOST_RIVALS).tolist(), []
    for own, log, name in zip(evidence, logs.tolist(), names, strict=True):
        rivals = [at for at in best if names[at] != name]
        lead = min(log - float(np.logaddexp.reduce(logs[rivals])), _MOST_LEAD)
        # An agency's departments have its whole name, and do not put it in doubt.
        whole = sum(evidence[at]["whole_query"] for at in rivals if not names[at].startswith(name))
        found.append(own | {"lead": lead, "whole_rivals": math.log1p(whole)})
    return found


def chances(evidence: list[Evidence]) -> np.ndarray:
    """An entry that does no better than its rivals never gets more than a half."""
    logs = np.minimum(weighed(evidence, "whether"), [own["lead"] for own in evidence])
    return np.exp(-np.logaddexp(0, -logs))
