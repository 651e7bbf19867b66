"""The n-grams of the very texts that are being corrected.

What they write again and again is a term, and what they write once beside a common near-twin is
suspect. An n-gram counts once for each line that has it, since a writer repeats a slip within a
line. A line that is there twice counts once.
"""

from collections import Counter
from itertools import compress

import numpy as np

from glyph_hf.compiled.keys import NUMBER_MULTIPLIER, KeyNumbering
from glyph_hf.support.growing_array import GrowingArray

from .ngrams import ORDER
from .symbols import CODE_POINT_BITS

# A context that was seen n times is taken to have about n to this power different sequels.
_HEAPS_POWER = 0.7
_OWN_SHARE = 0.5  # of the mixture with the model's chances
_LINE_BITS = 20  # enough for the lines that are added at once


class OwnNgrams:
    """Texts are evidence for each other only if they have the same *group*, which is a number."""

    def __init__(self) -> None:
        self._numbering = KeyNumbering()
        self._counts = GrowingArray(np.zeros(0, np.int32))
        self._lines: set[int] = set()
        self._sizes = Counter[int]()

    def add(self, lines: list[str], groups: list[int], points: np.ndarray) -> None:
        """`points` are the lines' symbols, with a zero after each line."""
        is_new = list(map(self._is_new, lines, groups))
        sizes = [len(line) + 1 for line in lines]
        for group, size in compress(zip(groups, sizes, strict=True), is_new):
            self._sizes[group] += size
        line_numbers = np.repeat(np.arange(len(lines)), sizes)
        keys = _keys(points, np.repeat(groups, sizes))

        counted = (keys != 0) & np.repeat(is_new, sizes)
        numbers, new = self._numbering.of(keys[counted])
        self._counts.extend(np.zeros(len(new), np.int32))
        of_lines = np.broadcast_to(line_numbers, keys.shape)[counted]
        pairs = np.sort(numbers.astype(np.int64) << _LINE_BITS | of_lines)
        once_a_line = pairs[np.diff(pairs, prepend=-1) != 0]
        np.add.at(self._counts.rows, once_a_line >> _LINE_BITS, np.int32(1))

    def counts(self, points: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """For each length from 1, the lines with the n-gram that ends at each code point.

        N-grams run along the last axis. `groups` is broadcast to the points.
        """
        return self._counts_of(_keys(points, groups))

    def sizes(self, groups: np.ndarray) -> np.ndarray:
        """How many symbols have been counted in each."""
        return np.array([self._sizes[group] for group in groups.tolist()])

    def pair_counts(
        self, firsts: np.ndarray, seconds: np.ndarray, groups: np.ndarray
    ) -> np.ndarray:
        """As `counts`, for 2-grams alone. The three arguments are broadcast together."""
        return self._counts_of(_extended(_extended(_first_keys(groups), firsts), seconds))

    def _counts_of(self, keys: np.ndarray) -> np.ndarray:
        numbers = self._numbering.find(keys.ravel()).reshape(keys.shape)
        return np.where(numbers >= 0, self._counts.rows[numbers], 0)

    def _is_new(self, line: str, group: int) -> bool:
        count = len(self._lines)
        self._lines.add(hash((line, group)))
        return len(self._lines) > count


def adapted_log_chances(log_chances: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A model's chances for the last columns of some `counts`, mixed with what those say."""
    width = log_chances.shape[-1]
    models = np.exp(log_chances)
    own = models
    for length in range(1, ORDER):
        ngrams = counts[length, ..., -width:]
        contexts = np.maximum(counts[length - 1, ..., -width - 1 : -1], ngrams)
        trust_in_shorter = 1 + contexts**_HEAPS_POWER
        own = (ngrams + trust_in_shorter * own) / (contexts + trust_in_shorter)
    return np.log(_OWN_SHARE * own + (1 - _OWN_SHARE) * models)


def _first_keys(groups: np.ndarray) -> np.ndarray:
    return (groups.astype(np.int64) + (1 << CODE_POINT_BITS)) * NUMBER_MULTIPLIER


def _extended(keys: np.ndarray, points: np.ndarray) -> np.ndarray:
    return (keys + points) * NUMBER_MULTIPLIER


def _keys(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """By length. An n-gram that would reach outside its line has the key 0."""
    keys = np.zeros((ORDER, *points.shape), np.int64)
    is_symbol = points > 0
    keys[0] = _extended(_first_keys(groups), points) * is_symbol
    for length in range(1, ORDER):
        shorter = keys[length - 1, ..., :-1]
        is_whole = (shorter != 0) & is_symbol[..., 1:]
        keys[length, ..., 1:] = _extended(shorter, points[..., 1:]) * is_whole
    return keys
