"""CBOW and skip-gram on a CPU: lock-free threads, four words at a time.

The kernel knows rows and weights, never architectures. A word is composed once, as it enters
the window, and its gradient is written back once, as it leaves.
"""

import numpy as np
from numba import uint64

from glyph_hf.support.jit import kernel
from glyph_hf.training.word2vec.composition import Composition, Network
from glyph_hf.training.word2vec.sampling import Draws

from .cpu_scratch import Scratch
from .cpu_senses import pick_senses
from .emitter import COLUMNS, LANES, TILE, address
from .simd import (
    add_row,
    clear_row,
    exchange_rows,
    find_steps,
    gather_rows,
    repeat_weights,
    scatter_rows,
    score_rows,
    set_row,
    square_lengths,
)

_F = np.float32
_SCORING, _EXCHANGING, _GATHERING, _SCATTERING = range(4)


@kernel
def _place(table: np.ndarray, row: int, scratch: Scratch) -> int:
    slot = scratch.slots[uint64(row)]
    return address(table, row) if slot < 0 else address(scratch.private, np.int64(slot))


@kernel
def _row(parts: Composition, word: int, entry: int, slot: int, scratch: Scratch) -> int:
    """`slot` says which senses were picked for the word, if it is an input."""
    return parts.row[entry] + (scratch.picked[slot, entry - parts.start[word]] if slot >= 0 else 0)


@kernel
def _add_rows(
    table: np.ndarray,
    parts: Composition,
    word: int,
    skipped: int,
    slot: int,
    vector: int,
    scratch: Scratch,
) -> None:
    for entry in range(parts.start[word] + skipped, parts.start[word + 1]):
        row = _place(table, _row(parts, word, entry, slot, scratch), scratch)
        add_row((vector, parts.forward[entry], row, table.shape[1]))


@kernel
def _update_rows(
    table: np.ndarray,
    parts: Composition,
    word: int,
    slot: int,
    gradient: int,
    scale: float,
    scratch: Scratch,
) -> None:
    for entry in range(parts.start[word], parts.start[word + 1]):
        if parts.update[entry] != 0:
            row = _place(table, _row(parts, word, entry, slot, scratch), scratch)
            add_row((row, scale * parts.update[entry], gradient, table.shape[1]))


@kernel
def _compose(
    network: Network, draws: Draws, at: int, slot: int, vector: int, scratch: Scratch
) -> None:
    table, inputs, word = network.table, network.inputs, draws.words[at]
    if len(network.senses.picks):
        pick_senses(network, draws, at, slot, scratch)
    set_row(
        (vector, inputs.forward[inputs.start[word]], _place(table, word, scratch), table.shape[1])
    )
    _add_rows(table, inputs, word, 1, slot, vector, scratch)


@kernel
def _pad(count: int, weights: np.ndarray, scratch: Scratch) -> None:
    for j in range(uint64(count), uint64(count + COLUMNS - 1)):
        scratch.rows[j] = address(scratch.spare, 1)
    clear_row((address(weights, count * TILE), LANES))


@kernel
def _list_outputs(
    network: Network, draws: Draws, low: int, high: int, block: int, scratch: Scratch
) -> int:
    """The targets' rows, then the negatives', and how often each counts against each word."""
    rows, stamps = scratch.rows, scratch.stamps
    positive, negative = scratch.positive, scratch.negative
    targets, share = high - low, _F(scratch.negative_share)
    count = targets + draws.negatives.shape[1]
    clear_row((address(negative, 0), targets * TILE))
    clear_row((address(positive, targets * TILE), (count - targets + COLUMNS) * TILE))
    noise = address(negative, targets * TILE)
    repeat_weights((noise, share, address(scratch.pairs, 0), count - targets))
    _pad(count, negative, scratch)
    for j in range(count):
        word = draws.words[low + j] if j < targets else draws.negatives[block, j - targets]
        rows[uint64(j)] = _place(network.table, network.first_output + word, scratch)
        scratch.scales[uint64(j)] = network.output_rates[uint64(word)]
        if j < targets:
            stamps[word & (len(stamps) - 1)] = low
            continue
        for target in range(targets if stamps[word & (len(stamps) - 1)] == low else 0):
            if rows[target] == rows[j]:  # a negative is skipped where it is the target
                for i in range(TILE):
                    negative[j * TILE + i] -= share * positive[target * TILE + i]
    return count


