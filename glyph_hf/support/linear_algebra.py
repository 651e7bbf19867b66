"""Unit vectors, principal axes, whitening and ridge regression, in bounded memory."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

ROW_ALIGN = 16  # floats in a cache line
_BLOCK = 4096  # rows at once, which bounds the temporary arrays
_ITERATIONS = 20  # of conjugate gradients
_TINY = 1e-30  # keeps a divisor from being zero
_LEAST_PENALTY = 1e-9  # so that inputs of all zeros can be solved for
# About so many rows are enough to estimate each.
_ROWS_FOR_DIRECTIONS = 100_000
_ROWS_FOR_WHITENING = 50_000
# Of the mean variance. An axis that holds only rounding error must not be blown up.
_LEAST_VARIANCE = 1e-2
# The principal axes of a smaller vocabulary are its topics, so they are not removed or evened out.
FEWEST_WORDS_FOR_REMOVAL = 5000


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length one; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(_TINY))[..., None]


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores, and of any that tie with them."""
    if not 0 < count < len(scores):
        return np.arange(min(count, len(scores)))
    threshold = np.partition(scores, -count)[-count]
    return np.flatnonzero(~(scores < threshold))  # `>=` would give too few if there is a NaN


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores, the earlier first on a tie."""
    chosen = highest(scores, count)
    return chosen[np.argsort(-scores[chosen], kind="stable")[:count]]


def row_blocks(count: int) -> Iterator[slice]:
    return (slice(start, min(start + _BLOCK, count)) for start in range(0, count, _BLOCK))


def runs(lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """Every `range(low, high)`, end to end."""
    counts = highs - lows
    return np.arange(counts.sum()) + np.repeat(highs - counts.cumsum(), counts)


def aligned_rows(count: int, dim: int) -> np.ndarray:
    """Zeroed rows that each start on a cache line, padded past `dim`."""
    return aligned_zeros(count, width=math.ceil(dim / ROW_ALIGN) * ROW_ALIGN)


def aligned_zeros(count: int, width: int) -> np.ndarray:
    """Rows with no padding, of which the first starts on a cache line."""
    buffer = np.zeros(count * width + 2 * ROW_ALIGN, np.float32)
    address_in_floats = buffer.ctypes.data // buffer.itemsize
    start = -address_in_floats % ROW_ALIGN
    return buffer[start : start + count * width].reshape(count, width)


def fill_uniform(vectors: np.ndarray, seed: int) -> None:
    """word2vec's starting values: within half of 1/dim of zero."""
    random = np.random.default_rng(seed)
    for rows in row_blocks(len(vectors)):
        vectors[rows] = (random.random(vectors[rows].shape, np.float32) - 0.5) / vectors.shape[1]


def principal_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """The `count` directions of most variance, as rows."""
    _, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    return axes.T[::-1][:count].astype(np.float32)


def _spread_sample(vectors: np.ndarray, rows: int) -> np.ndarray:
    step = max(1, len(vectors) // rows)
    return vectors[::step]


def common_directions(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the top principal axes, which mostly tell how frequent a word is."""
    sample = _spread_sample(vectors, _ROWS_FOR_DIRECTIONS)
    mean = sample.mean(0)
    if len(vectors) <= 1:  # nothing would be left of a lone vector
        mean = np.zeros_like(mean)
    if not count or len(vectors) < FEWEST_WORDS_FOR_REMOVAL:
        return mean, np.zeros((0, vectors.shape[1]), np.float32)
    return mean, principal_axes(sample - mean, count)


def remove_directions(vectors: np.ndarray, mean: np.ndarray, axes: np.ndarray) -> None:
    """In place: centre the vectors, and take out what lies along the axes."""
    for rows in row_blocks(len(vectors)):
        vectors[rows] -= mean
        vectors[rows] -= vectors[rows] @ axes.T @ axes


def whitening(centred: np.ndarray, strength: float) -> np.ndarray:
    """The matrix that evens out the principal axes: 0 leaves them, and 1 makes them equal."""
    if len(centred) < FEWEST_WORDS_FOR_REMOVAL:
        return np.eye(centred.shape[1], dtype=np.float32)
    sample = _spread_sample(centred, _ROWS_FOR_WHITENING)
    scatter = np.zeros((sample.shape[1], sample.shape[1]))
    for rows in row_blocks(len(sample)):
        directions = unit(sample[rows])
        scatter += directions.T @ directions
    variances, axes = np.linalg.eigh(scatter)
    relative_variances = variances / max(variances.mean(), _TINY)
    scales = np.maximum(relative_variances, _LEAST_VARIANCE) ** (-strength / 2)
    return (axes * scales @ axes.T).astype(np.float32)


def ridge(
    inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> np.ndarray:
    """The matrix that best takes `inputs` to `targets`. `penalty` scales with the inputs."""
    input_dim = inputs.shape[1]
    gram = np.zeros((input_dim, input_dim))
    moments = np.zeros((input_dim, targets.shape[1]))
    for rows in row_blocks(len(inputs)):
        weighted = (inputs[rows] * weights[rows, None]).astype(np.float64).T
        gram += weighted @ inputs[rows]
        moments += weighted @ targets[rows]
    gram += (penalty * np.trace(gram) / input_dim + _LEAST_PENALTY) * np.eye(input_dim)
    return np.linalg.solve(gram, moments).astype(np.float32)


def sparse_ridge(design: Any, targets: np.ndarray, penalty: float) -> np.ndarray:
    """Ridge regression for a sparse design, on every column of `targets` at once.

    It uses conjugate gradients, with the diagonal as the preconditioner (Jacobi's).
    """
    gram = (design.T @ design).tocsr()
    diagonal = (gram.diagonal() + penalty)[:, None]
    residual = design.T @ targets
    solution = np.zeros_like(residual)
    direction = residual / diagonal
    error = (residual * direction).sum(0)
    for _ in range(_ITERATIONS):
        change = gram @ direction + penalty * direction
        step = error / ((direction * change).sum(0) + _TINY)
        solution += step * direction
        residual -= step * change
        previous_error = error
        error = (residual * residual / diagonal).sum(0)
        direction = residual / diagonal + error / (previous_error + _TINY) * direction
    return solution
