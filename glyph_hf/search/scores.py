"""How the evidence for a passage makes one match, which `calibration.py` turns into a score.

A passage may match by its meaning or by its wording, and counts by the better of the two:

    meaning, wording = two weighted sums of the evidence
    match = with_heading_bonus(soft_maximum(meaning, wording))

The constants were tuned on the tuning splits of CapRetrieval, CMRC, LCQMC, STS-B and Taipei's FAQ.
A query's length is counted in characters and Latin words, and filler counts for less than one.
"""

from typing import NamedTuple

import numpy as np

from .calibration import PERFECT_MATCH, Circumstances

_SOFTNESS = 0.05  # of the maximum, so that matching both ways is a little better than one
_HEADING_SHARE = 0.4  # how much of what a match lacks is made up by headings with the whole query
_SHORT_QUERY = 3  # a query up to this length is short
_LONG_QUERY = 7  # a query from this length is long
_TRUST_IN_SHORT_WORDING = 0.8  # a few characters may match by accident


class Evidence(NamedTuple):
    """What speaks for each of some passages. Each kind is 1 at best."""

    bm25: np.ndarray
    cosine: np.ndarray  # between the query's vector and the passage's
    by_word: np.ndarray  # how near each word of the query comes to a word of the passage
    window: np.ndarray  # how much of the query stands close together in the passage
    heading: np.ndarray  # the same for its title and headings alone


class Weights(NamedTuple):
    """What each kind of evidence counts for in a weighted sum."""

    bm25: float
    cosine: float
    by_word: float
    window: float


class Scoring(NamedTuple):
    """The weights that suit one kind of text vector."""

    meaning: Weights
    wording: Weights
    # Candidates are chosen by BM25 and the cosine alone. These are the cosine's share in that.
    short_query_cosine_share: float
    long_query_cosine_share: float
    good_match: Circumstances  # the weight of each

    def cosine_share(self, query_length: float) -> float:
        return _by_length(
            query_length, short=self.short_query_cosine_share, long=self.long_query_cosine_share
        )

    def matches(self, evidence: Evidence, query_length: float) -> np.ndarray:
        """How well each passage matches, up to about PERFECT_MATCH."""
        kinds = np.array([evidence.bm25, evidence.cosine, evidence.by_word, evidence.window])
        meaning, wording = np.array([self.meaning, self.wording]) @ kinds
        trust_in_wording = _by_length(query_length, short=_TRUST_IN_SHORT_WORDING, long=1)
        match = _soft_maximum(meaning, trust_in_wording * wording)
        return _with_heading_bonus(match, evidence.heading)


WITH_WORD_MODEL = Scoring(
    meaning=Weights(bm25=0.1, cosine=0.25, by_word=0.65, window=0),
    wording=Weights(bm25=0.4, cosine=0.1, by_word=0.18, window=0.55),
    short_query_cosine_share=0.5,
    long_query_cosine_share=0.3,
    good_match=Circumstances(
        one_word=0.702,
        few_words=0.532,
        some_words=0.401,
        many_words=0.111,
        redundancy=0.548,
        on_the_subject=-0.148,
        log_variety=0.119,
    ),
)
WITH_SENTENCE_ENCODER = Scoring(
    meaning=Weights(bm25=0.1, cosine=0.33, by_word=0.57, window=0),
    wording=Weights(bm25=0.4, cosine=0.18, by_word=0.15, window=0.5),
    short_query_cosine_share=0.6,
    long_query_cosine_share=0.4,
    good_match=Circumstances(
        one_word=0.668,
        few_words=0.577,
        some_words=0.446,
        many_words=0.187,
        redundancy=0.532,
        on_the_subject=-0.091,
        log_variety=0.12,
    ),
)


def _by_length(query_length: float, short: float, long: float) -> float:
    """One value for a short query, another for a long one, and a straight line between."""
    return float(np.interp(query_length, (_SHORT_QUERY, _LONG_QUERY), (short, long)))


def _soft_maximum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """LogSumExp: softness * log(exp(first / softness) + exp(second / softness))."""
    return _SOFTNESS * np.logaddexp(first / _SOFTNESS, second / _SOFTNESS)


def _with_heading_bonus(match: np.ndarray, heading: np.ndarray) -> np.ndarray:
    """Headings that have the query's words close a part of the gap to a perfect match."""
    return match + _HEADING_SHARE * heading * (PERFECT_MATCH - match)
