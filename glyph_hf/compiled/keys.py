"""A word's key, which is a 64-bit hash of its spelling, and tables that find a number by key.

Two words share a key in about one of ten million corpora that have a million different words each.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.models.normalization import code_points

from .native import Kernel

MISSING = -1
KEY, VALUE = range(2)  # the columns of a table's slots. A key is never 0, which marks a free slot
_FEWEST_SLOT_BITS = 4
NUMBER_MULTIPLIER = 0x61C8864680B583EB  # any large odd number would do


def keys_of_numbers(numbers: np.ndarray) -> np.ndarray:
    """A key for each number but 0. No two numbers share one."""
    return numbers * np.int64(NUMBER_MULTIPLIER)


class Tokens(NamedTuple):
    """Token t is `points[edges[t]:edges[t + 1]]`."""

    points: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, words: Sequence[str]) -> "Tokens":
        edges = np.zeros(len(words) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, words), np.int64, len(words)), out=edges[1:])
        return cls(code_points("".join(words)), edges)

    def keys(self) -> np.ndarray:
        keys = np.empty(len(self.edges) - 1, np.int64)
        Kernel("keys.find_keys")(self, keys)
        return keys

    def line_starts(self) -> np.ndarray:
        """The first token that starts in each line, and then the number of tokens."""
        later_lines = np.flatnonzero(self.points == ord("\n")) + 1
        first_tokens = np.searchsorted(self.edges, later_lines)
        return np.concatenate([[0], first_tokens, [len(self.edges) - 1]])

    def spelled(self, text: str, numbers: np.ndarray) -> list[str]:
        """Some of the tokens as strings. `text` is what `points` spells."""
        spans = map(slice, self.edges[numbers].tolist(), self.edges[numbers + 1].tolist())
        return list(map(text.__getitem__, spans))


class KeyTable(NamedTuple):
    """A hash table with linear probing. A key's high bits give its first slot."""

    slots: np.ndarray
    shift: int

    @classmethod
    def with_room_for(cls, count: int) -> "KeyTable":
        bits = max((count + count // 2).bit_length(), _FEWEST_SLOT_BITS)
        return cls(np.zeros((1 << bits, 2), np.int64), shift=64 - bits)

    @classmethod
    def of(cls, keys: np.ndarray, values: np.ndarray | None = None) -> "KeyTable":
        """A key that is repeated keeps its first value. By default, that is its position."""
        table = cls.with_room_for(len(keys))
        table.add(keys, np.arange(len(keys)) if values is None else values)
        return table

    def add(self, keys: np.ndarray, values: np.ndarray) -> None:
        Kernel("keys.add_keys")(self, keys, values.astype(np.int64, copy=False))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's value, or `MISSING`."""
        values = np.empty(len(keys), np.int64)
        Kernel("keys.look_up_keys")(self, keys, values)
        return values


class Numbered(NamedTuple):
    numbers: np.ndarray  # of each key
    new: np.ndarray  # where each key that had no number first stands


class KeyNumbering:
    """Numbers keys in the order that they first appear."""

    def __init__(self) -> None:
        self._table = KeyTable.with_room_for(0)
        self._count = 0

    def of(self, keys: np.ndarray) -> Numbered:
        self._make_room(self._count + len(keys))
        numbers = np.empty(len(keys), np.int32)
        new = np.empty(len(keys), np.int64)
        new_count = Kernel("keys.number_keys")(self._table, self._count, keys, numbers, new)
        self._count += new_count
        return Numbered(numbers, new[:new_count])

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number, or `MISSING`."""
        return self._table.find(keys)

    def _make_room(self, count: int) -> None:
        slots = self._table.slots
        if count + count // 4 >= len(slots):
            used = slots[:, KEY] != 0
            self._table = KeyTable.with_room_for(count)
            self._table.add(slots[used, KEY], slots[used, VALUE])
