"""The edits that are worth weighing. The limits here only spare the work on hopeless ones."""

from typing import NamedTuple

import numpy as np

from glyph_hf.spelling.language.ngrams import ORDER
from glyph_hf.spelling.language.word_paths import are_words
from glyph_hf.support.linear_algebra import best_first

from .batch import Batch
from .channel import LIKELIEST

_FROM_GAINS, _FOR_PAIRS = 8, 16  # how many symbols are tried at a place
_COST_WEIGHT, _LEAST_PROMISE = 1.5, -11.5
_PAIR_SURPRISE = 17.0  # of two symbols and the next


class Candidates(NamedTuple):
    """Edits of one symbol or of two neighbours, as numbers in the model's alphabet."""

    starts: np.ndarray
    firsts: np.ndarray
    seconds: np.ndarray  # 0 in an edit of one symbol

    @classmethod
    def singles(cls, starts: np.ndarray, firsts: np.ndarray) -> "Candidates":
        return cls(starts, firsts, np.zeros_like(firsts))

    @classmethod
    def joined(cls, *parts: "Candidates") -> "Candidates":
        """Each edit once, in the text's order."""
        starts, firsts, seconds = (np.concatenate(c).astype(int) for c in zip(*parts, strict=True))
        keys = np.unique(starts << 32 | firsts << 16 | seconds)
        return cls(keys >> 32, keys >> 16 & 0xFFFF, keys & 0xFFFF)

    @property
    def pair(self) -> np.ndarray:
        return self.seconds > 0

    @property
    def ends(self) -> np.ndarray:
        return self.starts + 1 + self.pair

    @property
    def spans(self) -> list[range]:
        return list(map(range, self.starts.tolist(), self.ends.tolist()))

    def take(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(*(column[chosen] for column in self))

    def total(self, batch: Batch, table: np.ndarray) -> np.ndarray:
        """The sum over each edit's symbols, from a table with a column for each symbol."""
        rows = np.searchsorted(batch.places, self.starts)
        return table[rows, self.firsts] + self.pair * table[rows + self.pair, self.seconds]

    def replacements(self, alphabet: str) -> list[str]:
        pairs = zip(self.firsts.tolist(), self.seconds.tolist(), strict=True)
        return [alphabet[first] + alphabet[second] * (second > 0) for first, second in pairs]


def propose(batch: Batch) -> Candidates:
    found = [_pairs(batch)]
    if batch.model.own_ngrams:
        found.append(_seen_beside_a_neighbour(batch))
    if batch.network_gains is not None:
        found.append(_promising(batch, batch.network_gains))
    return Candidates.joined(*found)


def guessed(batch: Batch, span: range, gains: np.ndarray) -> Candidates:
    """The best few for one span, from a row of gains for each of its places."""
    costs = batch.costs[np.searchsorted(batch.places, span)]
    best = np.array([best_first(row, _FROM_GAINS) for row in gains - _COST_WEIGHT * costs])
    if len(span) == 1:
        return Candidates.singles(np.full(best.size, span.start), best[0])
    return _words(batch, np.array([span.start]), best[:1], best[1:])


def _promising(batch: Batch, gains: np.ndarray) -> Candidates:
    """The best few at each place, by a table of how much likelier each symbol is."""
    promise = batch.costs * np.float32(-_COST_WEIGHT)
    promise += gains
    rows, firsts = np.divmod(np.flatnonzero(promise > _LEAST_PROMISE), promise.shape[1])
    best = best_of_each(rows, promise[rows, firsts], _FROM_GAINS)
    return Candidates.singles(batch.places[rows], firsts).take(best)


def best_of_each(groups: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the highest scores in each group, in their order."""
    order = np.lexsort((-scores, groups))
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.sort(order[ranks < count])


def _likeliest_meant(batch: Batch, places: np.ndarray, count: int) -> np.ndarray:
    count = min(count, len(batch.model.alphabet))
    rows = [
        batch.model.channel.likeliest(batch.written(at), batch.errors) for at in places.tolist()
    ]
    return np.array([row[:count] for row in rows], int).reshape(-1, count)


def _seen_beside_a_neighbour(batch: Batch) -> Candidates:
    """What the network cannot propose, since it never saw the user's text."""
    firsts = _likeliest_meant(batch, batch.places, LIKELIEST)
    found = Candidates.singles(np.repeat(batch.places, firsts.shape[1]), firsts.ravel())
    before, after = (batch.padded[found.starts + ORDER - 1 + step] for step in (-1, 1))
    points, seen = batch.model.points[found.firsts], np.zeros(len(found.starts), bool)
    for ngrams in batch.model.own_ngrams:
        seen |= ngrams.has_pairs(before, points) | ngrams.has_pairs(points, after)
    return found.take(seen)


def _pairs(batch: Batch) -> Candidates:
    """Words with both symbols wrong, where mending either alone would gain nothing."""
    surprises = np.convolve(batch.surprises, np.ones(3))[2:-1]
    starts = np.flatnonzero(batch.free[:-1] & batch.free[1:] & (surprises > _PAIR_SURPRISE))
    firsts, seconds = (_likeliest_meant(batch, starts + step, _FOR_PAIRS) for step in (0, 1))
    return _words(batch, starts, firsts, seconds)


def _words(batch: Batch, starts: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> Candidates:
    """For each start, the words that one of its row of firsts makes with one of its seconds."""
    points = batch.model.points
    rows, first, second = np.nonzero(
        are_words(points[firsts][:, :, None], points[seconds][:, None, :])
    )
    return Candidates(starts[rows], firsts[rows, first], seconds[rows, second])
