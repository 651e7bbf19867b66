"""How the evidence for a passage makes one score, which means the same for any query.

The constants were chosen on the tuning splits of CapRetrieval, CMRC, LCQMC and STS-B. Each is
given at a few lengths of query, and is interpolated between them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

GOOD_ANSWER = 0.5  # the score that best tells an answer from the best of the rest
_SHORT_AND_LONG = (3, 7)
_HEADING_SHARE = 0.4  # of what a passage lacks, headings with the whole query make up so much


class Evidence(NamedTuple):
    """For each of some passages. Each kind is 1 at best."""

    lexical: np.ndarray  # BM25
    cosine: np.ndarray  # of the texts' vectors
    by_word: np.ndarray
    window: np.ndarray
    heading: np.ndarray  # the same of its title and headings alone


class Mixture(NamedTuple):
    first_cosine_shares: tuple[float, float]  # beside BM25, in choosing the candidates
    short_shares: Sequence[float]  # of each kind of evidence
    long_shares: Sequence[float]
    # By the query's length, the mix that scores `GOOD_ANSWER`. A short query is easily half met.
    good_mixes: dict[int, float]

    def first_cosine_share(self, length: float) -> float:
        return float(np.interp(length, _SHORT_AND_LONG, self.first_cosine_shares))

    def scores(self, evidence: Evidence, length: float) -> np.ndarray:
        long = np.interp(length, _SHORT_AND_LONG, (0, 1))
        shares = (1 - long) * np.array(self.short_shares) + long * np.array(self.long_shares)
        good = np.interp(length, list(self.good_mixes), list(self.good_mixes.values()))
        mix = shares @ np.array(evidence[:4])
        mix += _HEADING_SHARE * evidence.heading * (1 - mix)
        return np.interp(mix, (0, good, 1), (0, GOOD_ANSWER, 1))


WITH_WORD_MODEL = Mixture(
    (0.5, 0.2), (0.15, 0.2, 0.6, 0.05), (0.2, 0.12, 0.33, 0.35), {2: 0.72, 6: 0.52, 20: 0.44}
)
WITH_SENTENCE_ENCODER = Mixture(
    (0.6, 0.35), (0.11, 0.4, 0.45, 0.04), (0.17, 0.25, 0.28, 0.3), {2: 0.72, 6: 0.52, 20: 0.44}
)
