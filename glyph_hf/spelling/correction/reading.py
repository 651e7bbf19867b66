"""A batch as the n-grams read it: the model's, and those of the texts around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.ngrams import CONTEXT, ORDER
from glyph_hf.spelling.language.own_ngrams import OwnNgrams, adapted_log_chances

from .batch import Batch
from .candidates import LONGEST_MEANT, LONGEST_WRITTEN, Candidates

_LENGTHS = np.arange(1, ORDER + 1)[:, None, None]  # of the n-grams, along the counts' first axis


class NgramGains(NamedTuple):
    """The first three are logs of how much likelier each edit makes the text."""

    model: np.ndarray
    users_part: np.ndarray  # what a trained corrector's own n-grams add to the first model's
    own_part: np.ndarray  # what the texts' own n-grams add to the model's
    # By length from 2, edit and column: the other lines that have each n-gram. It is -1 for one
    # that the edit does not touch.
    written_counts: np.ndarray
    meant_counts: np.ndarray

    def take(self, chosen: np.ndarray) -> "NgramGains":
        return NgramGains(
            model=self.model[chosen],
            users_part=self.users_part[chosen],
            own_part=self.own_part[chosen],
            written_counts=self.written_counts[:, chosen],
            meant_counts=self.meant_counts[:, chosen],
        )


class Reading:
    """No line is evidence for what it writes itself.

    Attributes:
        groups: For each place, its text's group in `own`.
        counts: By length from 1, the other lines that have the n-gram that ends at each place.
        surprises: For each place, the negative log chance of its symbol, with `own` mixed in.
    """

    def __init__(self, batch: Batch, own: OwnNgrams, groups: np.ndarray) -> None:
        """`groups` has an item for each text."""
        self.batch = batch
        self.own = own
        self.groups = groups[batch.text_numbers(np.arange(len(batch.points)))]
        counts = (own.counts(batch.points, self.groups) - 1).clip(min=0)
        self.counts = counts
        padded = np.pad(counts, ((0, 0), (1, 0)))
        self.surprises = -adapted_log_chances(-batch.surprises, padded) * (batch.points > 0)

    def other_lines(self, words: Sequence[str], places: np.ndarray) -> np.ndarray:
        """How many have each word, or its end if it is long, in the group of each place."""
        ends = "".join(word[-ORDER:].rjust(ORDER, "\0") for word in words)
        windows = code_points(ends).reshape(-1, ORDER)
        counts = self.own.counts(windows, self.groups[places, None])
        return counts[np.count_nonzero(windows, axis=1) - 1, np.arange(len(words)), -1]

    def gains(self, edits: Candidates) -> NgramGains:
        batch = self.batch
        width = LONGEST_MEANT + CONTEXT
        windows = edits.edited_windows(batch.points, CONTEXT, CONTEXT + width)
        log_chances = batch.model.log_chances(windows)
        counts = self.own.counts(windows, self.groups[edits.starts, None])
        is_changed = _touching(edits.meant_lengths, np.arange(-CONTEXT, width))
        counts = (counts - ~is_changed).clip(min=0)
        is_scored = is_changed[-1, :, CONTEXT:] & (windows[:, CONTEXT:] > 0)

        steps = np.arange(LONGEST_WRITTEN + CONTEXT)
        places = (edits.starts[:, None] + steps).clip(max=len(batch.points) - 1)
        was_changed = _touching(edits.written_lengths, steps)
        was_changed &= edits.written_windows(batch.points, 0, len(steps)) > 0

        def gain(edited: np.ndarray, surprises: np.ndarray) -> np.ndarray:
            return (edited * is_scored).sum(1) + (surprises[places] * was_changed[-1]).sum(1)

        by_model = gain(log_chances.mixture, batch.surprises)
        adapted = adapted_log_chances(log_chances.mixture, counts)
        return NgramGains(
            model=by_model,
            users_part=by_model - gain(log_chances.base, batch.base_surprises),
            own_part=gain(adapted, self.surprises) - by_model,
            written_counts=np.where(was_changed, self.counts[:, places], -1)[1:],
            meant_counts=np.where(is_changed & (windows > 0), counts, -1)[1:],
        )


def _touching(lengths: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whether an n-gram that ends so many steps after an edit's start has any of its symbols.

    Where the edit has none, it is whether the n-gram crosses the join.
    """
    return (steps >= 0) & (steps - _LENGTHS + 1 < lengths[:, None])
