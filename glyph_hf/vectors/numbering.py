"""Giving each distinct token a number, in the order that they first appear."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.models.normalization import code_points
from glyph_hf.models.segmentation import MAX_WORD_LENGTH, Segmenter

# A token's key is the sum of its characters, each times the odd number for its place. Two tokens
# then share a key in about one of ten million corpora that have a million different tokens each.
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=MAX_WORD_LENGTH, dtype=np.uint64) | 1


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
        spans = map(slice, self.starts[which].tolist(), self.ends[which].tolist())
        return list(map(self.text.__getitem__, spans))


def cut_text(segmenter: Segmenter, text: str, close_up: bool = False) -> Cut:
    """A corpus's spaces end words. With `close_up`, those between Han characters do not."""
    normalized = segmenter.normalize(text)
    normalized = segmenter.closed_up(normalized) if close_up else normalized
    lengths = segmenter.token_lengths(normalized)
    ends = lengths.cumsum()
    starts = ends - lengths
    terms = _MULTIPLIERS.take(np.arange(len(normalized)) - np.repeat(starts, lengths))
    terms *= code_points(normalized) + 1
    keys = np.diff(terms.cumsum(out=terms)[ends - 1], prepend=np.uint64(0))
    firsts = _first_positions(keys)
    is_first = firsts == np.arange(len(firsts))
    numbers = (is_first.cumsum(dtype=np.int32) - 1)[firsts]
    return Cut(normalized, keys[is_first], starts[is_first], ends[is_first], numbers)


def numbered_tokens(
    segmenter: Segmenter, text: str, close_up: bool = False
) -> tuple[list[str], np.ndarray]:
    """A raw text's distinct tokens, and all its tokens as numbers among them."""
    cut = cut_text(segmenter, text, close_up)
    return cut.spelled(), cut.numbers


def _first_positions(keys: np.ndarray) -> np.ndarray:
    """Where each key first occurs. Those that lose their slot in a hash table try another."""
    firsts, waiting = np.empty(len(keys), np.intp), np.arange(len(keys))
    hashes = keys
    while len(waiting):
        bits = max(len(waiting).bit_length() - 1, 4)
        hashes = hashes * _MULTIPLIERS[0]
        slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
        table = np.full(1 << bits, len(keys))
        np.minimum.at(table, slots, waiting)
        firsts[waiting] = holders = table[slots]
        lost = np.flatnonzero(keys[holders] != keys[waiting])
        waiting, hashes = waiting[lost], hashes[lost]
    return firsts
