"""The scores, as functions of plain values. The commands and the `evaluate` modules share them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.linear_algebra import unit

FEWEST_ITEMS = 3  # two points always have a correlation of 1 or -1
NEIGHBOURS = 10  # the k of precision at k, and of nDCG
_TIE = 1e-6  # rounding error in a float32 cosine
_RESAMPLES = 1000
_PERCENTILES = (2.5, 97.5)  # of a 95% interval
_CELLS_AT_ONCE = 1 << 24  # bounds the memory of a block of cosines
_DRAWS_AT_ONCE = _CELLS_AT_ONCE // 8  # a statistic makes several arrays of this size


class TooFewItemsError(GlyphError):
    """A set that the model covers too little of to be scored."""


def bootstrap(statistic: Callable[..., np.ndarray], *columns: np.ndarray) -> list[float]:
    """A 95% percentile interval. `statistic` takes the columns with a row for each resample."""
    random = np.random.default_rng(0)
    count = len(columns[0])
    resamples_at_once = max(1, min(_RESAMPLES, _DRAWS_AT_ONCE // count))
    values: list[float] = []
    while len(values) < _RESAMPLES:
        drawn = random.integers(count, size=(resamples_at_once, count))
        values += statistic(*(column[drawn] for column in columns)).tolist()
    return np.percentile(values, _PERCENTILES).tolist()


def mean_score(values: Sequence[float] | np.ndarray) -> dict[str, Any]:
    values = np.asarray(values, np.float64)
    if not len(values):
        raise TooFewItemsError("no usable item")
    return {"score": float(values.mean()), "interval": bootstrap(lambda rows: rows.mean(1), values)}


def coverage(used: int, total: int | None = None) -> dict[str, int]:
    """How many of a set's items a score rests on. By default that is all of them."""
    return {"used": used, "total": used if total is None else total}


def rank_correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Spearman's rho along the last axis; zero where either side is constant."""
    return (_standard_ranks(first) * _standard_ranks(second)).sum(-1)


def _standard_ranks(values: np.ndarray) -> np.ndarray:
    """Centred and of unit length, so that a dot product is a correlation."""
    from scipy.stats import rankdata

    mean_rank = (values.shape[-1] + 1) / 2
    return unit(rankdata(values, axis=-1) - mean_rank)


def spearman(predicted: Sequence[float] | np.ndarray, human: Sequence[float] | np.ndarray) -> float:
    predicted = np.asarray(predicted, np.float64)
    human = np.asarray(human, np.float64)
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


def correlation(predicted: np.ndarray, human: np.ndarray) -> dict[str, Any]:
    return {
        "score": spearman(predicted, human),
        "interval": bootstrap(rank_correlations, predicted, human),
    }


def answered(predictions: Sequence[object], accepted: Sequence[Collection[object]]) -> np.ndarray:
    """Whether each prediction is among its question's accepted answers."""
    questions = zip(predictions, accepted, strict=True)
    return np.array([prediction in answers for prediction, answers in questions], bool)


def nearest_rows(table: np.ndarray, queries: np.ndarray, excluded: np.ndarray) -> np.ndarray:
    """The row nearest in cosine to each query, but for the query's `excluded` rows; else -1."""
    best_rows = np.full(len(queries), -1)
    best_scores = np.full(len(queries), -np.inf, np.float32)
    block_size = max(1, _CELLS_AT_ONCE // max(len(queries), table.shape[1]))
    for start in range(0, len(table), block_size):
        end = start + block_size
        scores = queries @ unit(table[start:end]).T
        query, slot = np.nonzero((excluded >= start) & (excluded < end))
        scores[query, excluded[query, slot] - start] = -np.inf
        top_columns = scores.argmax(1)
        top_scores = scores[np.arange(len(queries)), top_columns]
        better = top_scores > best_scores
        best_rows[better] = start + top_columns[better]
        best_scores[better] = top_scores[better]
    return best_rows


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
    _, category_numbers = np.unique(np.array(categories), return_inverse=True)
    precisions = []
    block_size = max(1, _CELLS_AT_ONCE // len(directions))
    for start in range(0, len(directions), block_size):
        block = slice(start, start + block_size)
        cosines = directions[block] @ directions.T
        np.fill_diagonal(cosines[:, start:], -np.inf)  # an item is not its own neighbour
        same_category = category_numbers == category_numbers[block, None]
        precisions.append(_precision_at(k, cosines, same_category))
    return np.concatenate(precisions)


def _precision_at(k: int, scores: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """For each row, the relevant share of its `k` best columns."""
    kth_best = np.partition(scores, -k)[:, -k, None]
    margins = scores - kth_best
    above = margins > _TIE
    tied = np.abs(margins) <= _TIE
    places_left = k - above.sum(1)
    hits_in_ties = places_left * (relevant & tied).sum(1) / tied.sum(1)
    return ((relevant & above).sum(1) + hits_in_ties) / k


def _spans(words: Sequence[str]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, words), initial=0)))


