"""How the evidence for a passage makes one score, which means the same for any query.

The constants were chosen on the tuning splits of CapRetrieval, CMRC, LCQMC and STS-B. Each is
given at a few lengths of query, in characters and Latin words, and is interpolated between them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

GOOD_ANSWER = 0.5  # the score that best tells an answer from the best of the rest
_SHORT_AND_LONG = (4, 10)


class Evidence(NamedTuple):
    """For each of some passages. Each kind is 1 at best."""

    lexical: np.ndarray  # BM25
    cosine: np.ndarray  # of the texts' vectors
    by_word: np.ndarray
    window: np.ndarray


class Mixture(NamedTuple):
    first_cosine_shares: tuple[float, float]  # beside BM25, in choosing the candidates
    short_shares: Sequence[float]  # of each kind of evidence
    long_shares: Sequence[float]
    # By the query's length, the mix that scores `GOOD_ANSWER`. A short query is easily half met.
    good_mixes: dict[int, float]

    def first_cosine_share(self, length: int) -> float:
        return float(np.interp(length, _SHORT_AND_LONG, self.first_cosine_shares))

    def scores(self, evidence: Evidence, length: int) -> np.ndarray:
        long = np.interp(length, _SHORT_AND_LONG, (0, 1))
        shares = (1 - long) * np.array(self.short_shares) + long * np.array(self.long_shares)
        good = np.interp(length, list(self.good_mixes), list(self.good_mixes.values()))
        return np.interp(shares @ np.array(evidence), (0, good, 1), (0, GOOD_ANSWER, 1))


WITH_WORD_MODEL = Mixture(
    (0.5, 0.2), (0.15, 0.2, 0.6, 0.05), (0.2, 0.12, 0.33, 0.35), {2: 0.7, 8: 0.5, 20: 0.43}
)
WITH_SENTENCE_ENCODER = WITH_WORD_MODEL
