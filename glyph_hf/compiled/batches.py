"""Sharing texts out among the cores."""

from collections.abc import Callable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from glyph_hf.support.machine import usable_cores

_CHARACTERS_AT_ONCE = 1 << 17  # few enough for their arrays to stay in the cache
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def batches(texts: Sequence[Sized]) -> list[slice]:
    """Runs of texts that are long enough to be worth a call, and short enough to hold as arrays."""
    batch_numbers = (
        np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    ).cumsum() // _CHARACTERS_AT_ONCE
    changes = np.flatnonzero(np.diff(batch_numbers)) + 1
    edges = [0, *changes.tolist(), len(texts)]
    return [slice(start, end) for start, end in pairwise(edges) if start < end]


def on_every_core(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`map` on threads, for work that mostly runs without the interpreter's lock."""
    if len(items) < 2:
        return list(map(work, items))
    pool = ThreadPoolExecutor(usable_cores())
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)  # so that an error or Ctrl-C does not wait for the rest
