"""A model's score over several seeds, and whether it differs from another model's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from glyph_hf.evaluation import metrics
from glyph_hf.evaluation.significance import steiger


class Measured(NamedTuple):
    """One model on one set."""

    scores: list[float]  # a seed each
    items: np.ndarray  # what each item got, as a mean over the seeds; NaN where it is left out
    human: np.ndarray | None = None  # the items' ratings, if the score is a correlation


def over_seeds(runs: Sequence[np.ndarray], items: Sequence[Any], kind: str) -> Measured:
    """`runs` has what each item got, for each seed."""
    means = np.mean(runs, axis=0)
    used = ~np.isnan(means)
    if kind == "pairs":
        human = np.array([pair.score for pair in items])
        return Measured([metrics.spearman(run[used], human[used]) for run in runs], means, human)
    if not used.any():
        raise metrics.TooFewItemsError("no usable item")
    return Measured([float(run[used].mean()) for run in runs], means)


def p_value(first: Measured, second: Measured) -> float | None:
    """Two-sided, on the items that both cover: Steiger's test for rho, else a paired t-test."""
    both = ~np.isnan(first.items + second.items)
    a, b = first.items[both], second.items[both]
    try:
        if first.human is not None:
            own = (metrics.spearman(cosines, first.human[both]) for cosines in (a, b))
            return steiger(next(own), next(own), metrics.spearman(a, b), len(a))[1]
    except metrics.TooFewItemsError:
        return None
    if len(a) < metrics.FEWEST_ITEMS:
        return None
    return float(stats.ttest_rel(a, b).pvalue) if np.ptp(a - b) else float(a[0] == b[0])
