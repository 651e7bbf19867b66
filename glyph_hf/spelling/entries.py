"""Many short strings as arrays, with an index of their characters and pairs of characters."""

import sys
from collections.abc import Callable, Sequence

import numpy as np

from glyph_hf.hanzi.confusions import Alphabet, ErrorModel
from glyph_hf.models.normalization import code_points
from glyph_hf.support.linear_algebra import best_first

OTHER_SPELLING_COST = 0.5  # of the same character in another script, form or case


class Entries:
    """A letter is a character's number in `alphabet`. A key is a folded code point, or a pair."""

    def __init__(self, entries: Sequence[str], fold: Callable[[str], str]) -> None:
        self._fold = fold
        self.lengths = np.fromiter(map(len, entries), np.int32, len(entries))
        self._starts = self.lengths.cumsum(dtype=np.int64) - self.lengths
        points = code_points("".join(entries))
        present = np.bincount(points, minlength=sys.maxunicode + 1) > 0
        self._letters = (present.cumsum(dtype=np.int32) - 1)[points]
        self.points = np.flatnonzero(present)
        self.alphabet = Alphabet("".join(map(chr, self.points)))
        self.folded = self.keys_of(self.alphabet.characters)  # each letter's key
        self._by_length: dict[int, tuple[np.ndarray, np.ndarray]] = {}

        owners = np.repeat(np.arange(len(entries), dtype=np.int32), self.lengths)
        folded = self.folded[self._letters]
        inside = owners[1:] == owners[:-1]
        keys = np.append(folded, pair_keys(folded[:-1], folded[1:])[inside])
        order = np.argsort(keys)
        self._keys, self.holders = keys[order], np.append(owners, owners[1:][inside])[order]

    def __len__(self) -> int:
        return len(self.lengths)

    def keys_of(self, text: str) -> np.ndarray:
        return np.array([ord(self._fold(c)[0]) for c in text], np.int64)

    def spans(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each key's stretch of `holders` starts and ends. It has a row for each use."""
        return np.searchsorted(self._keys, keys), np.searchsorted(self._keys, keys, "right")

    def letters(self, rows: np.ndarray) -> np.ndarray:
        """A column for each entry. What is past its length means nothing."""
        steps = np.arange(self.lengths[rows].max(initial=0))[:, None]
        return self._letters.take(self._starts[rows] + steps, mode="clip")

    def costs(self, written: str, errors: ErrorModel) -> np.ndarray:
        """A row for each written character: what it costs if each letter was meant."""
        costs = self.alphabet.costs(written, errors)
        costs[self.keys_of(written)[:, None] == self.folded] = OTHER_SPELLING_COST
        costs[code_points(written)[:, None] == self.points] = 0
        return costs

    def same_length(
        self, costs: np.ndarray, count: int, own_costs: np.ndarray | None = None
    ) -> np.ndarray:
        """The cheapest entries of the query's length, even if every character differs."""
        if len(costs) not in self._by_length:
            rows = np.flatnonzero(self.lengths == len(costs))
            letters = self._letters[self._starts[rows] + np.arange(len(costs))[:, None]]
            self._by_length[len(costs)] = rows, letters
        rows, letters = self._by_length[len(costs)]
        totals = np.zeros(len(rows), np.float32) if own_costs is None else own_costs[rows]
        for position_costs, position_letters in zip(costs, letters, strict=True):
            totals += position_costs.take(position_letters)
        return rows[best_first(-totals, count)]


def pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return (firsts + 1) << 21 | seconds
