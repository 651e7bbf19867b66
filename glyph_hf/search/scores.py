"""How the evidence for a passage makes one score, which means the same for any query.

A passage may match by its meaning or by its wording, and scores by the better of the two. The
constants were chosen on the tuning splits of CapRetrieval, CMRC, LCQMC, STS-B and Taipei's FAQ.
"""

from typing import NamedTuple

import numpy as np

GOOD_ANSWER = 0.5  # the score that best tells an answer from the best of the rest
# By the query's length, the mix that gets that score. A short query is easily half met.
_GOOD_MIXES = {2: 0.75, 5: 0.6, 9: 0.47}
_BEST_MIX = 1.25
_SOFTNESS = 0.05  # of the maximum, so that matching both ways is a little better than one
_HEADING_SHARE = 0.4  # of what a passage lacks, headings with the whole query make up so much
_SHORT_AND_LONG = (3, 7)
_SHORT_WORDING = 0.8  # a few characters may match by accident


class Evidence(NamedTuple):
    """For each of some passages. Each kind is 1 at best."""

    lexical: np.ndarray  # BM25
    cosine: np.ndarray  # of the texts' vectors
    by_word: np.ndarray
    window: np.ndarray
    heading: np.ndarray  # the best window of its title and headings alone


class Mixture(NamedTuple):
    # Beside BM25, in choosing the candidates for a short query and for a long one.
    first_cosine_shares: tuple[float, float]
    # The weights of the first four kinds of evidence.
    meaning: tuple[float, ...]
    wording: tuple[float, ...]

    def first_cosine_share(self, length: float) -> float:
        return float(np.interp(length, _SHORT_AND_LONG, self.first_cosine_shares))

    def scores(self, evidence: Evidence, length: float) -> np.ndarray:
        both = np.array([self.meaning, self.wording]) @ np.array(evidence[:4])
        both[1] *= np.interp(length, _SHORT_AND_LONG, (_SHORT_WORDING, 1))
        mix = _SOFTNESS * np.logaddexp.reduce(both / _SOFTNESS)
        mix += _HEADING_SHARE * evidence.heading * (_BEST_MIX - mix)
        good = np.interp(length, list(_GOOD_MIXES), list(_GOOD_MIXES.values()))
        return np.interp(mix, (0, good, _BEST_MIX), (0, GOOD_ANSWER, 1))


WITH_WORD_MODEL = Mixture((0.5, 0.3), (0.1, 0.25, 0.65, 0), (0.4, 0.1, 0.18, 0.55))
WITH_SENTENCE_ENCODER = Mixture((0.6, 0.4), (0.1, 0.33, 0.57, 0), (0.4, 0.18, 0.15, 0.5))
