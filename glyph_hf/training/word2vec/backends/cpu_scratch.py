"""A CPU thread's working memory, and its own copies of the rows that every thread writes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from glyph_hf.support.linear_algebra import aligned_rows
from glyph_hf.training.word2vec.composition import Network
from glyph_hf.training.word2vec.sampling import Sampler

from .emitter import COLUMNS, LANES, TILE

_PRIVATE_ROWS = 128
_MARGIN = 64


class Scratch(NamedTuple):
    hidden: np.ndarray
    gradient: np.ndarray
    # CBOW's rings: the composed words in the window, and the gradient that each has gathered.
    composed: np.ndarray
    gathered: np.ndarray
    places: np.ndarray  # the addresses of both, which for a plain word are its table row's
    ring_updates: np.ndarray  # what a gradient is multiplied by on its way to the second of those
    spare: np.ndarray  # a context for the cluster modes, and a row of zeros to pad lists with
    picked: np.ndarray
    rows: np.ndarray
    ahead: np.ndarray  # rows to prefetch, during each of a tile's products
    scores: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    scales: np.ndarray
    shares: np.ndarray
    pairs: np.ndarray
    squares: np.ndarray
    errors: np.ndarray
    stamps: np.ndarray  # by a word's low bits, the last tile that had such a target
    slots: np.ndarray  # for each row of the table, its row of `private`, or -1
    private: np.ndarray
    negative_share: float
    largest_step: float


def _alone(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Zeros that share no cache line with another thread's."""
    return np.zeros(math.prod(shape) + 2 * _MARGIN, dtype)[_MARGIN:-_MARGIN].reshape(shape)


def hot_rows(network: Network, uses: np.ndarray, threads: int) -> np.ndarray:
    """The rows that would spend their time moving between the cores' caches."""
    shared = threads > 1 and not len(network.senses.picks) and len(uses) > 64 * _PRIVATE_ROWS
    return np.argsort(-uses, kind="stable")[: _PRIVATE_ROWS * shared]


def make_scratch(
    network: Network, sampler: Sampler, hot: Sequence[int] | np.ndarray = ()
) -> Scratch:
    width = network.table.shape[1]
    ring = 1 << (2 * sampler.window + TILE).bit_length()
    rows = ring + sampler.negatives + COLUMNS + 3 * TILE
    slots = np.full(len(network.table), -1, np.int8)
    slots[np.asarray(hot, int)] = np.arange(len(hot))
    fields: list[Any] = [
        *(aligned_rows(count, width) for count in (TILE, TILE, ring, ring)),
        _alone((2, ring), np.int64),
        _alone((ring,), np.float32),
        aligned_rows(2, width),
        _alone((ring, np.diff(network.inputs.start).max()), np.int32),
        _alone((rows,), np.int64),
        _alone((4, rows), np.int64),
        *_alone((5, rows * TILE), np.float32),
        *_alone((3, LANES), np.float32),
        _alone((2048,), np.int32),
        slots,
        aligned_rows(max(len(hot), 1), width),
        sampler.negative_share,
        sampler.largest_step,
    ]
    return Scratch(*fields)
