"""GloVe's update, for lock-free threads."""

from typing import Any

import numpy as np

from glyph_hf.support.jit import kernel
from glyph_hf.training.word2vec.backends.emitter import address
from glyph_hf.training.word2vec.backends.simd import prefetch_row

# A row is its vector, then these. One AdaGrad sum for a whole vector halves the memory traffic.
BIAS, VECTOR_SQUARES, BIAS_SQUARES = range(3)
EXTRA_COLUMNS = 3
FULL_WEIGHT_COUNT = 100  # GloVe's x_max
_ENTRIES_AHEAD = 4  # how early an entry's rows are prefetched
_ONE = np.float32(1)


@kernel
def _weight(count: float) -> float:
    """GloVe's min(count / x_max, 1) ** 0.75, from two square roots."""
    root = np.sqrt(min(count / np.float32(FULL_WEIGHT_COUNT), _ONE))
    return root * np.sqrt(root)


@kernel
def _adagrad(
    table: np.ndarray, row: int, dim: int, rate: float, error: float, partner_square: float
) -> float:
    """Step the row's bias, and return the step size for its vector.

    `partner_square` is the squared length of the entry's other vector.
    """
    step = rate * error / np.sqrt(_ONE + table[row, dim + VECTOR_SQUARES])
    table[row, dim + BIAS] -= rate * error / np.sqrt(_ONE + table[row, dim + BIAS_SQUARES])
    table[row, dim + VECTOR_SQUARES] += error * error * partner_square / np.float32(dim)
    table[row, dim + BIAS_SQUARES] += error * error
    return step


@kernel
def train_entries(table: np.ndarray, dim: int, entries: Any, rate: float) -> float:
    """Step down the gradient of half the loss, and return the whole loss.

    The words' rows fill the first half of the table, and the contexts' the second.
    """
    first_context = len(table) // 2
    loss = 0.0
    for index in range(len(entries)):
        coming = entries[min(index + _ENTRIES_AHEAD, len(entries) - 1)]
        prefetch_row(address(table, coming.word), table.shape[1])
        prefetch_row(address(table, first_context + coming.context), table.shape[1])

        entry = entries[index]
        context_row = first_context + entry.context
        word = table[entry.word]
        context = table[context_row]
        product = np.float32(0)
        word_square = np.float32(0)
        context_square = np.float32(0)
        for d in range(dim):
            product += word[d] * context[d]
            word_square += word[d] * word[d]
            context_square += context[d] * context[d]

        gap = product + word[dim + BIAS] + context[dim + BIAS] - np.log(entry.count)
        error = _weight(entry.count) * gap
        loss += error * gap

        word_step = _adagrad(table, entry.word, dim, np.float32(rate), error, context_square)
        context_step = _adagrad(table, context_row, dim, np.float32(rate), error, word_square)
        for d in range(dim):
            word_before = word[d]
            word[d] -= word_step * context[d]
            context[d] -= context_step * word_before
    return loss
