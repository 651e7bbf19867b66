"""CBOW and skip-gram on a CPU: lock-free threads, four words at a time.

The kernel knows rows and weights, never architectures. A word is composed once, as it enters
the window, and its gradient is written back once, as it leaves.
"""

from typing import Any, NamedTuple

import numpy as np

from glyph_hf.jit import kernel
from glyph_hf.linear_algebra import aligned_rows
from glyph_hf.training.word2vec.composition import Composition, Network, Senses
from glyph_hf.training.word2vec.sampling import Draws, Sampler

from .simd import COLUMNS, TILE, add_row, address, clear_row, gather_rows, scatter_rows, score_rows

_NEW_SENSE_BELOW_COSINE = 0.001
_NEW_SENSE_AFTER_USES = 1000
_F = np.float32


class Scratch(NamedTuple):
    """One thread's working memory."""

    hidden: np.ndarray
    gradient: np.ndarray
    # CBOW's rings: the composed words in the window, and the gradient that each has gathered.
    composed: np.ndarray
    gathered: np.ndarray
    context: np.ndarray
    picked: np.ndarray
    rows: np.ndarray
    ahead: np.ndarray  # rows to prefetch, for each of a tile's three products
    scores: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    pairs: np.ndarray
    negative_share: float


def make_scratch(network: Network, sampler: Sampler) -> Scratch:
    width = network.table.shape[1]
    ring = 1 << (2 * sampler.window + TILE).bit_length()
    rows = ring + sampler.negatives + COLUMNS + 3 * TILE
    fields: list[Any] = [
        *(aligned_rows(count, width) for count in (TILE, TILE, ring, ring, 1)),
        np.zeros((ring, np.diff(network.inputs.start).max()), np.int32),
        np.zeros(rows, np.int64),
        np.zeros((3, rows), np.int64),
        *np.zeros((3, rows * TILE), np.float32),
        np.zeros(TILE, np.float32),
        sampler.negative_share,
    ]
    return Scratch(*fields)


@kernel
def _cosine(table: np.ndarray, row: int, context: np.ndarray) -> float:
    product, length, context_length = _F(0), _F(0), _F(1e-30)
    for d in range(table.shape[1]):
        product += table[row, d] * context[0, d]
        length += table[row, d] * table[row, d]
        context_length += context[0, d] * context[0, d]
    return product / (np.sqrt(length) * np.sqrt(context_length) + _F(1e-30))


@kernel
def _pick(table: np.ndarray, senses: Senses, row: int, context: np.ndarray) -> int:
    opened = senses.opened[row]
    best, best_cosine = 0, -2.0
    for choice in range(opened):
        cosine = _cosine(table, row + choice, context)
        if cosine > best_cosine:
            best, best_cosine = choice, cosine
    settled = senses.uses[row + opened - 1] >= _NEW_SENSE_AFTER_USES
    if opened < senses.picks.shape[1] and settled and best_cosine < _NEW_SENSE_BELOW_COSINE:
        best = opened
        senses.opened[row] = opened + 1
    senses.uses[row + best] += 1
    return best


@kernel
def _pick_senses(network: Network, draws: Draws, at: int, slot: int, scratch: Scratch) -> None:
    """For each character with several vectors, the one nearest in cosine to the context."""
    table, inputs, senses = network.table, network.inputs, network.senses
    width, context = table.shape[1], address(scratch.context, 0)
    clear_row((context, width))
    for other in range(at - draws.left[at], at + draws.right[at] + 1):
        if other != at:
            add_row((context, 1, address(table, draws.words[other]), width))
    # Uncentred, all contexts look alike and the first vector to be trained wins every time.
    add_row((context, -(draws.left[at] + draws.right[at]), address(senses.centre, 0), width))
    first = inputs.start[draws.words[at]]
    for entry in range(first, inputs.start[draws.words[at] + 1]):
        row = inputs.row[entry]
        picked = _pick(table, senses, row, scratch.context) if senses.opened[row] else 0
        scratch.picked[slot, entry - first] = picked
        senses.picks[entry, picked] += 1


@kernel
def _add_rows(
    table: np.ndarray, parts: Composition, word: int, picked: Any, slot: int, vector: int
) -> None:
    first = parts.start[word]
    for entry in range(first, parts.start[word + 1]):
        row = parts.row[entry] + (picked[slot, entry - first] if slot >= 0 else 0)
        add_row((vector, parts.forward[entry], address(table, row), table.shape[1]))


@kernel
def _update_rows(
    table: np.ndarray, parts: Composition, word: int, picked: Any, slot: int, gradient: int
) -> None:
    first = parts.start[word]
    for entry in range(first, parts.start[word + 1]):
        if parts.update[entry] != 0:
            row = parts.row[entry] + (picked[slot, entry - first] if slot >= 0 else 0)
            add_row((address(table, row), parts.update[entry], gradient, table.shape[1]))


