"""Finds where a text has any of many terms, or nearly has one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.symbols import symbols_of_word
from glyph_hf.support.linear_algebra import runs

from .batch import Batch

_SYMBOLS_PER_ERROR = 4  # a near match has one error, and one more for every four symbols
_PIECES_AT_ONCE = 16  # more would take too much memory with a long list
_KEYS_PER_PLACE = 1 << 32  # a term's number and the place where it starts are packed into one key


class Occurrence(NamedTuple):
    term: int  # its number in the list
    start: int
    end: int
    wrong: np.ndarray  # the places where the text has another symbol

    @property
    def is_exact(self) -> bool:
        return len(self.wrong) == 0


class TermFinder:
    """Each symbol that a text shares with a term is a vote for that term at one place.

    An exact match gets every vote, and a near match lacks a few.
    """

    def __init__(self, terms: Sequence[str], most_errors: int) -> None:
        symbols = list(map(symbols_of_word, terms))
        self.points = code_points("".join(symbols))  # of all the terms, end to end
        self._lengths = np.fromiter(map(len, symbols), int, len(symbols))
        self._starts = self._lengths.cumsum() - self._lengths
        self._allowed_errors = np.minimum(1 + self._lengths // _SYMBOLS_PER_ERROR, most_errors)
        self._term_numbers = np.repeat(np.arange(len(symbols)), self._lengths)
        self._order = np.argsort(self.points, kind="stable")
        self._sorted_points = self.points[self._order]

    def points_of(self, term: int) -> np.ndarray:
        start = self._starts[term]
        return self.points[start : start + self._lengths[term]]

    def occurrences(self, batch: Batch) -> Iterator[Occurrence]:
        for first in range(0, len(batch.pieces), _PIECES_AT_ONCE):
            bounds = batch.bounds[first : first + _PIECES_AT_ONCE + 1]
            keys, votes = np.unique(self._votes(batch, bounds[0], bounds[-1]), return_counts=True)
            starts, terms = np.divmod(keys, _KEYS_PER_PLACE)
            is_near = self._lengths[terms] - votes <= self._allowed_errors[terms]
            for start, term in zip(starts[is_near].tolist(), terms[is_near].tolist(), strict=True):
                meant = self.points_of(term)
                end = start + len(meant)
                if end <= batch.span_of_piece(start).stop:
                    wrong = start + np.flatnonzero(batch.points[start:end] != meant)
                    yield Occurrence(term, start, end, wrong)

    def _votes(self, batch: Batch, first: int, end: int) -> np.ndarray:
        """A key for each vote of these places, for a term that starts among them."""
        points = batch.points[first:end]
        lows = np.searchsorted(self._sorted_points, points, "left")
        highs = np.searchsorted(self._sorted_points, points, "right")
        rows = self._order[runs(lows, highs)]
        terms = self._term_numbers[rows]
        starts = np.repeat(np.arange(first, end), highs - lows) - (rows - self._starts[terms])
        return (starts * _KEYS_PER_PLACE + terms)[starts >= first]
