"""Bringing words and their characters into one space."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from glyph_hf.linear_algebra import row_blocks, unit

from .characters import PositionVectors, character_shares, mean_vector


def blend(
    words: np.ndarray,
    spellings: Sequence[str],
    counts: np.ndarray,
    characters: Mapping[str, PositionVectors],
    weight: float,
    non_compositional: Collection[str],
) -> None:
    """Move each character towards its words, then each word towards its characters, in place.

    Known words and composed ones then lie in one space, and can be compared with each other.
    """
    if not characters:
        return
    for rows in row_blocks(len(words)):
        words[rows] = unit(words[rows])
    shares = character_shares(
        ["" if w in non_compositional else w for w in spellings], "".join(characters)
    )
    usage = unit(shares.multiply(np.log1p(counts).astype(np.float32)[:, None]).T @ words)
    for by_position, used_in in zip(characters.values(), usage, strict=True):
        for vector in by_position:
            if vector is not None:
                vector[:] = unit(unit(vector) + used_in)
    table = np.array([mean_vector(by_position) for by_position in characters.values()])
    for rows in row_blocks(len(words)):
        words[rows] += weight * (shares[rows] @ table)