@kernel
def _enter(
    network: Network, draws: Draws, at: int, slot: int, vector: int, scratch: Scratch
) -> None:
    if len(network.senses.picks):
        _pick_senses(network, draws, at, slot, scratch)
    clear_row((vector, network.table.shape[1]))
    _add_rows(network.table, network.inputs, draws.words[at], scratch.picked, slot, vector)


@kernel
def _predict(
    network: Network, draws: Draws, low: int, high: int, block: int, rate: float, scratch: Scratch
) -> float:
    """Score the tile against the words from `low` to `high` and the block's negatives.

    Updates the output rows, leaves the tile's step in `scratch.gradient` and returns the loss.
    """
    table, rows, scores = network.table, scratch.rows, scratch.scores
    positive, negative = scratch.positive, scratch.negative
    targets, width, share = high - low, table.shape[1], _F(scratch.negative_share)
    count = targets + draws.negatives.shape[1]
    for j in range(targets):
        rows[j] = address(table, network.first_output + draws.words[low + j])
    for i in range(targets * TILE):
        negative[i] = 0
    for j in range(targets, count):
        word = draws.negatives[block, j - targets]
        rows[j] = address(table, network.first_output + word)
        for i in range(TILE):
            positive[j * TILE + i] = 0
            negative[j * TILE + i] = share * scratch.pairs[i]
        for target in range(targets):
            if rows[target] == rows[j]:  # a negative is skipped where it is the target
                for i in range(TILE):
                    negative[j * TILE + i] -= share * positive[target * TILE + i]
    for j in range(count, count + COLUMNS):
        rows[j] = rows[0]

    hidden, others = address(scratch.hidden, 0), (address(rows, 0), count, width)
    score_rows((address(scores, 0), hidden, address(scratch.ahead, 0), *others))
    loss = _F(0)
    for i in range(count * TILE):
        score = scores[i]
        size = abs(score)
        # exp(-size) and log1p of it as short polynomials, which the compiler vectorises.
        x = (size if size < 16 else _F(16)) * _F(-1 / 32)
        decay = _F(1) + x * (
            _F(1) + x * (_F(1 / 2) + x * (_F(1 / 6) + x * (_F(1 / 24) + x * _F(1 / 120))))
        )
        for _ in range(5):
            decay *= decay
        z = decay / (_F(2) + decay)
        log1p = z * (_F(2) + z * z * (_F(2 / 3) + z * z * (_F(2 / 5) + z * z * _F(2 / 7))))
        sigmoid = (_F(1) if score > 0 else decay) / (_F(1) + decay)
        both = positive[i] + negative[i]
        loss += both * (log1p + _F(0.5) * (size + score)) - positive[i] * score
        scores[i] = _F(rate) * (positive[i] - both * sigmoid)
    gather_rows(
        (address(scratch.gradient, 0), address(scores, 0), address(scratch.ahead, 1), *others)
    )
    scatter_rows((hidden, address(scores, 0), address(scratch.ahead, 2), *others))
    return float(loss)


@kernel
def _reach(draws: Draws, first: int, last: int) -> tuple[int, int]:
    low, high = first, last
    for at in range(first, last):
        low, high = min(low, at - draws.left[at]), max(high, at + draws.right[at] + 1)
    return low, high


