"""CBOW and skip-gram on a CPU: lock-free threads, a tile of four words at a time.

The kernel knows rows and weights, never architectures. A position is an index into the draws.
A tile is the words at the positions in `range(first, stop)`, and their windows together cover
`range(low, high)`. Within a tile, i numbers the words.
"""

import numpy as np
from numba import uint64

from glyph_hf.support.jit import kernel
from glyph_hf.training.word2vec.composition import Network
from glyph_hf.training.word2vec.sampling import Draws

from .cpu_prediction import pad_list, predict, prefetch_negatives, prefetch_words, reset_prefetches
from .cpu_scratch import Ring, Scratch
from .cpu_words import NO_SENSES, add_target_terms, compose_input, row_address, update_rows
from .emitter import TILE, address
from .simd import clear_row, gather_rows, scatter_rows


@kernel
def _reach(draws: Draws, first: int, stop: int) -> tuple[int, int]:
    """A tile's `low` and `high`."""
    low = first
    high = stop
    for position in range(first, stop):
        low = min(low, position - draws.left[position])
        high = max(high, position + draws.right[position] + 1)
    return low, high


@kernel
def _mark_windows(
    draws: Draws, first: int, stop: int, low: int, high: int, values: np.ndarray, marks: np.ndarray
) -> None:
    """marks[j, i] is `values[i]` if word `low + j` is in the window of word `first + i`, or 0."""
    clear_row(address(marks, 0), (high - low) * TILE)
    for position in range(first, stop):
        i = position - first
        window_start = position - draws.left[position]
        window_stop = position + draws.right[position] + 1
        for neighbour in range(window_start, window_stop):
            marks[uint64((neighbour - low) * TILE + i)] = values[i]
        marks[(position - low) * TILE + i] = 0


