"""A row of numbers for each of some characters: glyph features, shapes or vectors."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.support.quantizing import quantize


@dataclass
class CharacterTable:
    characters: str
    values: np.ndarray

    @lazy
    def index(self) -> dict[str, int]:
        return {character: row for row, character in enumerate(self.characters)}

    def known(self, characters: Iterable[str]) -> str:
        """Those of the characters that have a row."""
        return "".join(character for character in characters if character in self.index)

    def of(self, characters: Iterable[str]) -> np.ndarray:
        """The characters' rows, with zeros for one that the table lacks."""
        rows = np.array([self.index.get(character, -1) for character in characters], int)
        is_known = rows >= 0
        values = np.zeros((len(rows), self.values.shape[1]), np.float32)
        values[is_known] = self.values[rows[is_known]]
        return values

    @classmethod
    def load(cls, path: Path) -> "CharacterTable":
        with np.load(path) as stored:
            values = stored["codes"]
            if "scales" in stored:
                values = values * stored["scales"]
            return cls(from_code_points(stored["points"]), values)

    def save(self, path: Path) -> None:
        """In int8, with a scale for each column."""
        codes, scales = quantize(self.values, axis=0)
        np.savez_compressed(path, points=code_points(self.characters), codes=codes, scales=scales)
