"""Giving each distinct token a number, in the order that they first appear."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.models.normalization import code_points
from glyph_hf.models.segmentation import MAX_WORD_LENGTH, Segmenter

# A token's key is the sum of its characters, each times the odd number for its place. Two tokens
# then share a key in about one of ten million corpora that have a million different tokens each.
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=MAX_WORD_LENGTH, dtype=np.uint64) | 1
_FEWEST_SLOT_BITS = 4


class Numbering(dict[str, int]):
    """Numbers strings as they first appear."""

    def __missing__(self, key: str) -> int:
        self[key] = len(self)
        return self[key]

    def of(self, keys: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


class Cut(NamedTuple):
    """A text's tokens in arrays, since making a string of each takes longer than cutting does."""

    text: str  # normalised
    # Of each distinct token: its key, which is the same in every text, and where it first occurs.
    keys: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    numbers: np.ndarray  # every token, as a number among the distinct ones

    def spelled(self, which: np.ndarray | slice = slice(None)) -> list[str]:
        """The distinct tokens as strings, or those of them that `which` picks."""
        spans = map(slice, self.starts[which].tolist(), self.ends[which].tolist())
        return list(map(self.text.__getitem__, spans))


def cut_text(segmenter: Segmenter, text: str, close_up: bool = False) -> Cut:
    """A corpus's spaces end words. With `close_up`, those between Han characters do not."""
    normalized = segmenter.normalize(text)
    if close_up:
        normalized = segmenter.closed_up(normalized)
    lengths = segmenter.token_lengths(normalized)
    ends = lengths.cumsum()
    starts = ends - lengths
    keys = _token_keys(normalized, starts, ends, lengths)
    firsts = _first_positions(keys)
    is_first = firsts == np.arange(len(firsts))
    return Cut(
        text=normalized,
        keys=keys[is_first],
        starts=starts[is_first],
        ends=ends[is_first],
        numbers=(is_first.cumsum(dtype=np.int32) - 1)[firsts],
    )


class NumberedTokens(NamedTuple):
    distinct: list[str]
    numbers: np.ndarray  # every token, as a place in `distinct`


def numbered_tokens(segmenter: Segmenter, text: str, close_up: bool = False) -> NumberedTokens:
    """As `cut_text`, with the distinct tokens spelled out."""
    cut = cut_text(segmenter, text, close_up)
    return NumberedTokens(cut.spelled(), cut.numbers)


def _token_keys(text: str, starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    places_in_token = np.arange(len(text)) - np.repeat(starts, lengths)
    terms = _MULTIPLIERS.take(places_in_token)
    terms *= code_points(text) + 1  # so that a NUL counts too
    running_sums = terms.cumsum(out=terms)
    return np.diff(running_sums[ends - 1], prepend=np.uint64(0))


def _first_positions(keys: np.ndarray) -> np.ndarray:
    """For each key, the position at which it first occurs.

    The keys are hashed into slots, and the earliest in each slot wins it. Those that lose their
    slot to a different key are hashed again, until none is left.
    """
    firsts = np.empty(len(keys), np.intp)
    waiting = np.arange(len(keys))
    hashes = keys
    while len(waiting):
        slot_bits = max(len(waiting).bit_length() - 1, _FEWEST_SLOT_BITS)
        hashes = hashes * _MULTIPLIERS[0]
        slots = (hashes >> np.uint64(64 - slot_bits)).view(np.int64)
        earliest_in_slot = np.full(1 << slot_bits, len(keys))
        np.minimum.at(earliest_in_slot, slots, waiting)
        winners = earliest_in_slot[slots]
        firsts[waiting] = winners
        losers = np.flatnonzero(keys[winners] != keys[waiting])
        waiting = waiting[losers]
        hashes = hashes[losers]
    return firsts
