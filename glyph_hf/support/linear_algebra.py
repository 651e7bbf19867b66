"""Unit vectors, principal axes, whitening and ridge regression, in bounded memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np

ROW_ALIGN = 16  # floats in a cache line
_BLOCK = 4096
_ITERATIONS = 20
# The principal axes of a smaller vocabulary are its topics, so they are not removed or evened out.
FEWEST_WORDS_FOR_REMOVAL = 5000


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length one; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(1e-30))[..., None]


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores, and of any that tie with them."""
    if not 0 < count < len(scores):
        return np.arange(min(count, len(scores)))
    return np.flatnonzero(~(scores < np.partition(scores, -count)[-count]))


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest scores, the earlier first on a tie."""
    chosen = highest(scores, count)
    return chosen[np.argsort(-scores[chosen], kind="stable")[:count]]


def row_blocks(count: int) -> Iterator[slice]:
    return (slice(start, min(start + _BLOCK, count)) for start in range(0, count, _BLOCK))


def aligned_rows(count: int, dim: int) -> np.ndarray:
    """Zeroed rows that each start on a cache line, padded past `dim`."""
    width = -(-dim // ROW_ALIGN) * ROW_ALIGN
    buffer = np.zeros(count * width + 2 * ROW_ALIGN, np.float32)
    start = -(buffer.ctypes.data // 4) % ROW_ALIGN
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


def common_directions(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the top principal axes, which mostly tell how frequent a word is."""
    sample = vectors[:: max(1, len(vectors) // 100_000)]
    mean = sample.mean(0) * (len(vectors) > 1)
    if not count or len(vectors) < FEWEST_WORDS_FOR_REMOVAL:
        return mean, np.zeros((0, vectors.shape[1]), np.float32)
    return mean, principal_axes(sample - mean, count)


def remove_directions(vectors: np.ndarray, mean: np.ndarray, axes: np.ndarray) -> None:
    for rows in row_blocks(len(vectors)):
        vectors[rows] -= mean
        vectors[rows] -= vectors[rows] @ axes.T @ axes


def whitening(centred: np.ndarray, strength: float) -> np.ndarray:
    """The matrix that evens out the principal axes: 0 leaves them, and 1 makes them equal."""
    if len(centred) < FEWEST_WORDS_FOR_REMOVAL:
        return np.eye(centred.shape[1], dtype=np.float32)
    sample = unit(centred[:: max(1, len(centred) // 50_000)])
    variances, axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))
    # The floor keeps an axis that holds only rounding error from being blown up.
    scales = np.maximum(variances / max(variances.mean(), 1e-30), 1e-2) ** (-strength / 2)
    return (axes * scales @ axes.T).astype(np.float32)


def ridge(
    inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> np.ndarray:
    """The matrix that best takes `inputs` to `targets`. `penalty` scales with the inputs."""
    gram, moments = (np.zeros((inputs.shape[1], table.shape[1])) for table in (inputs, targets))
    for rows in row_blocks(len(inputs)):
        weighted = (inputs[rows] * weights[rows, None]).astype(np.float64).T
        gram += weighted @ inputs[rows]
        moments += weighted @ targets[rows]
    gram += (penalty * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram))
    return np.linalg.solve(gram, moments).astype(np.float32)


def sparse_ridge(design: Any, targets: np.ndarray, penalty: float) -> np.ndarray:
    """Least squares for a sparse design, by conjugate gradients on every column at once."""
    gram = (design.T @ design).tocsr()
    diagonal = (gram.diagonal() + penalty)[:, None]
    residual = design.T @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(0)
    for _ in range(_ITERATIONS):
        moved = gram @ direction + penalty * direction
        step = size / ((direction * moved).sum(0) + 1e-30)
        solution += step * direction
        residual -= step * moved
        size, before = (residual * residual / diagonal).sum(0), size
        direction = residual / diagonal + size / (before + 1e-30) * direction
    return solution
