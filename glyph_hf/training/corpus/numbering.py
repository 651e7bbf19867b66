"""Giving each distinct word a number, in the order that they first appear."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.compiled.keys import KeyNumbering, Tokens
from glyph_hf.compiled.segmenter import CompiledSegmenter
from glyph_hf.models.segmentation import Segmenter, as_lines
from glyph_hf.support.growing_array import GrowingArray

BREAK = -1  # between paragraphs
GAP = -2  # where punctuation or a blank was dropped


class Numbering(dict[str, int]):
    """Numbers strings as they first appear."""

    def __missing__(self, key: str) -> int:
        self[key] = len(self)
        return self[key]

    def of(self, keys: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


class WordIds:
    """Numbers the words of a stream of cut texts. Only a new token is made into a string."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.words: list[str] = []
        self._keeps = segmenter.keeps
        self._numbering = KeyNumbering()
        self._ids = GrowingArray(np.empty(0, np.int32))  # by a token's number

    def of(self, text: str, tokens: Tokens, keys: np.ndarray) -> np.ndarray:
        """The id of each token of a normalised text. One that is no word gets `GAP` or `BREAK`."""
        numbers, new = self._numbering.of(keys)
        self._ids.extend(np.fromiter(map(self._new_id, tokens.spelled(text, new)), np.int32))
        return self._ids.rows.take(numbers)

    def _new_id(self, token: str) -> int:
        if not self._keeps(token):
            return BREAK if "\n" in token else GAP
        self.words.append(token)
        return len(self.words) - 1


class CutTexts(NamedTuple):
    """Texts that are not part of the corpus, such as questions and their answers."""

    words: list[str]  # each once
    numbers: np.ndarray  # the words of all the texts, as positions in `words`
    starts: np.ndarray  # where each text starts in `numbers`, and then where the last one ends

    @classmethod
    def of(cls, segmenter: CompiledSegmenter, texts: Sequence[str]) -> "CutTexts":
        """They are cut as a corpus is, so every space ends a word."""
        lines = segmenter.normalize(as_lines(texts))
        tokens = segmenter.cut(lines)
        word_ids = WordIds(segmenter)
        ids = word_ids.of(lines, tokens, tokens.keys())
        places = np.flatnonzero(ids >= 0)
        starts = np.searchsorted(places, tokens.line_starts()[: len(texts) + 1])
        return cls(word_ids.words, ids[places], starts)
