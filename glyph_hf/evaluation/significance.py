"""Whether the difference between two models is real."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from glyph_hf.vectors.stored import StoredModel

from . import metrics
from .lists import Pair
from .scoring import Result, Scorer
from .sets import TEXT_KINDS
from .tasks import Selection, scripts_for
from .text_scoring import TextScorer


def steiger(first: float, second: float, between: float, count: int) -> tuple[float, float]:
    """Z and the two-sided p for two correlations with one variable in common.

    `between` is the correlation of the two models with each other. Steiger (1980), equation 14.
    """
    if count <= 3:
        raise metrics.TooFewItemsError(f"only {count} shared pairs, and Steiger's test needs 4")
    if first == second:
        return 0.0, 1.0
    first, second = (min(max(r, -1 + 1e-12), 1 - 1e-12) for r in (first, second))
    pooled = ((first + second) / 2) ** 2
    shared = between * (1 - 2 * pooled) - pooled * (1 - 2 * pooled - between**2) / 2
    variance = max(2 - 2 * shared / (1 - pooled) ** 2, 1e-12) / (count - 3)
    z = (math.atanh(first) - math.atanh(second)) / math.sqrt(variance)
    return z, math.erfc(abs(z) / math.sqrt(2))


def compare_cosines(first: np.ndarray, second: np.ndarray, human: np.ndarray) -> Result:
    scores = [metrics.spearman(cosines, human) for cosines in (first, second)]
    z, p = steiger(scores[1], scores[0], metrics.spearman(first, second), len(human))

    def difference(a: np.ndarray, b: np.ndarray, gold: np.ndarray) -> np.ndarray:
        return metrics.rank_correlations(b, gold) - metrics.rank_correlations(a, gold)

    interval = metrics.bootstrap(difference, first, second, human)
    return _difference(scores, interval) | {"z": z, "p": p}


def _compare_means(first: np.ndarray, second: np.ndarray) -> Result:
    interval = metrics.mean_score(second - first)["interval"]
    return _difference([float(first.mean()), float(second.mean())], interval)


def _difference(scores: list[float], interval: list[float]) -> Result:
    return {"scores": scores, "difference": scores[1] - scores[0], "interval": interval}


def _moved_most(
    pairs: Sequence[Pair], first: np.ndarray, second: np.ndarray, count: int
) -> list[Result]:
    order = np.argsort(-np.abs(second - first), kind="stable")[:count]
    return [
        {
            "words": list(pairs[i][:2]),
            "human": pairs[i].score,
            "cosines": [float(first[i]), float(second[i])],
        }
        for i in order
    ]


def compare_models(
    first: StoredModel,
    second: StoredModel,
    selection: Selection,
    oov: str = "drop",
    moved: int = 10,
) -> dict[str, Result]:
    """On the items that both cover. A difference is the second model's score less the first's."""
    scorers = Scorer(first, oov), Scorer(second, oov)

    def measure(kind: str, items: list[Any]) -> Result:
        if kind in ("sentences", "typos"):
            raise metrics.TooFewItemsError("`compare` does not take this set; use `evaluate`")
        if kind in TEXT_KINDS:
            a, b = (TextScorer(model).per_item(kind, items) for model in (first, second))
            coverage = metrics.coverage(len(a))
            if kind == "queries":
                return _compare_means(a, b) | coverage
            return compare_cosines(a, b, np.array([pair.score for pair in items])) | coverage
        a, b = (scorer.per_item(kind, items) for scorer in scorers)
        both = ~np.isnan(a + b)
        shared = [item for item, kept in zip(items, both, strict=True) if kept]
        a, b, coverage = a[both], b[both], metrics.coverage(len(shared), len(items))
        if kind == "categories":  # a character's neighbours depend on which others are in the set
            a, b = (scorer.per_item(kind, shared) for scorer in scorers)
        if kind == "pairs":
            result = compare_cosines(a, b, np.array([pair.score for pair in shared]))
            return result | coverage | {"moved": _moved_most(shared, a, b, moved)}
        return _compare_means(a, b) | coverage

    return dict(selection.run(scripts_for(first), measure))
