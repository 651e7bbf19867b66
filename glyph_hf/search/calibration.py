"""From a passage's match to its score, which means the same for any query and any index.

What counts as a good match depends on what an off-topic query would get by chance. It is higher for
a query of few words, or of words that say much the same, and in an index of varied words. It is
lower for a query on the index's own subject, which may well use other words than its answer.

`scripts/fit_search_scores.py` fits the weights.
"""

from typing import NamedTuple

import numpy as np

from .queries import Query
from .snapshot import Snapshot

GOOD_ANSWER = 0.5  # the score of a good match
PERFECT_MATCH = 1.25  # the match that scores 1
GOOD_MATCH_RANGE = (0.2, 0.85)

_WORD_COUNTS = (1, 2.5, 4, 7)  # each has its own good match, with straight lines between them
_ONE_HOT = np.eye(len(_WORD_COUNTS))
_MOST_REDUNDANCY = 0.5
_ON_THE_SUBJECT = 0.1  # the mean cosine with the passages, beyond which nothing changes
_USUAL_VARIETY = 20  # that of an FAQ of 200 lines, for which the good matches by word count hold
_LEAST_VARIETY = 7  # that of five lines, the smallest index on which the weights are fitted
# A larger index runs out of the model's words, so its distinct words grow by a lower power.
_LARGE_INDEX = 160_000  # words
_GROWTH_WHEN_LARGE = 0.2
_TINY = 1e-9  # in place of a divisor of zero


class Circumstances(NamedTuple):
    """What a good match depends on. Their weights have the same form."""

    # How near the query is to having so many words that count. These four add up to one.
    one_word: float
    few_words: float
    some_words: float
    many_words: float
    redundancy: float  # 0 if its words are unrelated to each other
    on_the_subject: float  # from 0 to 1. It is 0 for one word: 醫生 does not ask for 護士.
    log_variety: float  # of the index's words


def circumstances(query: Query, snapshot: Snapshot, unrelated_cosine: float) -> Circumstances:
    weights = query.words.weights
    spread = max(float(np.linalg.norm(weights)), _TINY)
    word_count = 1 / spread**2  # the effective number, in which a light word is less than one
    nearness = [float(np.interp(word_count, _WORD_COUNTS, row)) for row in _ONE_HOT]
    # Unit vectors at right angles would have a weighted sum as long as `spread`.
    redundancy = float(np.linalg.norm(weights @ query.words.vectors)) / spread - 1
    mean_cosine = float(snapshot.mean_vector @ query.vector)
    on_the_subject = (mean_cosine - unrelated_cosine) / (1 - unrelated_cosine) / _ON_THE_SUBJECT
    return Circumstances._make(
        [
            *nearness,
            min(max(redundancy, 0), _MOST_REDUNDANCY),
            min(max(on_the_subject, 0), 1) * (1 - nearness[0]),
            np.log(_variety(snapshot) / _USUAL_VARIETY),
        ]
    )


def _variety(snapshot: Snapshot) -> float:
    """Guiraud's index: the distinct words, over the square root of all the words."""
    word_count = sum(segment.words.nnz for segment in snapshot.segments)
    expected = min(max(word_count, 1), _LARGE_INDEX) ** 0.5
    expected *= max(word_count / _LARGE_INDEX, 1) ** _GROWTH_WHEN_LARGE
    return max(snapshot.distinct_word_count / expected, _LEAST_VARIETY)


def calibrated(match: np.ndarray, situation: Circumstances, weights: Circumstances) -> np.ndarray:
    """Piecewise linear: no match scores 0, a good one GOOD_ANSWER, and a perfect one 1."""
    good_match = np.clip(np.dot(situation, weights), *GOOD_MATCH_RANGE)
    return np.interp(match, (0, good_match, PERFECT_MATCH), (0, GOOD_ANSWER, 1))
