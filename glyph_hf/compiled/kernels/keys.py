"""The kernels of `compiled/keys.py`.

Here and in the other kernels, an index is cast to `uint64` to spare Numba's test for a negative.
"""

from typing import Any

import numpy as np
from numba import int64, uint64

from glyph_hf.compiled.keys import KEY, MISSING, VALUE, KeyTable, Tokens

from .basics import kernel, prefetch

EMPTY_KEY = 1  # that of no characters
_MULTIPLIER = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio
_KEYS_AHEAD = 16  # how early a key's slot is prefetched


@kernel
def extended(key: int, point: int) -> Any:
    """The key of a spelling with one more character."""
    bits = (uint64(key) + (uint64(point) << uint64(1))) * uint64(_MULTIPLIER)
    return int64((bits ^ (bits >> uint64(31))) | uint64(1))


@kernel
def key_of(points: np.ndarray, start: int, stop: int) -> int:
    key = EMPTY_KEY
    for position in range(start, stop):
        key = extended(key, points[uint64(position)])
    return key


@kernel
def first_slot(key: int, shift: int) -> Any:
    return int64(uint64(key) >> uint64(shift))


@kernel
def slot_of(table: KeyTable, key: int) -> int:
    """Where the key is, or else the free slot where it would go."""
    slot = first_slot(key, table.shift)
    while table.slots[uint64(slot), KEY] != key and table.slots[uint64(slot), KEY] != 0:
        slot = (slot + 1) & (len(table.slots) - 1)
    return slot


@kernel
def look_up(table: KeyTable, key: int) -> int:
    slot = uint64(slot_of(table, key))
    return table.slots[slot, VALUE] if table.slots[slot, KEY] else MISSING


@kernel
def prefetch_key(table: KeyTable, key: int) -> None:
    prefetch(table.slots, 2 * first_slot(key, table.shift))


@kernel
def find_keys(tokens: Tokens, keys: np.ndarray) -> int:
    for token in range(len(keys)):
        keys[token] = key_of(tokens.points, tokens.edges[token], tokens.edges[token + 1])
    return 0


@kernel
def add_keys(table: KeyTable, keys: np.ndarray, values: np.ndarray) -> int:
    for position in range(len(keys)):
        prefetch_key(table, keys[min(position + _KEYS_AHEAD, len(keys) - 1)])
        slot = slot_of(table, keys[position])
        if not table.slots[slot, KEY]:
            table.slots[slot, KEY] = keys[position]
            table.slots[slot, VALUE] = values[position]
    return 0


@kernel
def number_keys(
    table: KeyTable, first_number: int, keys: np.ndarray, numbers: np.ndarray, new: np.ndarray
) -> int:
    """Returns how many keys were new."""
    new_count = 0
    for position in range(len(keys)):
        prefetch_key(table, keys[min(position + _KEYS_AHEAD, len(keys) - 1)])
        slot = uint64(slot_of(table, keys[position]))
        if not table.slots[slot, KEY]:
            table.slots[slot, KEY] = keys[position]
            table.slots[slot, VALUE] = first_number + new_count
            new[new_count] = position
            new_count += 1
        numbers[position] = table.slots[slot, VALUE]
    return new_count


@kernel
def look_up_keys(table: KeyTable, keys: np.ndarray, values: np.ndarray) -> int:
    for position in range(len(keys)):
        prefetch_key(table, keys[min(position + _KEYS_AHEAD, len(keys) - 1)])
        values[position] = look_up(table, keys[position])
    return 0
