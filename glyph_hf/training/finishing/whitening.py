"""Evening out trained vectors, so that no few directions decide every cosine."""

from collections.abc import Mapping

import numpy as np

from glyph_hf.support.linear_algebra import (
    common_directions,
    remove_directions,
    row_blocks,
    unit,
    whitening,
)
from glyph_hf.training.options import TrainOptions

from .characters import PositionVectors


def even_out(
    words: np.ndarray, characters: Mapping[str, PositionVectors], options: TrainOptions
) -> None:
    """`remove_components` and `whiten`, in place. Characters have their own centre."""
    if options.remove_components is None and not options.whiten:
        return
    vectors = [v for by_position in characters.values() for v in by_position if v is not None]
    table = np.array(vectors, np.float32).reshape(len(vectors), words.shape[1])
    table -= table.sum(0) / len(table) if len(table) > 1 else 0
    mean, axes = common_directions(words, options.remove_components or 0)
    remove_directions(words, mean, axes)
    remove_directions(table, np.zeros_like(mean), axes)
    if options.whiten:
        matrix = whitening(words, options.whiten)
        for rows in row_blocks(len(words)):
            words[rows] = unit(words[rows] @ matrix)
        table = unit(table @ matrix)
    for vector, row in zip(vectors, table, strict=True):
        vector[:] = row


def evening_map(words: np.ndarray, options: TrainOptions) -> tuple[np.ndarray, np.ndarray]:
    """The same as a mean and a matrix, for a model that computes its vectors at use."""
    mean, axes = common_directions(words, options.remove_components or 0)
    removal = np.eye(len(mean), dtype=np.float32) - axes.T @ axes
    return mean, removal @ whitening((words - mean) @ removal, options.whiten or 0)
