"""The CPU kernel's choice among a character's vectors, in the cluster modes."""

import numpy as np

from glyph_hf.support.jit import kernel
from glyph_hf.training.word2vec.composition import Network, Senses
from glyph_hf.training.word2vec.sampling import Draws

from .cpu_scratch import Scratch
from .emitter import address
from .simd import add_row, clear_row

# A character gets another sense when a context resembles none of those that it has,
_NEW_SENSE_BELOW_COSINE = 0.001
# but only after its newest sense has been trained this often.
_NEW_SENSE_AFTER_USES = 1000
_TINY = np.float32(1e-30)  # keeps a vector of zeros from dividing by zero


@kernel
def _cosine(table: np.ndarray, row: int, context: np.ndarray) -> float:
    product = np.float32(0)
    row_square = np.float32(0)
    context_square = _TINY
    for d in range(table.shape[1]):
        product += table[row, d] * context[0, d]
        row_square += table[row, d] * table[row, d]
        context_square += context[0, d] * context[0, d]
    return product / (np.sqrt(row_square) * np.sqrt(context_square) + _TINY)


@kernel
def _pick_sense(table: np.ndarray, senses: Senses, row: int, context: np.ndarray) -> int:
    """The sense of `row` that is nearest to the context, or a new one. Its use is counted."""
    opened = senses.opened[row]
    best = 0
    best_cosine = -2.0
    for sense in range(opened):
        cosine = _cosine(table, row + sense, context)
        if cosine > best_cosine:
            best = sense
            best_cosine = cosine
    has_room = opened < senses.picks.shape[1]
    newest_is_trained = senses.uses[row + opened - 1] >= _NEW_SENSE_AFTER_USES
    if has_room and newest_is_trained and best_cosine < _NEW_SENSE_BELOW_COSINE:
        best = opened
        senses.opened[row] = opened + 1
    senses.uses[row + best] += 1
    return best


@kernel
def _sum_context(network: Network, draws: Draws, position: int, context: int) -> None:
    """Write the sum of the window's words, each less the typical word, at the address `context`."""
    table = network.table
    width = table.shape[1]
    left = draws.left[position]
    right = draws.right[position]
    clear_row(context, width)
    for neighbour in range(position - left, position + right + 1):
        if neighbour != position:
            add_row(context, 1, address(table, draws.words[neighbour]), width)
    # Uncentred, all contexts look alike and the first vector to be trained wins every time.
    add_row(context, -(left + right), address(network.senses.centre, 0), width)


@kernel
def pick_senses(network: Network, draws: Draws, position: int, slot: int, scratch: Scratch) -> None:
    """Fill `scratch.picked_senses[slot]` with a sense for each entry of the word at `position`."""
    inputs = network.inputs
    senses = network.senses
    word = draws.words[position]
    _sum_context(network, draws, position, address(scratch.sense_context, 0))
    first_entry = inputs.start[word]
    for entry in range(first_entry, inputs.start[word + 1]):
        row = inputs.row[entry]
        sense = 0
        if senses.opened[row]:
            sense = _pick_sense(network.table, senses, row, scratch.sense_context)
        scratch.picked_senses[slot, entry - first_entry] = sense
        senses.picks[entry, sense] += 1
