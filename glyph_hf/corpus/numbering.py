"""Giving each distinct token a number, in the order that they first appear."""

from collections.abc import Sequence

import numpy as np

from glyph_hf.models.normalization import code_points
from glyph_hf.models.segmentation import MAX_WORD_LENGTH, Segmenter

# A token's key is the sum of its characters, each times the odd number for its place. Two tokens
# of one text then share a key about once in a billion texts of a million characters.
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=MAX_WORD_LENGTH, dtype=np.uint64) | 1


class Numbering(dict[str, int]):
    """Numbers strings as they first appear."""

    def __missing__(self, key: str) -> int:
        self[key] = len(self)
        return self[key]

    def of(self, keys: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


def numbered_tokens(segmenter: Segmenter, text: str) -> tuple[list[str], np.ndarray]:
    """A raw text's distinct tokens, and all its tokens as numbers among them.

    It works on arrays, since making a string of every token and looking it up in a dictionary
    takes longer than cutting the text does.
    """
    normalized = segmenter.normalize(text)
    if not len(lengths := segmenter.token_lengths(normalized)):
        return [], np.zeros(0, np.int32)
    starts = lengths.cumsum() - lengths
    places = np.arange(len(normalized)) - np.repeat(starts, lengths)
    terms = _MULTIPLIERS.take(places)
    terms *= code_points(normalized) + 1
    firsts = _first_positions(np.diff(terms.cumsum()[starts + lengths - 1], prepend=np.uint64(0)))
    is_first = firsts == np.arange(len(firsts))
    spans = map(slice, starts[is_first].tolist(), (starts + lengths)[is_first].tolist())
    return list(map(normalized.__getitem__, spans)), (is_first.cumsum(dtype=np.int32) - 1)[firsts]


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
