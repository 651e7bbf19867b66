"""How readily one character is written for another that looks or sounds like it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyph_hf.linear_algebra import unit
from glyph_hf.models.errors import GlyphError

from .conversion import convert
from .readings import readings
from .tables import to_simplified

SHAPES_FILE = Path(__file__).parent / "data" / "shapes.npz"


class ErrorModel(NamedTuple):
    """Costs are negative log chances, fitted on the tuning splits of real errors."""

    same_shape: float  # the cost of a character whose picture has a cosine of 1
    shape_slope: float  # and what is added as the cosine falls by 1
    by_sound: tuple[float, ...]  # the cost at each distance between readings, `UNLIKE` last
    sound_shape: float  # how much cheaper a sound-alike is for each unit of cosine
    frequency: float  # the weight of a word's log count
    context: float  # and of its cosine with the rest of the sentence


ERROR_MODELS = {
    "any": ErrorModel(1.8, 10.1, (4.0, 4.5, 5.7, 8.7, 12.3), 2.4, 0.64, 9.0),
    "ocr": ErrorModel(0.9, 10.1, (7.0, 8.2, 8.6, 11.3, 11.6), 4.2, 0.53, 7.0),
    "typing": ErrorModel(3.35, 10.2, (3.1, 3.8, 5.1, 8.4, 12.9), 2.6, 0.68, 10.0),
}


def error_model(errors: str) -> ErrorModel:
    if (model := ERROR_MODELS.get(str(errors).lower())) is None:
        raise GlyphError(f"unknown `errors` {errors!r}; choose from {', '.join(ERROR_MODELS)}")
    return model


def substitution_costs(cosines: np.ndarray, sounds: np.ndarray, errors: ErrorModel) -> np.ndarray:
    by_shape = errors.same_shape + errors.shape_slope * (1 - cosines)
    by_sound = np.array(errors.by_sound, np.float32)[sounds] - errors.sound_shape * cosines
    return -np.log(np.exp(-by_shape) + np.exp(-by_sound))


class Shapes:
    """A vector for each character, whose cosines say how alike the pictures are."""

    def __init__(self, characters: str, codes: np.ndarray) -> None:
        self._rows = {character: row for row, character in enumerate(characters)}
        self._codes = np.pad(codes, [(0, 1), (0, 0)])

    def of(self, characters: str) -> np.ndarray:
        """Unit rows; zeros where no font has the character."""
        return unit(self._codes[[self._rows.get(c, -1) for c in characters]].astype(np.float32))


@cache
def shapes() -> Shapes:
    with np.load(SHAPES_FILE) as stored:
        return Shapes("".join(map(chr, stored["points"])), stored["codes"])


def write_shapes(characters: str, codes: np.ndarray) -> None:
    scaled = np.rint(codes * 127 / np.abs(codes).max(1, keepdims=True)).astype(np.int8)
    points = np.array(list(map(ord, characters)), np.int32)
    np.savez_compressed(SHAPES_FILE, points=points, codes=scaled)


class Alphabet:
    """Some characters, ready to be compared with any other. Each stands for both its scripts."""

    def __init__(self, characters: str) -> None:
        self.characters = characters
        others = [
            simplified if (simplified := to_simplified(c)) != c else _traditional(c)
            for c in characters
        ]
        self._twofold = np.flatnonzero([a != b for a, b in zip(characters, others, strict=True)])
        self._shapes = shapes().of(characters + "".join(others[i] for i in self._twofold))
        self._readings = readings().table(characters)

    def likeness(self, written: str) -> tuple[np.ndarray, np.ndarray]:
        """For each written character, a row of cosines and a row of distances in sound."""
        # A row at a time, since BLAS copies the whole table to multiply it by a few.
        both = np.array([self._shapes @ shape for shape in shapes().of(written)])
        cosines, others = np.split(both, [len(self.characters)], 1)
        cosines[:, self._twofold] = np.maximum(cosines[:, self._twofold], others)
        sounds = np.array([readings().distances(c, self._readings) for c in written])
        return cosines.clip(min=0), sounds

    def costs(self, written: str, errors: ErrorModel) -> np.ndarray:
        """A row for each written character: what it costs if each of these was meant."""
        return substitution_costs(*self.likeness(written), errors)


def _traditional(character: str) -> str:
    return convert(character, "traditional")[0] if character.isalpha() else character
