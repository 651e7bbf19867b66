"""What CBOW and skip-gram share on a CPU: a tile's hidden vectors predict their targets."""

import numpy as np
from numba import uint64

from glyph_hf.support.jit import kernel
from glyph_hf.training.word2vec.composition import Network
from glyph_hf.training.word2vec.sampling import Draws

from .cpu_scratch import Outputs, Scratch, Tile
from .cpu_words import row_address
from .emitter import GROUP, LANES, TILE, address
from .simd import clear_row, exchange_rows, find_steps, repeat_weights, score_rows, square_lengths

# The list for `while_exchanging` starts with three rows for each word of the next tile, so that
# each kind is spread over the product: its input, its output and a negative. More negatives follow.
_INPUT, _OUTPUT, _NEGATIVE = range(3)
_KINDS = 3


@kernel
def pad_list(rows: np.ndarray, weights: np.ndarray, count: int, zero_row: np.ndarray) -> None:
    """Fill the last group of a list of `count` rows with rows and weights of zero."""
    for j in range(uint64(count), uint64(count + GROUP - 1)):
        rows[j] = address(zero_row, 0)
    clear_row(address(weights, count * TILE), LANES)


@kernel
def _discount_targets(outputs: Outputs, j: int, target_count: int, share: float) -> None:
    """The negative in row j does not count against a word whose target it is."""
    for target in range(target_count):
        if outputs.rows[target] == outputs.rows[j]:
            for i in range(TILE):
                outputs.negative[j * TILE + i] -= share * outputs.positive[target * TILE + i]


@kernel
def _list_outputs(
    network: Network, draws: Draws, low: int, high: int, block_index: int, scratch: Scratch
) -> int:
    """List the targets' rows, then the negatives', with their weights. Returns how many."""
    outputs = scratch.outputs
    share = np.float32(scratch.negative_share)
    target_count = high - low
    negative_count = draws.negatives.shape[1]
    count = target_count + negative_count

    # A negative counts once for each prediction that a word makes.
    clear_row(address(outputs.negative, 0), target_count * TILE)
    clear_row(address(outputs.positive, target_count * TILE), (negative_count + GROUP) * TILE)
    repeat_weights(
        weights=address(outputs.negative, target_count * TILE),
        scale=share,
        source=address(scratch.tile.predictions, 0),
        count=negative_count,
    )
    pad_list(outputs.rows, outputs.negative, count, scratch.zero_row)

    for j in range(count):
        is_target = j < target_count
        word = draws.words[low + j] if is_target else draws.negatives[block_index, j - target_count]
        output_row = network.first_output + word
        outputs.rows[uint64(j)] = row_address(network.table, output_row, scratch.hot)
        outputs.scales[uint64(j)] = network.output_rates[uint64(word)]
        # The stamps spare nearly every negative the search among the targets.
        low_bits = word & (len(outputs.stamps) - 1)
        if is_target:
            outputs.stamps[low_bits] = low
        elif outputs.stamps[low_bits] == low:
            _discount_targets(outputs, j, target_count, share)
    return count


@kernel
def _limit_gradients(tile: Tile, limit: float) -> None:
    """Set `step_shares`, so that no word's step moves its scores by more than `limit`."""
    square_lengths(address(tile.squares, 0), address(tile.gradient, 0), tile.gradient.shape[1])
    for i in range(TILE):
        largest_square = limit * tile.step_sizes[i]
        too_long = tile.squares[i] > largest_square > 0
        tile.step_shares[i] = largest_square / tile.squares[i] if too_long else 1


@kernel
def predict(
    network: Network,
    draws: Draws,
    low: int,
    high: int,
    block_index: int,
    rate: float,
    scratch: Scratch,
) -> float:
    """Score the tile against the words from `low` to `high`, and against a block's negatives.

    It reads `tile.hidden`, `tile.predictions` and the targets' part of `outputs.positive`.
    It updates the output rows, sets `tile.gradient` and `tile.step_shares`, and returns the loss.
    """
    tile = scratch.tile
    outputs = scratch.outputs
    width = network.table.shape[1]
    limit = np.float32(scratch.largest_step)
    count = _list_outputs(network, draws, low, high, block_index, scratch)

    score_rows(
        scores=address(outputs.scores, 0),
        tile=address(tile.hidden, 0),
        rows=address(outputs.rows, 0),
        count=count,
        width=width,
        ahead=address(scratch.prefetches.while_scoring, 0),
    )
    square_lengths(address(tile.squares, 0), address(tile.hidden, 0), width)
    find_steps(
        scores=address(outputs.scores, 0),
        positive=address(outputs.positive, 0),
        negative=address(outputs.negative, 0),
        scales=address(outputs.scales, 0),
        squares=address(tile.squares, 0),
        step_sizes=address(tile.step_sizes, 0),
        losses=address(tile.losses, 0),
        count=count,
        rate=rate,
        limit=limit,
    )
    clear_row(address(tile.gradient, 0), TILE * width)
    exchange_rows(
        gradient=address(tile.gradient, 0),
        tile=address(tile.hidden, 0),
        weights=address(outputs.scores, 0),
        scales=address(outputs.scales, 0),
        rows=address(outputs.rows, 0),
        count=count,
        width=width,
        ahead=address(scratch.prefetches.while_exchanging, 0),
    )
    _limit_gradients(tile, limit)

    loss = 0.0
    for i in range(TILE):
        loss += tile.losses[i]
    return loss


@kernel
def reset_prefetches(scratch: Scratch) -> None:
    """Fill the lists with an address that is in the cache already."""
    prefetches = scratch.prefetches
    cached = address(scratch.tile.hidden, 0)
    for j in range(len(prefetches.idle)):
        prefetches.while_scoring[j] = cached
        prefetches.while_exchanging[j] = cached
        prefetches.idle[j] = cached


@kernel
def prefetch_words(
    network: Network, draws: Draws, next_input: int, next_target: int, scratch: Scratch
) -> None:
    """List the rows of the inputs and targets that the next tile adds, from these positions on."""
    table = network.table
    inputs = network.inputs
    while_scoring = scratch.prefetches.while_scoring
    while_exchanging = scratch.prefetches.while_exchanging
    last_position = len(draws.words) - 1
    listed = 0
    for i in range(TILE):
        word = draws.words[min(next_input + i, last_position)]
        output_row = network.first_output + draws.words[min(next_target + i, last_position)]
        while_exchanging[_KINDS * i + _INPUT] = row_address(table, word, scratch.hot)
        while_exchanging[_KINDS * i + _OUTPUT] = row_address(table, output_row, scratch.hot)
        for entry in range(inputs.start[word] + 1, inputs.start[word + 1]):
            while_scoring[listed] = row_address(table, inputs.row[entry], scratch.hot)
            listed = min(listed + 1, len(while_scoring) - 1)


@kernel
def prefetch_negatives(
    network: Network, draws: Draws, first: int, block: int, scratch: Scratch
) -> None:
    """List some of the next block's negatives. The tiles of this block take them in turn."""
    next_block = first // block + 1
    if next_block >= len(draws.negatives):
        return
    while_exchanging = scratch.prefetches.while_exchanging
    tiles_per_block = block // TILE
    tile_index = first % block // TILE
    for k in range(tile_index, draws.negatives.shape[1], tiles_per_block):
        listed = k // tiles_per_block
        j = _KINDS * listed + _NEGATIVE if listed < TILE else _KINDS * TILE + (listed - TILE)
        j = min(j, len(while_exchanging) - 1)
        output_row = network.first_output + draws.negatives[next_block, k]
        while_exchanging[j] = row_address(network.table, output_row, scratch.hot)
