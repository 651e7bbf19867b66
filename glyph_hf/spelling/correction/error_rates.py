"""How many errors a text has, which is the prior for each of its edits.

A sentence that somebody asks about often has an error, and a book has one in thousands of
characters. Only the plain errors are counted, since unfamiliar text has many doubtful places
without being careless. Their rate is a Gamma posterior's mean: a folder's starts from the usual
rate, and a text's from its folder's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .batch import Batch
from .edits import Proposal
from .evidence import Evidence
from .odds import Rivals

_PLAIN_LOG_ODDS = 6.0  # an edit with these counts as half a plain error
_USUAL_RATE = 0.001  # plain errors for each symbol, where a text has shown nothing yet
_PRIOR_ERRORS = 0.7  # what a prior is worth
# Between these, in symbols, a longer text is more likely to have been read over already.
_SENTENCE_LENGTH = 15
_DOCUMENT_LENGTH = 400


class Tally(NamedTuple):
    errors: float = 0.0
    symbols: int = 0


class Contest(NamedTuple):
    """A batch's edits, with their log odds at the usual rate."""

    starts: np.ndarray
    ends: np.ndarray
    log_odds: np.ndarray

    @classmethod
    def among(cls, proposals: Sequence[Proposal]) -> "Contest":
        return cls(
            starts=np.array([proposal.start for proposal in proposals], int),
            ends=np.array([proposal.end for proposal in proposals], int),
            log_odds=np.array([proposal.log_odds for proposal in proposals], float),
        )


class Rates(NamedTuple):
    """Evidence of how likely an error is at all."""

    of_edits: Evidence  # each leaves that edit and its rivals out
    of_texts: Evidence
    tally: Tally  # of these texts and the earlier ones


class Estimator:
    """For the edits of some batches, end to end."""

    def __init__(
        self, batches: Sequence[Batch], contests: Sequence[Contest], earlier: Tally | None
    ) -> None:
        """The texts are of one folder, which had `earlier` ones, or else each stands alone."""
        self._earlier = earlier
        pieces = [piece.text_number for batch in batches for piece in batch.pieces]
        self._symbols = np.bincount(pieces, np.concatenate([np.diff(b.bounds) for b in batches]))

        pairs = list(zip(batches, contests, strict=True))
        self.text_numbers = np.concatenate([b.text_numbers(c.starts) for b, c in pairs])
        starts, ends, self.log_odds = map(np.concatenate, zip(*contests, strict=True))
        self._sizes = [len(contest.starts) for contest in contests]
        first_places = np.cumsum([0, *(len(batch.points) for batch in batches[:-1])])
        shifts = np.repeat(first_places, self._sizes)
        self.rivals = Rivals(starts + shifts, ends + shifts)

    def rates(self, log_odds: np.ndarray, importance: np.ndarray | float = 1.0) -> Rates:
        """Fitting lowers the `importance` of errors that it planted more densely than real ones."""
        plain = importance * self.rivals.chances(log_odds - _PLAIN_LOG_ODDS)
        errors = np.bincount(self.text_numbers, plain, len(self._symbols))
        expected = _PRIOR_ERRORS / self._prior_rates(errors) + _USUAL_RATE * self._symbols
        elsewhere = (errors[self.text_numbers] - self.rivals.totals(plain)).clip(min=0)
        tally = self._tally(errors)
        lengths = self._symbols if self._earlier is None else np.full(len(errors), tally.symbols)
        log_lengths = np.log(lengths.clip(_SENTENCE_LENGTH, _DOCUMENT_LENGTH) / _SENTENCE_LENGTH)

        def evidence(errors: np.ndarray, texts: np.ndarray | slice) -> Evidence:
            rates = (_PRIOR_ERRORS + errors) / expected[texts]
            return {"error_rate": np.log(rates), "length": log_lengths[texts]}

        return Rates(evidence(elsewhere, self.text_numbers), evidence(errors, slice(None)), tally)

    def by_batch(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, np.cumsum(self._sizes)[:-1])

    def _tally(self, errors: np.ndarray) -> Tally:
        earlier = self._earlier or Tally()
        return Tally(earlier.errors + errors.sum(), earlier.symbols + self._symbols.sum())

    def _prior_rates(self, errors: np.ndarray) -> np.ndarray | float:
        """For each text, the rate in the rest of its folder, over the usual one."""
        if self._earlier is None:
            return 1.0
        tally = self._tally(errors)
        expected = _USUAL_RATE * (tally.symbols - self._symbols)
        return (_PRIOR_ERRORS + tally.errors - errors) / (_PRIOR_ERRORS + expected)
