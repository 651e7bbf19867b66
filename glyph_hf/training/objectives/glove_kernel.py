"""GloVe's update, for lock-free threads."""

from typing import Any

import numpy as np

from glyph_hf.support.jit import kernel
from glyph_hf.training.word2vec.backends.emitter import address
from glyph_hf.training.word2vec.backends.simd import prefetch_row

# A row is its vector, then these. One AdaGrad sum for a whole vector halves the memory traffic.
BIAS, VECTOR_SQUARES, BIAS_SQUARES = range(3)
EXTRA_COLUMNS = 3
FULL_WEIGHT_COUNT = 100
_LOOK_AHEAD = 4
_F = np.float32


@kernel
def _adapt(
    table: np.ndarray, row: int, dim: int, rate: float, error: float, other_square: float
) -> float:
    """Step the row's bias, and return the step size for its vector."""
    step = rate * error / np.sqrt(_F(1) + table[row, dim + VECTOR_SQUARES])
    table[row, dim + BIAS] -= rate * error / np.sqrt(_F(1) + table[row, dim + BIAS_SQUARES])
    table[row, dim + VECTOR_SQUARES] += error * error * other_square / _F(dim)
    table[row, dim + BIAS_SQUARES] += error * error
    return step


@kernel
def train_entries(table: np.ndarray, dim: int, entries: Any, rate: float) -> float:
    """Words' rows come first, then contexts'. Steps on half the loss, and returns all of it."""
    contexts, loss = len(table) // 2, 0.0
    for at in range(len(entries)):
        coming = entries[min(at + _LOOK_AHEAD, len(entries) - 1)]
        prefetch_row((address(table, coming.word), table.shape[1]))
        prefetch_row((address(table, contexts + coming.context), table.shape[1]))
        entry = entries[at]
        word, context = table[entry.word], table[contexts + entry.context]
        product, word_square, context_square = _F(0), _F(0), _F(0)
        for d in range(dim):
            product += word[d] * context[d]
            word_square += word[d] * word[d]
            context_square += context[d] * context[d]
        gap = product + word[dim + BIAS] + context[dim + BIAS] - np.log(entry.count)
        root = np.sqrt(min(entry.count / _F(FULL_WEIGHT_COUNT), _F(1)))
        error = root * np.sqrt(root) * gap
        loss += error * gap
        word_step = _adapt(table, entry.word, dim, _F(rate), error, context_square)
        context_step = _adapt(table, contexts + entry.context, dim, _F(rate), error, word_square)
        for d in range(dim):
            before = word[d]
            word[d] -= word_step * context[d]
            context[d] -= context_step * before
    return loss
