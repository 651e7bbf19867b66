"""Floats as int8 codes, with a scale for each row or column."""

from typing import NamedTuple

import numpy as np

_LARGEST_CODE = 127
_SMALLEST_MAGNITUDE = 1e-30  # so that a row of zeros has a scale to divide by


class Quantized(NamedTuple):
    codes: np.ndarray
    scales: np.ndarray  # `codes * scales` gives the values back


def quantize(values: np.ndarray, axis: int = 1) -> Quantized:
    """The values along `axis` share a scale, so by default each row has one."""
    largest = np.abs(values).max(axis, keepdims=True, initial=_SMALLEST_MAGNITUDE)
    scales = largest / _LARGEST_CODE
    return Quantized(np.rint(values / scales).astype(np.int8), scales)
