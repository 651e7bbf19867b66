"""Edits that are being weighed, as arrays."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from glyph_hf.models.normalization import from_code_points

LONGEST_MEANT = 2  # symbols that an edit puts in
LONGEST_WRITTEN = 4  # and that it takes out


class Kind(IntEnum):
    """The error that an edit undoes."""

    WRONG = 0  # one character for another
    PARTICLE = 1  # one of 的, 地 and 得 for another
    HOMOPHONE = 2  # a word for another, with both characters wrong
    SWAPPED = 3
    MISSING = 4
    EXTRA = 5
    DOUBLED = 6  # a character or a word


class Candidates(NamedTuple):
    """Each puts some symbols in place of a batch's places from `starts` up to `ends`."""

    kinds: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    meant: np.ndarray  # a row of code points for each, padded with zeros

    @classmethod
    def of(cls, kind: Kind, starts: np.ndarray, length: int, *meant: np.ndarray) -> "Candidates":
        """`length` symbols give way to one from each of the columns `meant`."""
        rows = np.zeros((len(starts), LONGEST_MEANT), np.uint32)
        for column, points in enumerate(meant):
            rows[:, column] = points
        return cls(np.full(len(starts), kind, np.int8), starts, starts + length, rows)

    @classmethod
    def joined(cls, *parts: "Candidates") -> "Candidates":
        """Each edit once, in the text's order."""
        edits = cls(*map(np.concatenate, zip(*parts, strict=True)))
        keys = np.vstack([edits.meant.T, edits.ends, edits.starts])
        order = np.lexsort(keys)
        return edits.take(order[np.diff(keys[:, order], prepend=-1).any(0)])

    @property
    def written_lengths(self) -> np.ndarray:
        return self.ends - self.starts

    @property
    def meant_lengths(self) -> np.ndarray:
        return np.count_nonzero(self.meant, axis=1)

    def take(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(*(column[chosen] for column in self))

    def replacements(self) -> list[str]:
        """The symbols that each edit puts in."""
        text = from_code_points(self.meant.ravel())
        starts = range(0, len(text), LONGEST_MEANT)
        return [text[start : start + LONGEST_MEANT].rstrip("\0") for start in starts]

    def written_windows(self, points: np.ndarray, before: int, width: int) -> np.ndarray:
        """A row of `points` for each edit, that starts `before` it. Other pieces are zeros."""
        places = self.starts[:, None] + np.arange(-before, width - before)
        return within_piece(points.take(places, mode="wrap"), before)

    def edited_windows(self, points: np.ndarray, before: int, width: int) -> np.ndarray:
        """The same, once each edit is made."""
        steps = np.arange(-before, width - before)
        lengths = self.meant_lengths[:, None]
        later = self.ends[:, None] + steps - lengths
        windows = points.take(np.where(steps < 0, self.starts[:, None] + steps, later), mode="wrap")
        changed = windows[:, before : before + LONGEST_MEANT]
        np.copyto(changed, self.meant, where=self.meant > 0)
        return within_piece(windows, before)


def within_piece(windows: np.ndarray, column: int) -> np.ndarray:
    """With zeros from the nearest zero outwards, on either side of where a column starts."""
    for side in (windows[:, :column][:, ::-1], windows[:, column:]):
        side *= np.logical_and.accumulate(side > 0, axis=1)
    return windows


def best_of_each(groups: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores in each group, in rising order."""
    order = np.lexsort((-scores, groups))
    ordered_groups = groups[order]
    ranks = np.arange(len(order)) - np.searchsorted(ordered_groups, ordered_groups)
    return np.sort(order[ranks < count])
