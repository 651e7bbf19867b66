"""How characters are read in Mandarin, and how alike two readings are."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from glyph_hf.models.lazy import lazy

# How alike two readings are. A character's less usual reading is one step further.
SAME, OTHER_TONE, BLURRED, ONE_LETTER, UNLIKE = range(5)
_MOST_READINGS = 4
_BLURRING = re.compile(r"(?<=^[zcs])h|(?<=n)g$")


class Readings:
    def __init__(self) -> None:
        lines = (Path(__file__).parent / "data" / "readings.tsv").read_text(encoding="utf-8")
        rows = [line.split("\t") for line in lines.splitlines()]
        self._syllables = [row[0] for row in rows]
        # Each character's syllables by number. A less usual reading's is raised by `len(rows)`.
        self._of: dict[str, list[int]] = {}
        for column in (1, 2):
            for number, row in enumerate(rows):
                for character in row[column]:
                    self._of.setdefault(character, []).append(number + (column - 1) * len(rows))
        self._toneless = np.array([syllable[:-1] for syllable in self._syllables])
        self._blurred = np.array([_blurred(syllable) for syllable in self._toneless])
        sounds, self._sound_of = np.unique(self._blurred, return_inverse=True)
        self._sounds = tuple(sounds.tolist())
        self._distances: dict[int, np.ndarray] = {}

    def toneless(self, character: str) -> set[str]:
        """Every way that it is read."""
        return set(self._toneless.take(self._of.get(character, []), mode="wrap").tolist())

    def rough_sound(self, character: str) -> str:
        """Its usual reading, without the tone or what accents blur; empty if it has none."""
        return (
            str(self._blurred.take(self._of[character][0], mode="wrap"))
            if character in self._of
            else ""
        )

    @lazy
    def by_syllable(self) -> dict[str, str]:
        """The characters that can be read as each toneless syllable."""
        characters = dict.fromkeys(self._toneless.tolist(), "")
        for character in self._of:
            for syllable in self.toneless(character):
                characters[syllable] += character
        return characters

    def table(self, characters: str) -> np.ndarray:
        """A column of readings for each character, padded with -1."""
        listed = (
            (self._of.get(c, []) + [-1] * _MOST_READINGS)[:_MOST_READINGS] for c in characters
        )
        return np.array(list(listed), np.intp).reshape(-1, _MOST_READINGS).T.copy()

    def distances(self, character: str, table: np.ndarray) -> np.ndarray:
        """From a character to each of a table's, by their closest readings."""
        count, closest = len(self._syllables), np.full(len(self._syllables), UNLIKE, np.int8)
        for reading in self._of.get(character, ()):
            closest = np.minimum(closest, self._from(reading % count) + reading // count)
        by_reading = np.concatenate([closest, closest + 1, [UNLIKE]], dtype=np.int8)
        return by_reading.clip(max=UNLIKE).take(table).min(0)

    def _from(self, syllable: int) -> np.ndarray:
        if syllable not in self._distances:
            near = _one_letter_from(self._blurred[syllable], self._sounds)
            distances = np.where(near[self._sound_of], ONE_LETTER, UNLIKE).astype(np.int8)
            distances[self._blurred == self._blurred[syllable]] = BLURRED
            distances[self._toneless == self._toneless[syllable]] = OTHER_TONE
            distances[syllable] = SAME
            self._distances[syllable] = distances
        return self._distances[syllable]


def _blurred(syllable: str) -> str:
    """Without the distinctions that many accents lack: z and zh, n and l, -n and -ng."""
    return re.sub("^l", "n", _BLURRING.sub("", syllable))


@cache
def _one_letter_from(sound: str, others: tuple[str, ...]) -> np.ndarray:
    return np.array([not _shortened(sound).isdisjoint(_shortened(other)) for other in others])


@cache
def _shortened(syllable: str) -> frozenset[str]:
    return frozenset(syllable[:i] + syllable[i + 1 :] for i in range(len(syllable) + 1))


@cache
def readings() -> Readings:
    return Readings()
