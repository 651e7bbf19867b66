"""XXH32 with seed 0, as its specification has it. Stored indexes know Latin words by this hash."""

from typing import Any

import numpy as np
from numba import uint32, uint64

from .basics import kernel

_PRIME_1 = 0x9E3779B1
_PRIME_2 = 0x85EBCA77
_PRIME_3 = 0xC2B2AE3D
_PRIME_4 = 0x27D4EB2F
_PRIME_5 = 0x165667B1
_STRIPE = 16  # bytes
_LANE = 4


@kernel
def _rotated(value: Any, bits: int) -> Any:
    low = uint64(uint32(value))
    return np.int64(uint32(low << uint64(bits) | low >> uint64(32 - bits)))


@kernel
def _lane(data: np.ndarray, start: int) -> int:
    value: Any = 0
    for byte in range(_LANE):
        value |= np.int64(data[start + byte]) << 8 * byte
    return value


@kernel
def _round(accumulator: int, data: np.ndarray, start: int) -> int:
    return _rotated(accumulator + _lane(data, start) * _PRIME_2, 13) * _PRIME_1


@kernel
def _shifted_in(value: int, bits: int) -> int:
    low = value & 0xFFFFFFFF
    return low ^ low >> bits


@kernel
def xxh32(data: np.ndarray, length: int) -> int:
    """Of the first `length` bytes. Only the low 32 bits of any number here count."""
    done = 0
    state = _PRIME_5
    if length >= _STRIPE:
        first = _PRIME_1 + _PRIME_2
        second = _PRIME_2
        third = 0
        fourth = -_PRIME_1
        while done + _STRIPE <= length:
            first = _round(first, data, done)
            second = _round(second, data, done + _LANE)
            third = _round(third, data, done + 2 * _LANE)
            fourth = _round(fourth, data, done + 3 * _LANE)
            done += _STRIPE
        state = (
            _rotated(first, 1) + _rotated(second, 7) + _rotated(third, 12) + _rotated(fourth, 18)
        )
    state += length
    while done + _LANE <= length:
        state = _rotated(state + _lane(data, done) * _PRIME_3, 17) * _PRIME_4
        done += _LANE
    for position in range(done, length):
        state = _rotated(state + np.int64(data[position]) * _PRIME_5, 11) * _PRIME_1
    state = _shifted_in(state, 15) * _PRIME_2
    state = _shifted_in(state, 13) * _PRIME_3
    return _shifted_in(state, 16)
