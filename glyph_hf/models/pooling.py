"""The one rule for a text's vector, which `encode`, transformers and the exports all apply.

Each word of the text stands for some features, and each feature has a row and a weight. The text's
vector is the weighted mean of those rows, times the model's `text_projection`. A word with no
features counts as its own vector, with weight one.

A feature is an offset or a subword. Their ids number the rows of `text_offsets` first, and then the
subwords. This module says which features a word has. NumPy and torch only add them up.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .lazy import lazy
from .lexicon import Lexicon
from .normalization import HAN_CHARACTER, code_points
from .subwords import subwords_in_text

_NO_OFFSET = -1


class WordOffsets(NamedTuple):
    """The word in row w has the offsets `rows[starts[w]:starts[w + 1]]`."""

    starts: np.ndarray
    rows: np.ndarray


class TextFeatures:
    def __init__(
        self, lexicon: Lexicon, in_dictionary: Callable[[str], bool] | None = None
    ) -> None:
        """`in_dictionary` is as for `Lexicon.by_sight`."""
        self._lexicon = lexicon
        self._in_dictionary = in_dictionary
        self._offsets = {key: row for row, key in enumerate(lexicon.vocabulary.offsets)}
        self.first_subword = len(self._offsets)
        self.first_word = self.first_subword + lexicon.first_word

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TextFeatures, (self._lexicon,)

    def of(self, words: Sequence[str]) -> Iterator[tuple[int | None, list[int]]]:
        """Each word's row, as `Lexicon.read` gives it, and all its features."""
        starts, offsets = self.word_offsets
        for row, parts in self._rows_and_parts(words):
            features = []
            for feature in parts:
                features.append(feature)
                known = feature - self.first_word
                if known >= 0 and self._offsets:
                    features += offsets[starts[known] : starts[known + 1]].tolist()
            yield row, features

    def parts(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's features, without the offsets that `word_offsets` gives for a known word."""
        return [parts for _, parts in self._rows_and_parts(words)]

    def _rows_and_parts(self, words: Sequence[str]) -> Iterator[tuple[int | None, list[int]]]:
        rows = list(map(self._lexicon.index.get, words))
        unlisted = [word for word, row in zip(words, rows, strict=True) if row is None]
        of_unlisted = self._of_unlisted(unlisted)
        for row in rows:
            yield next(of_unlisted) if row is None else (row, [self.first_word + row])

    def _of_unlisted(self, words: list[str]) -> Iterator[tuple[int | None, list[int]]]:
        """For other spellings of known words, and for unknown words."""
        lexicon = self._lexicon
        words = self._normalized(words)
        for word, folded in zip(words, self._folded(words), strict=True):
            row = lexicon.find_normalized(word, folded)
            if row is None:
                row = lexicon.by_sight(word, self._in_dictionary)
            if row is not None:
                yield row, [self.first_word + row]
                continue
            features = []
            for subword, character in subwords_in_text(lexicon, word, folded):
                features.append(self.first_subword + subword)
                if character in self._offsets:
                    features.append(self._offsets[character])
            yield None, features

    def _normalized(self, words: list[str]) -> list[str]:
        """Most often they already are, and one call for all of them shows that quickly."""
        normalize = self._lexicon.segmenter.normalize
        joined = "\0".join(words)
        return words if normalize(joined) == joined else list(map(normalize, words))

    def _folded(self, words: list[str]) -> list[str]:
        """One call for all the words is many times quicker than a call for each."""
        folded = self._lexicon.fold("\0".join(words)).split("\0")
        if len(folded) != len(words):  # a word holds the separator
            return list(map(self._lexicon.fold, words))
        return folded

    @lazy
    def word_offsets(self) -> WordOffsets:
        """The offsets of each word of the vocabulary: its characters', and then its own."""
        lexicon = self._lexicon
        words = lexicon.vocabulary.words
        if not self._offsets:
            return WordOffsets(np.zeros(len(words) + 1, np.int64), np.zeros(0, np.int64))
        by_code_point = np.full(sys.maxunicode + 1, _NO_OFFSET, np.int32)
        by_word = np.full(len(words), _NO_OFFSET)
        for key, row in self._offsets.items():
            if HAN_CHARACTER.fullmatch(key):
                by_code_point[ord(key)] = row
            elif key in lexicon.index:
                by_word[lexicon.index[key]] = row
        # With a word on each line, the word's own offset takes the place of the line break.
        points = code_points(lexicon.fold("\n".join(words) + "\n"))
        line_ends = np.flatnonzero(points == ord("\n"))
        rows = by_code_point[points]
        rows[line_ends] = by_word
        has_offset = rows != _NO_OFFSET
        starts = np.append(0, has_offset.cumsum()[line_ends])
        return WordOffsets(starts, rows[has_offset])
