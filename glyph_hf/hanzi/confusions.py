"""How readily one character is written for another that looks or sounds like it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.linear_algebra import unit

from .character_table import CharacterTable
from .characters import DATA_FOLDER
from .readings import readings
from .scripts import SIMPLIFIED, TRADITIONAL, written_in

SHAPES_FILE = DATA_FOLDER / "shapes.npz"


class ErrorModel(NamedTuple):
    """Costs are negative log chances. `scripts/fit_error_models.py` fits them to real errors."""

    same_shape: float  # the cost of a character whose picture has a cosine of 1
    shape_slope: float  # and what is added as the cosine falls by 1
    by_sound: tuple[float, ...]  # the cost at each distance between readings, `UNLIKE` last
    sound_shape: float  # how much cheaper a sound-alike is for each unit of cosine
    frequency: float  # the weight of a word's log count
    context: float  # and of its cosine with the rest of the sentence


ERROR_MODELS = {
    "any": ErrorModel(
        same_shape=1.85,
        shape_slope=10.09,
        by_sound=(3.82, 4.38, 5.47, 8.34, 11.62),
        sound_shape=1.97,
        frequency=0.55,
        context=8.64,
    ),
    "ocr": ErrorModel(
        same_shape=0.9,
        shape_slope=12.36,
        by_sound=(8.16, 9.34, 9.84, 10.58, 10.77),
        sound_shape=7.4,
        frequency=0.51,
        context=6.65,
    ),
    "typing": ErrorModel(
        same_shape=3.36,
        shape_slope=9.54,
        by_sound=(2.92, 3.61, 4.79, 7.9, 12.27),
        sound_shape=2.17,
        frequency=0.62,
        context=10.64,
    ),
}


def error_model(errors: str) -> ErrorModel:
    model = ERROR_MODELS.get(str(errors).lower())
    if model is None:
        raise GlyphError(f"unknown `errors` {errors!r}; choose from {', '.join(ERROR_MODELS)}")
    return model


def substitution_costs(cosines: np.ndarray, sounds: np.ndarray, errors: ErrorModel) -> np.ndarray:
    """A slip may come by shape or by sound, so the two chances are added."""
    by_shape = errors.same_shape + errors.shape_slope * (1 - cosines)
    by_sound = np.array(errors.by_sound, np.float32)[sounds] - errors.sound_shape * cosines
    return -np.log(np.exp(-by_shape) + np.exp(-by_sound))


@cache
def _shape_codes() -> CharacterTable:
    return CharacterTable.load(SHAPES_FILE)


def shapes(characters: str) -> np.ndarray:
    """A unit row for each, or zeros if no font has it. Cosines say how alike the pictures are."""
    return unit(_shape_codes().of(characters))


class Likeness(NamedTuple):
    """A row for each written character, and a column for each of an alphabet's."""

    cosines: np.ndarray  # of their pictures
    sounds: np.ndarray  # distances between their readings


class Alphabet:
    """A set of characters to compare written ones with. Each counts in both of its scripts."""

    def __init__(self, characters: str) -> None:
        self.characters = characters
        other_forms = _in_other_script(characters)
        differs = [a != b for a, b in zip(characters, other_forms, strict=True)]
        self._with_two_forms = np.flatnonzero(differs)
        second_forms = "".join(other_forms[column] for column in self._with_two_forms)
        self._shapes = shapes(characters + second_forms)
        self._readings = readings().table(characters)

    def likeness(self, written: str) -> Likeness:
        # A row at a time, since BLAS copies the whole table to multiply it by a few.
        of_all_forms = np.array([self._shapes @ shape for shape in shapes(written)])
        cosines, of_second_forms = np.split(of_all_forms, [len(self.characters)], 1)
        columns = self._with_two_forms
        cosines[:, columns] = np.maximum(cosines[:, columns], of_second_forms)
        sounds = np.array(list(map(self.sounds, written)))
        return Likeness(cosines.clip(min=0), sounds)

    def sounds(self, written: str) -> np.ndarray:
        """How far each is in sound from one written character."""
        return readings().distances(written, self._readings)

    def costs(self, written: str, errors: ErrorModel) -> np.ndarray:
        """A row for each written character: what it costs if each of these was meant."""
        cosines, sounds = self.likeness(written)
        return substitution_costs(cosines, sounds, errors)


def _in_other_script(characters: str) -> list[str]:
    """Each character's simplified form if that differs, or else its traditional one."""
    simplified = written_in(SIMPLIFIED, characters, usual=TRADITIONAL)
    traditional = written_in(TRADITIONAL, characters, usual=SIMPLIFIED)
    others = []
    for character, simple, full in zip(characters, simplified, traditional, strict=True):
        other = full if simple == character else simple
        others.append(other[0])
    return others
