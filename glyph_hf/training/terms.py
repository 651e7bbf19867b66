"""What a character adds to a word beside its own vector: each function here is one term."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import RADICAL_COUNT, radicals
from glyph_hf.hanzi.glyph_features import reduced
from glyph_hf.support.linear_algebra import unit


class TermInputs(NamedTuple):
    characters: str  # of the vocabulary
    features: CharacterTable | None
    dim: int
    glyph_scale: float | None  # None leaves the features raw, as the paper does


class Section(NamedTuple):
    """A term's rows of the table."""

    size: int
    row_of: Mapping[str, int]  # by character, from zero; one that is absent adds nothing
    frozen: np.ndarray | None = None  # the rows' values, unless they are trained


Term = Callable[[TermInputs], Section]


def radical_term(inputs: TermInputs) -> Section:
    """A trained vector for each Kangxi radical."""
    return Section(size=RADICAL_COUNT, row_of=radicals())


def glyph_term(inputs: TermInputs) -> Section:
    """The frozen features of each character's picture."""
    features = inputs.features
    drawn = features.known(inputs.characters) if features else ""
    if not features or not drawn:
        return Section(size=0, row_of={})
    if inputs.glyph_scale is None:
        values = features.of(drawn)
    else:
        directions = unit(reduced(features, inputs.dim, drawn).of(drawn))
        values = inputs.glyph_scale * directions
    row_of = {character: row for row, character in enumerate(drawn)}
    return Section(size=len(drawn), row_of=row_of, frozen=values)