@kernel
def train_skipgram(
    network: Network, draws: Draws, window: int, block: int, rate: float, scratch: Scratch
) -> tuple[float, float]:
    """Each word predicts its window. Returns the summed loss and the number of predictions.

    `block` consecutive words share their negatives.
    """
    tile = scratch.tile
    loss = 0.0
    predictions = 0.0
    reset_prefetches(scratch)
    for first in range(0, len(draws.words), TILE):
        stop = min(first + TILE, len(draws.words))
        prefetch_words(network, draws, next_input=stop, next_target=stop + window, scratch=scratch)
        prefetch_negatives(network, draws, first, block, scratch)

        for i in range(TILE):
            tile.predictions[i] = 0
            tile.window_weights[i] = 1
        for position in range(first, stop):
            i = position - first
            compose_input(network, draws, position, i, address(tile.hidden, i), scratch)
            tile.predictions[i] = draws.left[position] + draws.right[position]
            predictions += tile.predictions[i]

        low, high = _reach(draws, first, stop)
        _mark_windows(draws, first, stop, low, high, tile.window_weights, scratch.outputs.positive)
        loss += predict(network, draws, low, high, first // block, rate, scratch)

        for i in range(stop - first):
            update_rows(
                network.table,
                network.inputs,
                word=draws.words[first + i],
                slot=i,
                gradient=address(tile.gradient, i),
                share=tile.step_shares[i],
                scratch=scratch,
            )
    return loss, predictions


@kernel
def _slot(ring: Ring, position: int) -> int:
    return position & (len(ring.vectors) - 1)


@kernel
def _enter_ring(network: Network, draws: Draws, start: int, stop: int, scratch: Scratch) -> None:
    """Compose the words at these positions, once for all the windows that they will be in."""
    inputs = network.inputs
    ring = scratch.ring
    for position in range(start, stop):
        word = draws.words[position]
        slot = _slot(ring, position)
        entry = inputs.start[word]
        is_single_row = inputs.start[word + 1] == entry + 1 and inputs.forward[entry] == 1
        if is_single_row:
            row = row_address(network.table, word, scratch.hot)
            ring.updates[slot] = inputs.update[entry]
            ring.vector_addresses[slot] = row
            ring.gradient_addresses[slot] = row
        else:
            ring.updates[slot] = 1
            ring.vector_addresses[slot] = address(ring.vectors, slot)
            ring.gradient_addresses[slot] = address(ring.gradients, slot)
            compose_input(network, draws, position, slot, ring.vector_addresses[slot], scratch)
            clear_row(ring.gradient_addresses[slot], network.table.shape[1])


@kernel
def _leave_ring(network: Network, draws: Draws, start: int, stop: int, scratch: Scratch) -> None:
    """Send the gradients that the words at these positions have gathered back to their rows."""
    ring = scratch.ring
    for position in range(start, stop):
        slot = _slot(ring, position)
        is_composed = ring.vector_addresses[slot] != ring.gradient_addresses[slot]
        if is_composed:
            update_rows(
                network.table,
                network.inputs,
                word=draws.words[position],
                slot=slot,
                gradient=ring.gradient_addresses[slot],
                share=np.float32(1),
                scratch=scratch,
            )


@kernel
def _mark_cbow_targets(draws: Draws, first: int, stop: int, scratch: Scratch) -> int:
    """A word is predicted from the mean of its window, if it has one. Returns how many are."""
    tile = scratch.tile
    predictions = 0
    for i in range(TILE):
        position = first + i
        window_size = draws.left[position] + draws.right[position] if position < stop else 0
        is_predicted = window_size > 0
        predictions += is_predicted
        tile.predictions[i] = is_predicted
        tile.window_weights[i] = np.float32(1) / np.float32(max(window_size, 1))
        for j in range(TILE):
            scratch.outputs.positive[j * TILE + i] = is_predicted and i == j
    return predictions


@kernel
def _average_windows(
    network: Network, draws: Draws, first: int, stop: int, low: int, high: int, scratch: Scratch
) -> None:
    """Set the tile's hidden vectors."""
    tile = scratch.tile
    ring = scratch.ring
    width = network.table.shape[1]
    _mark_windows(draws, first, stop, low, high, tile.window_weights, ring.weights)
    for position in range(low, high):
        ring.rows[uint64(position - low)] = ring.vector_addresses[uint64(_slot(ring, position))]
    pad_list(ring.rows, ring.weights, high - low, scratch.zero_row)
    clear_row(address(tile.hidden, 0), TILE * width)
    gather_rows(
        tile=address(tile.hidden, 0),
        weights=address(ring.weights, 0),
        rows=address(ring.rows, 0),
        count=high - low,
        width=width,
        ahead=address(scratch.prefetches.idle, 0),
    )
    for i in range(stop - first):
        add_target_terms(network, draws.words[first + i], address(tile.hidden, i), scratch)


@kernel
def _spread_gradients(
    network: Network, draws: Draws, first: int, stop: int, low: int, high: int, scratch: Scratch
) -> None:
    """As in word2vec, every word in a window gets the whole gradient, not its share of the mean."""
    tile = scratch.tile
    ring = scratch.ring
    _mark_windows(draws, first, stop, low, high, tile.step_shares, ring.weights)
    for position in range(low, high):
        slot = uint64(_slot(ring, position))
        j = uint64(position - low)
        ring.rows[j] = ring.gradient_addresses[slot]
        for i in range(uint64(TILE)):
            ring.weights[j * uint64(TILE) + i] *= ring.updates[slot]
    pad_list(ring.rows, ring.weights, high - low, scratch.zero_row)
    scatter_rows(
        tile=address(tile.gradient, 0),
        weights=address(ring.weights, 0),
        rows=address(ring.rows, 0),
        count=high - low,
        width=network.table.shape[1],
        ahead=address(scratch.prefetches.idle, 0),
    )
    for i in range(stop - first):
        update_rows(
            network.table,
            network.targets,
            word=draws.words[first + i],
            slot=NO_SENSES,
            gradient=address(tile.gradient, i),
            share=tile.step_shares[i],
            scratch=scratch,
        )


@kernel
def train_cbow(
    network: Network, draws: Draws, window: int, block: int, rate: float, scratch: Scratch
) -> tuple[float, float]:
    """Each word is predicted from its window. Returns the summed loss and the predictions.

    `block` consecutive words share their negatives.
    """
    loss = 0.0
    predictions = 0.0
    # The ring holds the words in `range(ring_start, ring_stop)`.
    ring_start = 0
    ring_stop = 0
    reset_prefetches(scratch)
    for first in range(0, len(draws.words), TILE):
        stop = min(first + TILE, len(draws.words))
        prefetch_words(network, draws, next_input=stop + window, next_target=stop, scratch=scratch)
        prefetch_negatives(network, draws, first, block, scratch)

        low, high = _reach(draws, first, stop)
        _leave_ring(network, draws, ring_start, first - window, scratch)
        ring_start = max(ring_start, first - window)
        _enter_ring(network, draws, ring_stop, high, scratch)
        ring_stop = max(ring_stop, high)

        predictions += _mark_cbow_targets(draws, first, stop, scratch)
        _average_windows(network, draws, first, stop, low, high, scratch)
        loss += predict(network, draws, first, stop, first // block, rate, scratch)
        _spread_gradients(network, draws, first, stop, low, high, scratch)
    _leave_ring(network, draws, ring_start, ring_stop, scratch)
    return loss, predictions
