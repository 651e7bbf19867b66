"""A CPU thread's working memory. A kernel cannot allocate, so all that it needs is made here."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.support.linear_algebra import aligned_rows
from glyph_hf.training.word2vec.composition import Network
from glyph_hf.training.word2vec.sampling import Sampler

from .emitter import GROUP, LANES, TILE

_HOT_ROWS = 128  # as many as `HotRows.slots` can number in int8
_FEWEST_ROWS_FOR_HOT = 64 * _HOT_ROWS  # in a smaller table, the threads share every row
_MARGIN = 64  # unused items on each side of an array, which fill its first and last cache lines
_STAMPS = 2048  # a power of two


class Tile(NamedTuple):
    """The `TILE` consecutive words that are being trained. Each array has an item for each."""

    hidden: np.ndarray  # the vector that is scored against the output rows
    gradient: np.ndarray
    predictions: np.ndarray  # how many targets it predicts
    window_weights: np.ndarray  # what each word of its window counts for
    squares: np.ndarray  # the squared length of its hidden vector, and then of its gradient
    step_sizes: np.ndarray  # summed over the output rows
    losses: np.ndarray
    step_shares: np.ndarray  # how much of its gradient it may take


class Outputs(NamedTuple):
    """The output rows that a tile is scored against: its targets, then the negatives."""

    rows: np.ndarray  # their addresses
    scales: np.ndarray  # what each row's step is multiplied by
    # These three hold a number for each row and each word of the tile.
    scores: np.ndarray  # and then the steps
    positive: np.ndarray  # how often the pair counts as true
    negative: np.ndarray  # how often it counts as false
    stamps: np.ndarray  # by a word's low bits, the last tile that had such a target


class Ring(NamedTuple):
    """CBOW's words within reach of the tile. A word's slot is the low bits of its position.

    A word that is a single row needs no copies: both of its addresses are that row's.
    """

    vectors: np.ndarray  # composed as the word enters
    gradients: np.ndarray  # gathered until it leaves
    vector_addresses: np.ndarray
    gradient_addresses: np.ndarray
    updates: np.ndarray  # what a gradient is multiplied by on its way to that address
    # The words in the tile's windows, listed for a product: an address and `TILE` weights each.
    rows: np.ndarray
    weights: np.ndarray


class Prefetches(NamedTuple):
    """The addresses of the rows to prefetch during each of a tile's products."""

    while_scoring: np.ndarray
    while_exchanging: np.ndarray
    idle: np.ndarray  # for the products that have nothing to fetch


class HotRows(NamedTuple):
    """The thread's private copies of the rows that every thread writes."""

    slots: np.ndarray  # for each row of the table, its row of `copies`, or -1
    copies: np.ndarray


class Scratch(NamedTuple):
    tile: Tile
    outputs: Outputs
    ring: Ring
    prefetches: Prefetches
    hot: HotRows
    zero_row: np.ndarray  # pads the lists of rows
    sense_context: np.ndarray  # the vector by which the cluster modes pick a sense
    picked_senses: np.ndarray  # by a word's slot in the tile or ring, and its entry
    negative_share: float  # the sampler's
    largest_step: float  # the sampler's


def hot_rows(network: Network, uses: np.ndarray, threads: int) -> np.ndarray:
    """The rows that would spend their time moving between the cores' caches."""
    if threads == 1 or len(network.senses.picks) or len(uses) <= _FEWEST_ROWS_FOR_HOT:
        return np.zeros(0, np.int64)
    return np.argsort(-uses, kind="stable")[:_HOT_ROWS]


def _unshared(dtype: type, *shape: int) -> np.ndarray:
    """Zeros that share no cache line with another thread's."""
    padded: np.ndarray = np.zeros(math.prod(shape) + 2 * _MARGIN, dtype)
    return padded[_MARGIN:-_MARGIN].reshape(shape)


def _make_tile(width: int) -> Tile:
    # Whole vectors are read and written, so the arrays have `LANES` numbers where `TILE` are used.
    return Tile(
        hidden=aligned_rows(TILE, width),
        gradient=aligned_rows(TILE, width),
        predictions=_unshared(np.float32, LANES),
        window_weights=_unshared(np.float32, LANES),
        squares=_unshared(np.float32, LANES),
        step_sizes=_unshared(np.float32, LANES),
        losses=_unshared(np.float32, LANES),
        step_shares=_unshared(np.float32, LANES),
    )


def _make_outputs(longest_list: int) -> Outputs:
    return Outputs(
        rows=_unshared(np.int64, longest_list),
        scales=_unshared(np.float32, longest_list + LANES),
        scores=_unshared(np.float32, longest_list * TILE),
        positive=_unshared(np.float32, longest_list * TILE),
        negative=_unshared(np.float32, longest_list * TILE),
        stamps=_unshared(np.int32, _STAMPS),
    )


def _make_ring(size: int, width: int, longest_list: int) -> Ring:
    return Ring(
        vectors=aligned_rows(size, width),
        gradients=aligned_rows(size, width),
        vector_addresses=_unshared(np.int64, size),
        gradient_addresses=_unshared(np.int64, size),
        updates=_unshared(np.float32, size),
        rows=_unshared(np.int64, longest_list),
        weights=_unshared(np.float32, longest_list * TILE),
    )


def make_scratch(
    network: Network, sampler: Sampler, hot: Sequence[int] | np.ndarray = ()
) -> Scratch:
    """`hot` lists the rows of the table that the thread has private copies of."""
    row_count, width = network.table.shape
    ring_size = 1 << (2 * sampler.window + TILE).bit_length()
    # A tile's windows and negatives, with room for padding and for the next tile's prefetches.
    longest_list = ring_size + sampler.negatives + GROUP + 3 * TILE
    most_entries = np.diff(network.inputs.start).max()
    slots = np.full(row_count, -1, np.int8)
    slots[np.asarray(hot, int)] = np.arange(len(hot))
    return Scratch(
        tile=_make_tile(width),
        outputs=_make_outputs(longest_list),
        ring=_make_ring(ring_size, width, longest_list),
        prefetches=Prefetches(
            while_scoring=_unshared(np.int64, longest_list),
            while_exchanging=_unshared(np.int64, longest_list),
            idle=_unshared(np.int64, longest_list),
        ),
        hot=HotRows(slots=slots, copies=aligned_rows(max(len(hot), 1), width)),
        zero_row=aligned_rows(1, width),
        sense_context=aligned_rows(1, width),
        picked_senses=_unshared(np.int32, ring_size, most_entries),
        negative_share=sampler.negative_share,
        largest_step=sampler.largest_step,
    )
