"""Adding up the rows of texts' features, by the rule of `models/pooling.py`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.models.pooling import WordOffsets
from glyph_hf.support.linear_algebra import aligned_zeros
from glyph_hf.support.quantizing import Quantized

from .features import FeatureLists
from .native import Kernel

ROWS_AT_ONCE = 4


class FeatureRows(NamedTuple):
    """The tables, in the order of the features' ids."""

    offsets: np.ndarray
    glyph_codes: np.ndarray
    characters: np.ndarray
    words: np.ndarray
    glyph_basis: np.ndarray
    weights: np.ndarray
    factors: np.ndarray  # what a feature's row is multiplied by: its weight, times any scale
    # As in `WordOffsets`.
    word_offset_starts: np.ndarray
    word_offsets: np.ndarray


class Sums(NamedTuple):
    """What each text's features add up to before the projection, and what they weigh."""

    rows: np.ndarray
    weights: np.ndarray


class Gathered(NamedTuple):
    """Working memory: the rows of one table that a text has, so that several are added at once."""

    rows: np.ndarray
    factors: np.ndarray

    @classmethod
    def with_room_for(cls, count: int) -> "Gathered":
        return cls(
            np.empty(count + ROWS_AT_ONCE, np.int32), np.empty(count + ROWS_AT_ONCE, np.float32)
        )


class Pooler:
    def __init__(
        self,
        tables: Sequence[Quantized],
        glyph_basis: np.ndarray,
        weights: np.ndarray,
        word_offsets: WordOffsets,
    ) -> None:
        """`tables` are the first four of `FeatureRows`. Their codes may be int8 or floats."""
        self._offset_count = len(tables[0].codes)
        self._dim = tables[-1].codes.shape[1]
        offsets, glyph_codes, characters, words = (table.codes for table in tables)
        scales = np.concatenate([table.scales[:, 0] for table in tables])
        rows = FeatureRows(
            offsets=offsets,
            glyph_codes=glyph_codes,
            characters=characters,
            words=words,
            glyph_basis=np.ascontiguousarray(glyph_basis, np.float32),
            weights=np.ascontiguousarray(weights, np.float32),
            factors=(weights * scales[: len(weights)]).astype(np.float32),
            word_offset_starts=word_offsets.starts.astype(np.int32),
            word_offsets=word_offsets.rows.astype(np.int32),
        )
        self._add = Kernel("pooling.add_features", rows)

    def zeros(self, text_count: int) -> Sums:
        return Sums(aligned_zeros(text_count, self._dim), np.zeros(text_count, np.float32))

    def add(self, lists: FeatureLists, sums: Sums) -> None:
        """A known word brings its offsets with it."""
        offset_uses = np.zeros(self._offset_count, np.int32)
        offsets = Gathered.with_room_for(self._offset_count)
        words = Gathered.with_room_for(len(lists.features))
        self._add(lists, offset_uses, offsets, words, sums)
