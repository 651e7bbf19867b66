"""What is done to trained vectors before they are saved: evening out, and blending."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from glyph_hf.vectors.queries import unit

from .characters import Placed, character_shares, mean_vector
from .linear import common_directions, remove_directions, row_blocks, whitening
from .options import TrainOptions


def even_out(words: np.ndarray, characters: Mapping[str, Placed], options: TrainOptions) -> None:
    """`--remove-components` and `--whiten`, in place. Characters have their own centre."""
    if options.remove_components is None and not options.whiten:
        return
    vectors = [v for placed in characters.values() for v in placed if v is not None]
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


def blend(
    words: np.ndarray,
    spellings: Sequence[str],
    counts: np.ndarray,
    characters: Mapping[str, Placed],
    weight: float,
    opaque: Collection[str],
) -> None:
    """Move each character towards its words, then each word towards its characters, in place.

    Known words and composed ones then lie in one space, and can be compared with each other.
    """
    if not characters:
        return
    for rows in row_blocks(len(words)):
        words[rows] = unit(words[rows])
    shares = character_shares(["" if w in opaque else w for w in spellings], "".join(characters))
    usage = unit(shares.multiply(np.log1p(counts).astype(np.float32)[:, None]).T @ words)
    for placed, used_in in zip(characters.values(), usage, strict=True):
        for vector in placed:
            if vector is not None:
                vector[:] = unit(unit(vector) + used_in)
    table = np.array([mean_vector(placed) for placed in characters.values()])
    for rows in row_blocks(len(words)):
        words[rows] += weight * (shares[rows] @ table)
