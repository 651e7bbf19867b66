"""Whether the difference between two models is real."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.vectors.stored import StoredModel

from . import metrics
from .lists import Pair
from .scoring import Result, Scorer, ratings
from .sets import TEXT_KINDS
from .tasks import Selection, scripts_for
from .text_scoring import TextScorer

_EPSILON = 1e-12  # keeps a correlation from 1, and a variance from 0


class Significance(NamedTuple):
    z: float
    p: float  # two-sided


def steiger(first: float, second: float, between: float, count: int) -> Significance:
    """Tests two correlations that have one variable in common. Steiger (1980), equation 14.

    `between` is the correlation of the two models with each other.
    """
    if count <= 3:
        raise metrics.TooFewItemsError(f"only {count} shared pairs, and Steiger's test needs 4")
    if first == second:
        return Significance(z=0.0, p=1.0)
    first = _short_of_one(first)
    second = _short_of_one(second)
    mean_squared = ((first + second) / 2) ** 2
    remainder = 1 - 2 * mean_squared
    covariance = between * remainder - mean_squared * (remainder - between**2) / 2
    variance = max(2 - 2 * covariance / (1 - mean_squared) ** 2, _EPSILON) / (count - 3)
    z = (math.atanh(first) - math.atanh(second)) / math.sqrt(variance)
    return Significance(z=z, p=math.erfc(abs(z) / math.sqrt(2)))


def _short_of_one(correlation: float) -> float:
    """Fisher's transformation of a perfect correlation is infinite."""
    return min(max(correlation, -1 + _EPSILON), 1 - _EPSILON)


def compare_cosines(first: np.ndarray, second: np.ndarray, human: np.ndarray) -> Result:
    first_rho = metrics.spearman(first, human)
    second_rho = metrics.spearman(second, human)
    test = steiger(second_rho, first_rho, between=metrics.spearman(first, second), count=len(human))
    interval = metrics.bootstrap(_gain_in_rho, first, second, human)
    return _difference(first_rho, second_rho, interval) | {"z": test.z, "p": test.p}


def _gain_in_rho(first: np.ndarray, second: np.ndarray, human: np.ndarray) -> np.ndarray:
    return metrics.rank_correlations(second, human) - metrics.rank_correlations(first, human)


def _compare_means(first: np.ndarray, second: np.ndarray) -> Result:
    interval = metrics.mean_score(second - first)["interval"]
    return _difference(float(first.mean()), float(second.mean()), interval)


def _difference(first: float, second: float, interval: list[float]) -> Result:
    return {"scores": [first, second], "difference": second - first, "interval": interval}


def compare_models(
    first: StoredModel,
    second: StoredModel,
    selection: Selection,
    oov: str = "drop",
    moved: int = 10,
) -> dict[str, Result]:
    """On the items that both cover. A difference is the second model's score less the first's.

    `moved` is how many to list of the pairs whose cosine changed most.
    """
    first_scorer = Scorer(first, oov)
    second_scorer = Scorer(second, oov)

    def measure(kind: str, items: list[Any]) -> Result:
        if kind in ("sentences", "typos"):
            raise metrics.TooFewItemsError("`compare` does not take this set; use `evaluate`")
        if kind in TEXT_KINDS:
            return _compare_on_texts(first, second, kind, items)
        return _compare_on_words(first_scorer, second_scorer, kind, items, moved)

    return selection.run(scripts_for(first), measure)


def _compare_on_texts(
    first: StoredModel, second: StoredModel, kind: str, items: list[Any]
) -> Result:
    first_values = TextScorer(first).per_item(kind, items)
    second_values = TextScorer(second).per_item(kind, items)
    coverage = metrics.coverage(len(first_values))
    if kind == "queries":
        return _compare_means(first_values, second_values) | coverage
    return compare_cosines(first_values, second_values, ratings(items)) | coverage


def _compare_on_words(
    first: Scorer, second: Scorer, kind: str, items: list[Any], moved: int
) -> Result:
    first_values = first.per_item(kind, items)
    second_values = second.per_item(kind, items)
    in_both = ~np.isnan(first_values + second_values)
    shared = list(compress(items, in_both))
    coverage = metrics.coverage(len(shared), len(items))
    if kind == "categories":  # a character's neighbours depend on which others are in the set
        return (
            _compare_means(first.per_item(kind, shared), second.per_item(kind, shared)) | coverage
        )

    first_values = first_values[in_both]
    second_values = second_values[in_both]
    if kind != "pairs":
        return _compare_means(first_values, second_values) | coverage
    result = compare_cosines(first_values, second_values, ratings(shared)) | coverage
    result["moved"] = _moved_most(shared, first_values, second_values, moved)
    return result


def _moved_most(
    pairs: Sequence[Pair], first: np.ndarray, second: np.ndarray, count: int
) -> list[Result]:
    order = np.argsort(-np.abs(second - first), kind="stable")[:count]
    return [
        {
            "words": [pairs[i].word1, pairs[i].word2],
            "human": pairs[i].score,
            "cosines": [float(first[i]), float(second[i])],
        }
        for i in order
    ]
