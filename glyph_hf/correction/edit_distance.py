"""The entries of a long list that a misspelt string is closest to."""

import sys
from collections.abc import Callable, Sequence

import numpy as np

from glyph_hf.hanzi.confusions import Alphabet, ErrorModel
from glyph_hf.models.normalization import code_points
from glyph_hf.support.linear_algebra import best_first

GAP_COST = 13.0  # of a missing or an extra character
SWAP_COST = 9.0
OTHER_SPELLING_COST = 0.5  # of the same character in another script, form or case
_SHORTLIST = 100
_ENTRIES_PER_SHORTLISTED = 1000  # a longer list has more entries that share a query's characters


class Entries:
    def __init__(
        self, entries: Sequence[str], fold: Callable[[str], str], own_costs: np.ndarray
    ) -> None:
        """`own_costs`, from 0 for the commonest, says how unlikely each entry is to be meant."""
        self._fold, self._own_costs = fold, own_costs
        self._lengths = np.fromiter(map(len, entries), np.int32, len(entries))
        self._starts = self._lengths.cumsum(dtype=np.int64) - self._lengths
        points = code_points("".join(entries))
        present = np.bincount(points, minlength=sys.maxunicode + 1) > 0
        self._letters = (present.cumsum(dtype=np.int32) - 1)[points]
        self._points = np.flatnonzero(present)
        self.alphabet = Alphabet("".join(map(chr, self._points)))
        self._folded = self._folded_points(self.alphabet.characters)
        self._by_length: dict[int, tuple[np.ndarray, np.ndarray]] = {}

        owners = np.repeat(np.arange(len(entries), dtype=np.int32), self._lengths)
        folded = self._folded[self._letters]
        inside = owners[1:] == owners[:-1]
        keys = np.append(folded, _pairs(folded)[inside])
        order = np.argsort(keys)
        self._keys, self._holders = keys[order], np.append(owners, owners[1:][inside])[order]

    def _folded_points(self, text: str) -> np.ndarray:
        return np.array([ord(self._fold(c)[0]) for c in text], np.int64)

    def closest(
        self, written: str, errors: ErrorModel, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """At least `count` likely entries if there are so many, and what each one's edits cost."""
        costs, folded = self.alphabet.costs(written, errors), self._folded_points(written)
        costs[folded[:, None] == self._folded] = OTHER_SPELLING_COST
        costs[code_points(written)[:, None] == self._points] = 0
        count += max(_SHORTLIST, len(self._lengths) // _ENTRIES_PER_SHORTLISTED)
        own = errors.frequency * self._own_costs
        rows = np.union1d(self._same_length(costs, own, count), self._sharing(folded, own, count))
        return rows, self._edit_costs(costs, rows)

    def _same_length(self, costs: np.ndarray, own: np.ndarray, count: int) -> np.ndarray:
        """The cheapest entries of the query's length, even if every character differs."""
        if len(costs) not in self._by_length:
            rows = np.flatnonzero(self._lengths == len(costs))
            letters = self._letters[self._starts[rows] + np.arange(len(costs))[:, None]]
            self._by_length[len(costs)] = rows, letters
        rows, letters = self._by_length[len(costs)]
        totals = own[rows]
        for position_costs, position_letters in zip(costs, letters, strict=True):
            totals += position_costs.take(position_letters)
        return rows[best_first(-totals, count)]

    def _sharing(self, folded: np.ndarray, own: np.ndarray, count: int) -> np.ndarray:
        """The entries with the most of the query's characters and pairs, wherever they are."""
        keys, times = np.unique(np.append(folded, _pairs(folded)), return_counts=True)
        spans = zip(*(np.searchsorted(self._keys, keys, s) for s in ("left", "right")), strict=True)
        shared = np.zeros(len(self._lengths), np.int16)
        for (start, end), repeats in zip(spans, times, strict=True):
            holders = self._holders[start:end]
            if repeats == 1:
                shared[holders] += 1
            else:
                holders, held = np.unique(holders, return_counts=True)
                shared[holders] += np.minimum(held, repeats).astype(np.int16)
        rows = np.flatnonzero(shared.astype(bool))
        rows = rows[self._lengths[rows] <= 3 * len(folded) + 2]
        # One edit spoils a character and its two pairs, so a third of those missing are edits.
        edits = (2 * np.maximum(self._lengths[rows], len(folded)) - shared[rows]) / 3
        return rows[best_first(-GAP_COST * edits - own[rows], count)]

    def _edit_costs(self, costs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The weighted Damerau-Levenshtein distance, for all the entries at once."""
        lengths = self._lengths[rows]
        steps = np.arange(lengths.max(initial=0) + 1)[:, None]
        letters = self._letters.take(self._starts[rows] + steps[:-1], mode="clip")
        gaps = np.broadcast_to(np.float32(GAP_COST) * steps, (len(steps), len(rows)))
        before_last, last, last_costs = gaps, gaps, None
        for position_costs in costs:
            replacing, row = position_costs[letters], last + GAP_COST
            row[1:] = np.minimum(row[1:], last[:-1] + replacing)
            if last_costs is not None:
                swapped = before_last[:-2] + SWAP_COST + replacing[:-1] + last_costs[1:]
                row[2:] = np.minimum(row[2:], swapped)
            row = np.minimum.accumulate(row - gaps) + gaps  # any run of missing characters
            before_last, last, last_costs = last, row, replacing
        return last[lengths, np.arange(len(rows))]


def _pairs(points: np.ndarray) -> np.ndarray:
    return (points[:-1] + 1) << 21 | points[1:]
