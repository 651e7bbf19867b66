"""How characters are read in Mandarin, and how alike two readings are."""

import re
from functools import cache

import numpy as np

from glyph_hf.models.lazy import lazy

from .characters import DATA_FOLDER

# The distances between two readings. A character's less usual reading is one step further.
SAME = 0
OTHER_TONE = 1
BLURRED = 2  # they differ only where many accents do not
ONE_LETTER = 3
UNLIKE = 4

_MOST_READINGS = 4  # of a character in a table
_NO_READING = -1
_BLURRING = re.compile(r"(?<=^[zcs])h|(?<=n)g$")


class Readings:
    """Syllables are numbered, each tone apart.

    A *reading* is the number of its syllable, plus the count of syllables if it is one of its
    character's less usual readings.
    """

    def __init__(self) -> None:
        lines = (DATA_FOLDER / "readings.tsv").read_text(encoding="utf-8").splitlines()
        rows = [line.split("\t") for line in lines]
        syllables, usually_read, sometimes_read = zip(*rows, strict=True)
        self._syllable_count = len(syllables)

        self._readings_of: dict[str, list[int]] = {}
        for reading, characters in enumerate(usually_read + sometimes_read):
            for character in characters:
                self._readings_of.setdefault(character, []).append(reading)

        # These three have an entry for each syllable.
        self._toneless = np.array([syllable[:-1] for syllable in syllables])
        self._blurred = np.array([_blurred(syllable) for syllable in self._toneless])
        rough_sounds, self._rough_sound_numbers = np.unique(self._blurred, return_inverse=True)

        self._rough_sounds = tuple(rough_sounds.tolist())
        self._distance_cache: dict[int, np.ndarray] = {}

    def toneless(self, character: str) -> set[str]:
        """Every way that it is read."""
        readings = self._readings_of.get(character, [])
        return {str(self._toneless[reading % self._syllable_count]) for reading in readings}

    def rough_sound(self, character: str) -> str:
        """Its usual reading, without the tone or what accents blur; empty if it has none."""
        if character not in self._readings_of:
            return ""
        usual = self._readings_of[character][0]
        return str(self._blurred[usual % self._syllable_count])

    @lazy
    def by_syllable(self) -> dict[str, str]:
        """The characters that can be read as each toneless syllable."""
        characters = dict.fromkeys(self._toneless.tolist(), "")
        for character in self._readings_of:
            for syllable in self.toneless(character):
                characters[syllable] += character
        return characters

    def table(self, characters: str) -> np.ndarray:
        """A column of readings for each character, padded with -1."""
        padding = [_NO_READING] * _MOST_READINGS
        columns = [
            (self._readings_of.get(character, []) + padding)[:_MOST_READINGS]
            for character in characters
        ]
        return np.array(columns, np.intp).reshape(-1, _MOST_READINGS).T.copy()

    def distances(self, character: str, table: np.ndarray) -> np.ndarray:
        """From a character to each of a table's, by their closest readings."""
        to_syllables = np.full(self._syllable_count, UNLIKE, np.int8)
        for reading in self._readings_of.get(character, ()):
            extra_step, syllable = divmod(reading, self._syllable_count)
            to_syllables = np.minimum(to_syllables, self._distances_from(syllable) + extra_step)
        # To the usual readings, to the less usual ones, and last to a table's padding.
        to_readings = np.concatenate([to_syllables, to_syllables + 1, [UNLIKE]], dtype=np.int8)
        return to_readings.clip(max=UNLIKE).take(table).min(0)

    def _distances_from(self, syllable: int) -> np.ndarray:
        """To every syllable."""
        if syllable not in self._distance_cache:
            near_sounds = _one_letter_from(self._blurred[syllable], self._rough_sounds)
            distances = np.full(self._syllable_count, UNLIKE, np.int8)
            distances[near_sounds[self._rough_sound_numbers]] = ONE_LETTER
            distances[self._blurred == self._blurred[syllable]] = BLURRED
            distances[self._toneless == self._toneless[syllable]] = OTHER_TONE
            distances[syllable] = SAME
            self._distance_cache[syllable] = distances
        return self._distance_cache[syllable]


def _blurred(syllable: str) -> str:
    """Without the distinctions that many accents lack: z and zh, n and l, -n and -ng."""
    return re.sub("^l", "n", _BLURRING.sub("", syllable))


@cache
def _one_letter_from(sound: str, others: tuple[str, ...]) -> np.ndarray:
    """Whether each of the others is the same once either or both have lost a letter."""
    return np.array([not _shortened(sound).isdisjoint(_shortened(other)) for other in others])


@cache
def _shortened(syllable: str) -> frozenset[str]:
    """The syllable itself, and the syllable without each of its letters."""
    return frozenset(syllable[:i] + syllable[i + 1 :] for i in range(len(syllable) + 1))


@cache
def readings() -> Readings:
    return Readings()
