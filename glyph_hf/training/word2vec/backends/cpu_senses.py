"""The CPU kernel's choice among a character's vectors, in the cluster modes."""

import numpy as np

from glyph_hf.support.jit import kernel
from glyph_hf.training.word2vec.composition import Network, Senses
from glyph_hf.training.word2vec.sampling import Draws

from .cpu_scratch import Scratch
from .emitter import address
from .simd import add_row, clear_row

_NEW_SENSE_BELOW_COSINE = 0.001
_NEW_SENSE_AFTER_USES = 1000
_F = np.float32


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
def pick_senses(network: Network, draws: Draws, at: int, slot: int, scratch: Scratch) -> None:
    """For each character with several vectors, the one nearest in cosine to the context."""
    table, inputs, senses = network.table, network.inputs, network.senses
    width, context = table.shape[1], address(scratch.spare, 0)
    clear_row((context, width))
    for other in range(at - draws.left[at], at + draws.right[at] + 1):
        if other != at:
            add_row((context, 1, address(table, draws.words[other]), width))
    # Uncentred, all contexts look alike and the first vector to be trained wins every time.
    add_row((context, -(draws.left[at] + draws.right[at]), address(senses.centre, 0), width))
    first = inputs.start[draws.words[at]]
    for entry in range(first, inputs.start[draws.words[at] + 1]):
        row = inputs.row[entry]
        picked = _pick(table, senses, row, scratch.spare) if senses.opened[row] else 0
        scratch.picked[slot, entry - first] = picked
        senses.picks[entry, picked] += 1