@kernel
def _predict(
    network: Network, draws: Draws, low: int, high: int, block: int, rate: float, scratch: Scratch
) -> float:
    """Score the tile against the words from `low` to `high` and the block's negatives.

    Updates the output rows and returns the loss. It leaves the tile's step in `scratch.gradient`,
    and in `scratch.errors` the share of that step which each word may take.
    """
    scores, squares, errors = scratch.scores, scratch.squares, scratch.errors
    width, limit = network.table.shape[1], _F(scratch.largest_step)
    count = _list_outputs(network, draws, low, high, block, scratch)
    hidden, gradient = address(scratch.hidden, 0), address(scratch.gradient, 0)
    others = (address(scratch.rows, 0), count, width)
    score_rows((address(scores, 0), hidden, address(scratch.ahead, _SCORING), *others))
    square_lengths((address(squares, 0), hidden, width))
    labels = address(scratch.positive, 0), address(scratch.negative, 0)
    sums = address(scratch.scales, 0), address(squares, 0), address(errors, 0)
    find_steps((address(scores, 0), *labels, *sums, count, rate, limit))
    clear_row((gradient, TILE * width))
    steps = (address(scores, 0), address(scratch.scales, 0))
    exchange_rows((gradient, hidden, *steps, address(scratch.ahead, _EXCHANGING), *others))
    square_lengths((address(squares, 0), gradient, width))
    loss = 0.0
    for i in range(TILE):
        loss += errors[TILE + i]
        errors[i] = limit * errors[i] / squares[i] if squares[i] > limit * errors[i] > 0 else 1
    return loss


@kernel
def _reach(draws: Draws, first: int, last: int) -> tuple[int, int]:
    low, high = first, last
    for at in range(first, last):
        low, high = min(low, at - draws.left[at]), max(high, at + draws.right[at] + 1)
    return low, high


@kernel
def _mark_windows(
    draws: Draws, first: int, last: int, low: int, high: int, values: np.ndarray, marks: np.ndarray
) -> None:
    """marks[j, i] is `values[i]` if word `low + j` is in the window of word `first + i`."""
    clear_row((address(marks, 0), (high - low) * TILE))
    for at in range(first, last):
        for other in range(at - draws.left[at], at + draws.right[at] + 1):
            marks[uint64((other - low) * TILE + at - first)] = values[at - first]
        marks[(at - low) * TILE + at - first] = 0