@kernel
def _mark_windows(
    draws: Draws, first: int, last: int, low: int, high: int, marks: np.ndarray
) -> None:
    """marks[j, i] says whether word `low + j` is in the window of word `first + i`."""
    for i in range(TILE):
        at = first + i
        start, stop = (at - draws.left[at], at + draws.right[at]) if at < last else (at, at)
        for other in range(low, high):
            marks[(other - low) * TILE + i] = (start <= other) & (other <= stop) & (other != at)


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
    """List the rows that the next tile will be the first to need."""
    table, inputs, words, ahead = network.table, network.inputs, draws.words, scratch.ahead
    for product in range(len(ahead)):
        for j in range(ahead.shape[1]):
            ahead[product, j] = address(scratch.hidden, 0)  # already cached, so a free prefetch
    trained = frozen = 0
    for i in range(TILE):
        word = words[min(as_input + i, len(words) - 1)]
        ahead[0, 3 * i] = address(table, word)
        ahead[0, 3 * i + 1] = address(
            table, network.first_output + words[min(as_output + i, len(words) - 1)]
        )
        for entry in range(inputs.start[word] + 1, inputs.start[word + 1]):
            if inputs.update[entry] != 0:
                ahead[1, trained] = address(table, inputs.row[entry])
                trained = min(trained + 1, ahead.shape[1] - 1)
            else:
                ahead[2, frozen] = address(table, inputs.row[entry])
                frozen = min(frozen + 1, ahead.shape[1] - 1)
    if first // block + 1 < len(draws.negatives):
        for k in range(first % block // TILE, draws.negatives.shape[1], block // TILE):
            word = draws.negatives[first // block + 1, k]
            ahead[1, trained] = address(table, network.first_output + word)
            trained = min(trained + 1, ahead.shape[1] - 1)


@kernel
def train_skipgram(
    network: Network, draws: Draws, window: int, block: int, rate: float, scratch: Scratch
) -> tuple[float, float]:
    """Each word predicts its window. Returns the summed loss and the number of predictions."""
    words, loss, pairs = draws.words, 0.0, 0.0
    for first in range(0, len(words), TILE):
        last = min(first + TILE, len(words))
        _look_ahead(network, draws, last, last + window, first, block, scratch)
        for i in range(TILE):
            scratch.pairs[i] = 0
        for at in range(first, last):
            _enter(network, draws, at, at - first, address(scratch.hidden, at - first), scratch)
            scratch.pairs[at - first] = draws.left[at] + draws.right[at]
            pairs += scratch.pairs[at - first]
        low, high = _reach(draws, first, last)
        _mark_windows(draws, first, last, low, high, scratch.positive)
        loss += _predict(network, draws, low, high, first // block, rate, scratch)
        for at in range(first, last):
            gradient = address(scratch.gradient, at - first)
            _update_rows(
                network.table, network.inputs, words[at], scratch.picked, at - first, gradient
            )
    return loss, pairs


@kernel
def _leave(network: Network, draws: Draws, start: int, stop: int, scratch: Scratch) -> None:
    for at in range(start, stop):
        slot = at & (len(scratch.composed) - 1)
        gradient = address(scratch.gathered, slot)
        _update_rows(network.table, network.inputs, draws.words[at], scratch.picked, slot, gradient)


@kernel
def _ring_rows(
    ring: np.ndarray, low: int, high: int, rows: np.ndarray
) -> tuple[int, int, int, int]:
    for at in range(low, high):
        rows[at - low] = address(ring, at & (len(ring) - 1))
    return address(rows, 0), address(rows, 0), high - low, ring.shape[1]


@kernel
def train_cbow(
    network: Network, draws: Draws, window: int, block: int, rate: float, scratch: Scratch
) -> tuple[float, float]:
    """Each word is predicted from its window. Returns the summed loss and the predictions."""
    table, words, shares = network.table, draws.words, scratch.scores
    entered = departed = 0
    loss = pairs = 0.0
    for first in range(0, len(words), TILE):
        last = min(first + TILE, len(words))
        _look_ahead(network, draws, last + window, last, first, block, scratch)
        low, high = _reach(draws, first, last)
        _leave(network, draws, departed, first - window, scratch)
        departed = max(departed, first - window)
        for at in range(entered, high):
            slot = at & (len(scratch.composed) - 1)
            _enter(network, draws, at, slot, address(scratch.composed, slot), scratch)
            clear_row((address(scratch.gathered, slot), table.shape[1]))
        entered = max(entered, high)

        _mark_windows(draws, first, last, low, high, shares)
        for i in range(TILE):
            size = draws.left[first + i] + draws.right[first + i] if first + i < last else 0
            scratch.pairs[i] = size > 0
            pairs += size > 0
            share = _F(1) / _F(max(size, 1))
            for j in range(high - low):
                shares[j * TILE + i] *= share
            for j in range(TILE):
                scratch.positive[j * TILE + i] = size > 0 and i == j
        window_rows = _ring_rows(scratch.composed, low, high, scratch.rows)
        gather_rows((address(scratch.hidden, 0), address(shares, 0), *window_rows))
        for at in range(first, last):
            _add_rows(
                table,
                network.targets,
                words[at],
                scratch.picked,
                -1,
                address(scratch.hidden, at - first),
            )

        loss += _predict(network, draws, first, last, first // block, rate, scratch)

        # Every word in the window gets the whole gradient, not its share of the mean.
        _mark_windows(draws, first, last, low, high, shares)
        window_rows = _ring_rows(scratch.gathered, low, high, scratch.rows)
        scatter_rows((address(scratch.gradient, 0), address(shares, 0), *window_rows))
        for at in range(first, last):
            gradient = address(scratch.gradient, at - first)
            _update_rows(table, network.targets, words[at], scratch.picked, -1, gradient)
    _leave(network, draws, departed, entered, scratch)
    return loss, pairs