def _found_words(predicted: Sequence[str], gold: Sequence[str]) -> list[bool]:
    """Whether each gold word was cut out, with both of its ends."""
    predicted_spans = set(_spans(predicted))
    return [span in predicted_spans for span in _spans(gold)]


def sentence_f1(predicted: Sequence[str], gold: Sequence[str]) -> float:
    return 2 * sum(_found_words(predicted, gold)) / (len(predicted) + len(gold))


def _pooled_f1(right: np.ndarray, predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """From counts of words, with a sentence in each column."""
    return 2 * right.sum(-1) / (predicted + gold).sum(-1).clip(1)


def segmentation_scores(
    predicted: Sequence[Sequence[str]],
    gold: Sequence[Sequence[str]],
    seen: Collection[str] | None = None,
) -> dict[str, Any]:
    """Word precision, recall and F1; with the training words `seen`, recall on the others too."""
    counts = []
    unseen_hits: list[bool] = []
    for number, (words, gold_words) in enumerate(zip(predicted, gold, strict=True), 1):
        if "".join(words) != "".join(gold_words):
            raise GlyphError(f"sentence {number}: the predicted words do not spell the reference")
        hits = _found_words(words, gold_words)
        counts.append((sum(hits), len(words), len(gold_words)))
        if seen is not None:
            marked = zip(gold_words, hits, strict=True)
            unseen_hits += [hit for word, hit in marked if word not in seen]
    if not any(len(gold_words) for gold_words in gold):
        raise TooFewItemsError("no sentence to score")
    right, predicted_counts, gold_counts = np.array(counts).T
    scores: dict[str, Any] = {
        "f1": float(_pooled_f1(right, predicted_counts, gold_counts)),
        "precision": float(right.sum() / predicted_counts.sum()),
        "recall": float(right.sum() / gold_counts.sum()),
        "interval": bootstrap(_pooled_f1, right, predicted_counts, gold_counts),
    }
    if unseen_hits:
        scores["unseen_recall"] = sum(unseen_hits) / len(unseen_hits)
    return scores


def ndcg(ranked: Sequence[object], grades: Mapping[Any, float], k: int = NEIGHBOURS) -> float:
    """With linear gains, as in trec_eval and MTEB."""
    discounts = 1 / np.log2(np.arange(k) + 2)
    gains = [grades.get(item, 0) for item in ranked[:k]]
    ideal_gains = sorted(grades.values(), reverse=True)[:k]
    dcg = discounts[: len(gains)] @ gains
    ideal_dcg = discounts[: len(ideal_gains)] @ ideal_gains
    return float(dcg / ideal_dcg)


def ndcg_of_one_answer(scores: np.ndarray, answers: np.ndarray) -> float:
    """The mean over rows of scores, each with one right column. A tie counts against it."""
    answer_scores = scores[np.arange(len(answers)), answers, None]
    ranks = (scores >= answer_scores).sum(1)
    return float(np.mean((ranks <= NEIGHBOURS) / np.log2(ranks + 1)))