@kernel
def _look_ahead(
    network: Network,
    draws: Draws,
    as_input: int,
    as_output: int,
    first: int,
    block: int,
    scratch: Scratch,
) -> None:
    """List for prefetching the rows that the next tile needs and this one does not."""
    table, inputs, words, ahead = network.table, network.inputs, draws.words, scratch.ahead
    listed, most = 0, ahead.shape[1] - 1
    for i in range(TILE):
        word = words[min(as_input + i, len(words) - 1)]
        output = network.first_output + words[min(as_output + i, len(words) - 1)]
        ahead[_EXCHANGING, 3 * i] = _place(table, word, scratch)
        ahead[_EXCHANGING, 3 * i + 1] = _place(table, output, scratch)
        for entry in range(inputs.start[word] + 1, inputs.start[word + 1]):
            ahead[_SCORING, listed] = _place(table, inputs.row[entry], scratch)
            listed = min(listed + 1, most)
    if first // block + 1 < len(draws.negatives):
        for k in range(first % block // TILE, draws.negatives.shape[1], block // TILE):
            listed = k // (block // TILE)
            output = network.first_output + draws.negatives[first // block + 1, k]
            at = 3 * listed + 2 if listed < TILE else 2 * TILE + listed
            ahead[_EXCHANGING, min(at, most)] = _place(table, output, scratch)


@kernel
def _start(scratch: Scratch) -> None:
    for product in range(len(scratch.ahead)):
        for j in range(scratch.ahead.shape[1]):
            scratch.ahead[product, j] = address(scratch.hidden, 0)  # already in the cache


@kernel
def train_skipgram(
    network: Network, draws: Draws, window: int, block: int, rate: float, scratch: Scratch
) -> tuple[float, float]:
    """Each word predicts its window. Returns the summed loss and the number of predictions."""
    words, loss, pairs = draws.words, 0.0, 0.0
    _start(scratch)
    for first in range(0, len(words), TILE):
        last = min(first + TILE, len(words))
        _look_ahead(network, draws, last, last + window, first, block, scratch)
        for i in range(TILE):
            scratch.pairs[i], scratch.shares[i] = 0, 1
        for at in range(first, last):
            _compose(network, draws, at, at - first, address(scratch.hidden, at - first), scratch)
            scratch.pairs[at - first] = draws.left[at] + draws.right[at]
            pairs += scratch.pairs[at - first]
        low, high = _reach(draws, first, last)
        _mark_windows(draws, first, last, low, high, scratch.shares, scratch.positive)
        loss += _predict(network, draws, low, high, first // block, rate, scratch)
        for i in range(last - first):
            step, share = address(scratch.gradient, i), scratch.errors[i]
            _update_rows(network.table, network.inputs, words[first + i], i, step, share, scratch)
    return loss, pairs


@kernel
def _enter(network: Network, draws: Draws, at: int, scratch: Scratch) -> None:
    inputs, word, slot = network.inputs, draws.words[at], at & (len(scratch.composed) - 1)
    entry = inputs.start[word]
    if inputs.start[word + 1] == entry + 1 and inputs.forward[entry] == 1:
        scratch.ring_updates[slot] = inputs.update[entry]
        scratch.places[0, slot] = scratch.places[1, slot] = _place(network.table, word, scratch)
        return
    scratch.ring_updates[slot] = 1
    scratch.places[0, slot] = address(scratch.composed, slot)
    scratch.places[1, slot] = address(scratch.gathered, slot)
    _compose(network, draws, at, slot, scratch.places[0, slot], scratch)
    clear_row((scratch.places[1, slot], network.table.shape[1]))


@kernel
def _leave(network: Network, draws: Draws, start: int, stop: int, scratch: Scratch) -> None:
    for at in range(start, stop):
        slot = at & (len(scratch.composed) - 1)
        if scratch.places[0, slot] != scratch.places[1, slot]:
            word, step = draws.words[at], scratch.places[1, slot]
            _update_rows(network.table, network.inputs, word, slot, step, _F(1), scratch)


@kernel
def _window_rows(
    draws: Draws, first: int, last: int, ring: int, values: np.ndarray, scratch: Scratch
) -> int:
    """List a ring's rows in the tile's windows, with `values` as their weights."""
    low, high = _reach(draws, first, last)
    _mark_windows(draws, first, last, low, high, values, scratch.scores)
    for at in range(low, high):
        slot, j = uint64(at & (len(scratch.composed) - 1)), uint64(at - low)
        scratch.rows[j] = scratch.places[ring, slot]
        for i in range(uint64(TILE if ring else 0)):
            scratch.scores[j * uint64(TILE) + i] *= scratch.ring_updates[slot]
    _pad(high - low, scratch.scores, scratch)
    return high - low


@kernel
def train_cbow(
    network: Network, draws: Draws, window: int, block: int, rate: float, scratch: Scratch
) -> tuple[float, float]:
    """Each word is predicted from its window. Returns the summed loss and the predictions."""
    table, words, width = network.table, draws.words, network.table.shape[1]
    hidden, gradient = address(scratch.hidden, 0), address(scratch.gradient, 0)
    weights, rows = address(scratch.scores, 0), address(scratch.rows, 0)
    entered = departed = 0
    loss = pairs = 0.0
    _start(scratch)
    for first in range(0, len(words), TILE):
        last = min(first + TILE, len(words))
        _look_ahead(network, draws, last + window, last, first, block, scratch)
        high = _reach(draws, first, last)[1]
        _leave(network, draws, departed, first - window, scratch)
        departed = max(departed, first - window)
        for at in range(entered, high):
            _enter(network, draws, at, scratch)
        entered = max(entered, high)

        for i in range(TILE):
            size = draws.left[first + i] + draws.right[first + i] if first + i < last else 0
            scratch.pairs[i], scratch.shares[i] = size > 0, _F(1) / _F(max(size, 1))
            pairs += size > 0
            for j in range(TILE):
                scratch.positive[j * TILE + i] = size > 0 and i == j
        count = _window_rows(draws, first, last, 0, scratch.shares, scratch)
        clear_row((hidden, TILE * width))
        gather_rows((hidden, weights, address(scratch.ahead, _GATHERING), rows, count, width))
        for at in range(first, last):
            own = address(scratch.hidden, at - first)
            _add_rows(table, network.targets, words[at], 0, -1, own, scratch)

        loss += _predict(network, draws, first, last, first // block, rate, scratch)

        # Every word in the window gets the whole gradient, not its share of the mean.
        count = _window_rows(draws, first, last, 1, scratch.errors, scratch)
        scatter_rows((gradient, weights, address(scratch.ahead, _SCATTERING), rows, count, width))
        for i in range(last - first):
            step, share = address(scratch.gradient, i), scratch.errors[i]
            _update_rows(table, network.targets, words[first + i], -1, step, share, scratch)
    _leave(network, draws, departed, entered, scratch)
    return loss, pairs
