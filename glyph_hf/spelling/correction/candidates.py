"""The edits that are worth weighing. The limits here only spare the work on hopeless ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glyph_hf.spelling.language.channel import LIKELIEST_COUNT
from glyph_hf.spelling.language.ngrams import CONTEXT, SYMBOL_BITS, SYMBOL_MASK
from glyph_hf.spelling.language.word_paths import are_words
from glyph_hf.support.linear_algebra import best_first

from .batch import Batch
from .suspects import Suspects

_TRIED_BY_PROMISE = 8  # symbols at a place, where a model has guessed what belongs there
_TRIED_IN_PAIRS = 16  # symbols at each of two places, where only the channel has
# A symbol's promise is its gain, less its cost times this.
_COST_WEIGHT = 1.5
_LEAST_PROMISE = -11.5
_LEAST_PAIR_SURPRISE = 17.0  # of two symbols and the next


class Candidates(NamedTuple):
    """Edits of one symbol or of two neighbours. Symbols are numbers in the model's alphabet."""

    starts: np.ndarray
    firsts: np.ndarray
    seconds: np.ndarray  # 0 in an edit of one symbol

    @classmethod
    def singles(cls, starts: np.ndarray, firsts: np.ndarray) -> "Candidates":
        return cls(starts, firsts, np.zeros_like(firsts))

    @classmethod
    def joined(cls, *parts: "Candidates") -> "Candidates":
        """Each edit once, in the text's order."""
        starts = np.concatenate([part.starts for part in parts]).astype(int)
        firsts = np.concatenate([part.firsts for part in parts]).astype(int)
        seconds = np.concatenate([part.seconds for part in parts]).astype(int)
        keys = np.unique(starts << 2 * SYMBOL_BITS | firsts << SYMBOL_BITS | seconds)
        return cls(
            starts=keys >> 2 * SYMBOL_BITS,
            firsts=keys >> SYMBOL_BITS & SYMBOL_MASK,
            seconds=keys & SYMBOL_MASK,
        )

    @property
    def is_pair(self) -> np.ndarray:
        return self.seconds > 0

    @property
    def ends(self) -> np.ndarray:
        return self.starts + np.where(self.is_pair, 2, 1)

    @property
    def spans(self) -> list[range]:
        return list(map(range, self.starts.tolist(), self.ends.tolist()))

    def each(self) -> Iterator[tuple[int, int, int]]:
        """The start, first symbol and second symbol of each edit."""
        return zip(self.starts.tolist(), self.firsts.tolist(), self.seconds.tolist(), strict=True)

    def take(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(self.starts[chosen], self.firsts[chosen], self.seconds[chosen])

    def only_in_pairs(self, values: np.ndarray) -> np.ndarray:
        """A value for each edit, with zeros for the edits of one symbol."""
        return np.where(self.is_pair, values, 0)

    def total(self, suspects: Suspects, table: np.ndarray) -> np.ndarray:
        """The sum over each edit's symbols, from one of the suspects' tables."""
        of_firsts = table[suspects.rows_of(self.starts), self.firsts]
        of_seconds = table[suspects.rows_of(self.ends - 1), self.seconds]
        return of_firsts + self.only_in_pairs(of_seconds)

    def replacements(self, alphabet: str) -> list[str]:
        """The symbols that each edit puts in."""
        return [
            alphabet[first] + alphabet[second] if second else alphabet[first]
            for _, first, second in self.each()
        ]


def propose(suspects: Suspects) -> Candidates:
    parts = [_doubly_wrong_words(suspects)]
    if suspects.batch.model.users_ngrams:
        parts.append(_seen_beside_a_neighbour(suspects))
    if suspects.network_gains is not None:
        parts.append(_promising(suspects, suspects.network_gains))
    return Candidates.joined(*parts)


def guessed(suspects: Suspects, span: range, gains: np.ndarray) -> Candidates:
    """The best few edits of one span, from a row of gains for each of its places."""
    promises = gains - _COST_WEIGHT * suspects.costs[suspects.rows_of(span)]
    best = np.array([best_first(row, _TRIED_BY_PROMISE) for row in promises])
    if len(span) == 1:
        return Candidates.singles(np.full(best.size, span.start), best[0])
    return _words(suspects.batch, np.array([span.start]), firsts=best[:1], seconds=best[1:])


def best_of_each(groups: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores in each group, in rising order."""
    order = np.lexsort((-scores, groups))
    ordered_groups = groups[order]
    ranks = np.arange(len(order)) - np.searchsorted(ordered_groups, ordered_groups)
    return np.sort(order[ranks < count])


def _promising(suspects: Suspects, gains: np.ndarray) -> Candidates:
    """The best few symbols at each place, by a table of how much likelier each is."""
    promises = suspects.costs * np.float32(-_COST_WEIGHT)
    promises += gains
    rows, symbols = np.divmod(np.flatnonzero(promises > _LEAST_PROMISE), promises.shape[1])
    best = best_of_each(rows, promises[rows, symbols], _TRIED_BY_PROMISE)
    return Candidates.singles(suspects.places[rows], symbols).take(best)


def _likeliest_meant(batch: Batch, places: np.ndarray, count: int) -> np.ndarray:
    """A row for each place, of the symbols that its character is most often a slip for."""
    count = min(count, len(batch.model.alphabet))
    likeliest = batch.model.channel.likeliest
    rows = [likeliest(batch.written(place), batch.errors)[:count] for place in places.tolist()]
    return np.array(rows, int).reshape(-1, count)


def _seen_beside_a_neighbour(suspects: Suspects) -> Candidates:
    """Symbols that a user's text has beside the place's neighbour. The network never saw it."""
    batch = suspects.batch
    symbols = _likeliest_meant(batch, suspects.places, LIKELIEST_COUNT)
    edits = Candidates.singles(np.repeat(suspects.places, symbols.shape[1]), symbols.ravel())

    before = batch.padded[CONTEXT + edits.starts - 1]
    meant = batch.model.points[edits.firsts]
    after = batch.padded[CONTEXT + edits.starts + 1]
    seen = np.zeros(len(meant), bool)
    for ngrams in batch.model.users_ngrams:
        seen |= ngrams.has_pairs(before, meant) | ngrams.has_pairs(meant, after)
    return edits.take(seen)


def _doubly_wrong_words(suspects: Suspects) -> Candidates:
    """Words with both symbols wrong, where mending either alone would gain nothing."""
    batch = suspects.batch
    surprises_of_three = np.convolve(batch.surprises, np.ones(3))[2:-1]
    both_suspect = suspects.is_suspect[:-1] & suspects.is_suspect[1:]
    starts = np.flatnonzero(both_suspect & (surprises_of_three > _LEAST_PAIR_SURPRISE))
    firsts = _likeliest_meant(batch, starts, _TRIED_IN_PAIRS)
    seconds = _likeliest_meant(batch, starts + 1, _TRIED_IN_PAIRS)
    return _words(batch, starts, firsts, seconds)


def _words(batch: Batch, starts: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> Candidates:
    """For each start, the words that one of its row of firsts makes with one of its seconds."""
    points = batch.model.points
    is_word = are_words(points[firsts][:, :, None], points[seconds][:, None, :])
    rows, first_columns, second_columns = np.nonzero(is_word)
    return Candidates(starts[rows], firsts[rows, first_columns], seconds[rows, second_columns])
