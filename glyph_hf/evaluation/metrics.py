"""The scores, as functions of plain values. The commands and the `evaluate` modules share them."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.linear_algebra import unit

FEWEST_ITEMS = 3
_TIE = 1e-6  # rounding error in a float32 cosine
NEIGHBOURS = 10
_RESAMPLES = 1000
_CELLS_AT_ONCE = 1 << 24


class TooFewItemsError(GlyphError):
    """A set that the model covers too little of to be scored."""


def rank_correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Spearman's rho along the last axis; zero where either side is constant."""
    from scipy.stats import rankdata

    a, b = (unit(rankdata(x, axis=-1) - (x.shape[-1] + 1) / 2) for x in (first, second))
    return (a * b).sum(-1)


def spearman(predicted: Sequence[float] | np.ndarray, human: Sequence[float] | np.ndarray) -> float:
    predicted, human = np.asarray(predicted, np.float64), np.asarray(human, np.float64)
    if len(human) < FEWEST_ITEMS:
        raise TooFewItemsError(
            f"only {len(human)} usable pairs, and a correlation needs {FEWEST_ITEMS}"
        )
    for name, values in (("model's similarities", predicted), ("list's scores", human)):
        if not np.isfinite(values).all():
            raise GlyphError(f"the {name} are not all finite")
        if np.ptp(values) == 0:
            raise TooFewItemsError(f"the {name} are constant, so they have no correlation")
    return float(rank_correlations(predicted, human))


def bootstrap(statistic: Callable[..., np.ndarray], *columns: np.ndarray) -> list[float]:
    """A 95% percentile interval. `statistic` takes the columns with a row for each resample."""
    random, count = np.random.default_rng(0), len(columns[0])
    at_once = max(1, min(_RESAMPLES, _CELLS_AT_ONCE // 8 // count))
    values: list[float] = []
    while len(values) < _RESAMPLES:
        chosen = random.integers(count, size=(at_once, count))
        values += statistic(*(column[chosen] for column in columns)).tolist()
    return np.percentile(values, [2.5, 97.5]).tolist()


def mean_score(values: Sequence[float] | np.ndarray) -> dict[str, Any]:
    values = np.asarray(values, np.float64)
    if not len(values):
        raise TooFewItemsError("no usable item")
    return {"score": float(values.mean()), "interval": bootstrap(lambda rows: rows.mean(1), values)}


def coverage(used: int, total: int | None = None) -> dict[str, int]:
    """How many of a set's items a score rests on. By default that is all of them."""
    return {"used": used, "total": used if total is None else total}


def answered(predictions: Sequence[object], accepted: Sequence[Collection[object]]) -> np.ndarray:
    return np.array([p in right for p, right in zip(predictions, accepted, strict=True)], bool)


def nearest_rows(table: np.ndarray, queries: np.ndarray, excluded: np.ndarray) -> np.ndarray:
    """The row nearest in cosine to each query, but for the query's `excluded` rows; else -1."""
    best, best_score = np.full(len(queries), -1), np.full(len(queries), -np.inf, np.float32)
    step = max(1, _CELLS_AT_ONCE // max(len(queries), table.shape[1]))
    for start in range(0, len(table), step):
        scores = queries @ unit(table[start : start + step]).T
        query, column = np.nonzero((excluded >= start) & (excluded < start + step))
        scores[query, excluded[query, column] - start] = -np.inf
        top = scores.argmax(1)
        top_score = scores[np.arange(len(queries)), top]
        better = top_score > best_score
        best[better], best_score[better] = start + top[better], top_score[better]
    return best


def category_precisions(
    vectors: np.ndarray, categories: Sequence[object], k: int = NEIGHBOURS
) -> np.ndarray:
    """For each item, the share of its `k` nearest others that are in its category.

    Items that tie for the last places share them, so the order of the list does not matter.
    """
    if len(vectors) <= k or k < 1:
        raise TooFewItemsError(
            f"only {len(vectors)} usable characters, and precision at {k} needs more"
        )
    directions = unit(np.asarray(vectors, np.float32))
    labels = np.unique(np.array(categories), return_inverse=True)[1]
    shares = []
    step = max(1, _CELLS_AT_ONCE // len(directions))
    for start in range(0, len(directions), step):
        cosines = directions[start : start + step] @ directions.T
        np.fill_diagonal(cosines[:, start:], -np.inf)
        cosines -= np.partition(cosines, -k)[:, -k, None]
        nearer, tied = cosines > _TIE, np.abs(cosines) <= _TIE
        same = labels == labels[start : start + step, None]
        from_ties = (k - nearer.sum(1)) * (same & tied).sum(1) / tied.sum(1)
        shares.append(((same & nearer).sum(1) + from_ties) / k)
    return np.concatenate(shares)


def _spans(words: Sequence[str]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, words), initial=0)))


def sentence_f1(predicted: Sequence[str], gold: Sequence[str]) -> float:
    return 2 * len(set(_spans(predicted)) & set(_spans(gold))) / (len(predicted) + len(gold))


def segmentation_scores(
    predicted: Sequence[Sequence[str]],
    gold: Sequence[Sequence[str]],
    seen: Collection[str] | None = None,
) -> dict[str, Any]:
    """Word precision, recall and F1; with the training words `seen`, recall on the others too."""
    tallies = []
    unseen: Counter[bool] = Counter()
    for number, (ours, theirs) in enumerate(zip(predicted, gold, strict=True), 1):
        if "".join(ours) != "".join(theirs):
            raise GlyphError(f"sentence {number}: the predicted words do not spell the reference")
        found = set(_spans(ours))
        hits = [span in found for span in _spans(theirs)]
        tallies.append((sum(hits), len(ours), len(theirs)))
        if seen is not None:
            unseen.update(hit for word, hit in zip(theirs, hits, strict=True) if word not in seen)
    if not any(words for _, _, words in tallies):
        raise TooFewItemsError("no sentence to score")
    right, made, wanted = np.array(tallies).T
    scores = {
        "f1": float(2 * right.sum() / (made + wanted).sum()),
        "precision": float(right.sum() / made.sum()),
        "recall": float(right.sum() / wanted.sum()),
        "interval": bootstrap(lambda r, n: 2 * r.sum(1) / n.sum(1).clip(1), right, made + wanted),
    }
    return scores | ({"unseen_recall": unseen[True] / unseen.total()} if unseen else {})


def ndcg(ranked: Sequence[object], grades: Mapping[Any, float], k: int = NEIGHBOURS) -> float:
    """With linear gains, as in trec_eval and MTEB."""
    discounts = 1 / np.log2(np.arange(k) + 2)
    found = [grades.get(item, 0) for item in ranked[:k]]
    best = sorted(grades.values(), reverse=True)[:k]
    return float(discounts[: len(found)] @ found / (discounts[: len(best)] @ best))


def ndcg_of_one_answer(scores: np.ndarray, answers: np.ndarray) -> float:
    """The mean over rows of scores, each with one right column. A tie counts against it."""
    ranks = (scores >= scores[np.arange(len(answers)), answers, None]).sum(1)
    return float(np.mean((ranks <= NEIGHBOURS) / np.log2(ranks + 1)))


def correlation(predicted: np.ndarray, human: np.ndarray) -> dict[str, Any]:
    return {
        "score": spearman(predicted, human),
        "interval": bootstrap(rank_correlations, predicted, human),
    }
