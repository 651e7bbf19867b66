"""A model's score over several seeds, and whether it differs from another model's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from glyph_hf.evaluation import metrics
from glyph_hf.evaluation.scoring import ratings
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
        human = ratings(items)
        return Measured([metrics.spearman(run[used], human[used]) for run in runs], means, human)
    if not used.any():
        raise metrics.TooFewItemsError("no usable item")
    return Measured([float(run[used].mean()) for run in runs], means)


def p_value(first: Measured, second: Measured) -> float | None:
    """Two-sided, on the items that both cover: Steiger's test for rho, else a paired t-test."""
    in_both = ~np.isnan(first.items + second.items)
    if np.count_nonzero(in_both) < metrics.FEWEST_ITEMS:
        return None
    if first.human is None:
        return _paired_t_test(first.items[in_both], second.items[in_both])
    return _steiger_test(first.items[in_both], second.items[in_both], first.human[in_both])


def _paired_t_test(first: np.ndarray, second: np.ndarray) -> float:
    if np.ptp(first - second) == 0:  # with no variance, the test is not defined
        return 1.0 if first[0] == second[0] else 0.0
    return float(stats.ttest_rel(first, second).pvalue)


def _steiger_test(first: np.ndarray, second: np.ndarray, human: np.ndarray) -> float | None:
    try:
        return steiger(
            metrics.spearman(first, human),
            metrics.spearman(second, human),
            between=metrics.spearman(first, second),
            count=len(human),
        ).p
    except metrics.TooFewItemsError:
        return None
