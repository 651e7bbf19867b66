"""Evening out trained vectors, so that no few directions decide every cosine."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from glyph_hf.support.linear_algebra import (
    common_directions,
    remove_directions,
    row_blocks,
    unit,
    whitening,
)
from glyph_hf.training.options import TrainOptions

from .characters import PositionVectors, every_vector


def even_out(
    words: np.ndarray, characters: Mapping[str, PositionVectors], options: TrainOptions
) -> None:
    """Apply `remove_components` and `whiten`, in place. Characters have their own centre."""
    if options.remove_components is None and not options.whiten:
        return
    character_vectors = every_vector(characters)
    character_table = np.array(character_vectors, np.float32).reshape(-1, words.shape[1])
    if len(character_table) > 1:
        character_table -= character_table.sum(0) / len(character_table)

    mean, axes = common_directions(words, options.remove_components or 0)
    remove_directions(words, mean, axes)
    remove_directions(character_table, np.zeros_like(mean), axes)
    if options.whiten:
        matrix = whitening(words, options.whiten)
        for rows in row_blocks(len(words)):
            words[rows] = unit(words[rows] @ matrix)
        character_table = unit(character_table @ matrix)

    for vector, evened in zip(character_vectors, character_table, strict=True):
        vector[:] = evened


class EveningMap(NamedTuple):
    """A vector is evened out as `(vector - centre) @ projection`."""

    centre: np.ndarray
    projection: np.ndarray


def evening_map(words: np.ndarray, options: TrainOptions) -> EveningMap:
    """What `even_out` does, for a model that computes its vectors when it is used."""
    mean, axes = common_directions(words, options.remove_components or 0)
    removal = np.eye(len(mean), dtype=np.float32) - axes.T @ axes
    whitener = whitening((words - mean) @ removal, options.whiten or 0)
    return EveningMap(centre=mean, projection=removal @ whitener)
