"""How readily one character is written for another that looks or sounds like it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.linear_algebra import unit

from .character_table import CharacterTable
from .readings import readings
from .scripts import SIMPLIFIED, TRADITIONAL, written_in

SHAPES_FILE = Path(__file__).parent / "data" / "shapes.npz"


class ErrorModel(NamedTuple):
    """Costs are negative log chances. `scripts/fit_error_models.py` fits them to real errors."""

    same_shape: float  # the cost of a character whose picture has a cosine of 1
    shape_slope: float  # and what is added as the cosine falls by 1
    by_sound: tuple[float, ...]  # the cost at each distance between readings, `UNLIKE` last
    sound_shape: float  # how much cheaper a sound-alike is for each unit of cosine
    frequency: float  # the weight of a word's log count
    context: float  # and of its cosine with the rest of the sentence


ERROR_MODELS = {
    "any": ErrorModel(1.85, 10.09, (3.82, 4.38, 5.47, 8.34, 11.62), 1.97, 0.55, 8.64),
    "ocr": ErrorModel(0.9, 12.36, (8.16, 9.34, 9.84, 10.58, 10.77), 7.4, 0.51, 6.65),
    "typing": ErrorModel(3.36, 9.54, (2.92, 3.61, 4.79, 7.9, 12.27), 2.17, 0.62, 10.64),
}


def error_model(errors: str) -> ErrorModel:
    if (model := ERROR_MODELS.get(str(errors).lower())) is None:
        raise GlyphError(f"unknown `errors` {errors!r}; choose from {', '.join(ERROR_MODELS)}")
    return model


def substitution_costs(cosines: np.ndarray, sounds: np.ndarray, errors: ErrorModel) -> np.ndarray:
    by_shape = errors.same_shape + errors.shape_slope * (1 - cosines)
    by_sound = np.array(errors.by_sound, np.float32)[sounds] - errors.sound_shape * cosines
    return -np.log(np.exp(-by_shape) + np.exp(-by_sound))


@cache
def _shape_codes() -> CharacterTable:
    return CharacterTable.load(SHAPES_FILE)


def shapes(characters: str) -> np.ndarray:
    """A unit row for each, or zeros if no font has it. Cosines say how alike the pictures are."""
    return unit(_shape_codes().of(characters))


class Alphabet:
    """A set of characters to compare written ones with. Each counts in both of its scripts."""

    def __init__(self, characters: str) -> None:
        self.characters = characters
        simplified = written_in(SIMPLIFIED, characters, TRADITIONAL)
        traditional = written_in(TRADITIONAL, characters, SIMPLIFIED)
        forms = zip(characters, simplified, traditional, strict=True)
        others = [(simple if simple != c else full)[0] for c, simple, full in forms]
        differs = [a != b for a, b in zip(characters, others, strict=True)]
        self._with_two_forms = np.flatnonzero(differs)
        self._shapes = shapes(characters + "".join(others[i] for i in self._with_two_forms))
        self._readings = readings().table(characters)

    def likeness(self, written: str) -> tuple[np.ndarray, np.ndarray]:
        """For each written character, a row of cosines and a row of distances in sound."""
        # A row at a time, since BLAS copies the whole table to multiply it by a few.
        both = np.array([self._shapes @ shape for shape in shapes(written)])
        cosines, others = np.split(both, [len(self.characters)], 1)
        cosines[:, self._with_two_forms] = np.maximum(cosines[:, self._with_two_forms], others)
        return cosines.clip(min=0), np.array(list(map(self.sounds, written)))

    def sounds(self, written: str) -> np.ndarray:
        """How far each is in sound from one written character."""
        return readings().distances(written, self._readings)

    def costs(self, written: str, errors: ErrorModel) -> np.ndarray:
        """A row for each written character: what it costs if each of these was meant."""
        return substitution_costs(*self.likeness(written), errors)
