"""A weighted sum of named evidence: the log odds of a logistic regression."""

from collections.abc import Mapping
from typing import Any

Weights = Mapping[str, float]  # by the name of the evidence


def weighted_sum(evidence: Mapping[str, Any], weights: Weights) -> Any:
    """Each piece of evidence is a number, or an array with one for each candidate."""
    return sum(weight * evidence[name] for name, weight in weights.items())
