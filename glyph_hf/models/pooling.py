"""The one rule for a text's vector, which `encode`, transformers and the exports all apply.

Each word of the text stands for some features, and each feature has a row and a weight. The text's
vector is the weighted mean of those rows, times the model's `text_projection`. A word with no
features counts as its own vector, with weight one.

A feature's id counts through the rows of `text_offsets`, and then through the subwords. This module
says which features a word has. NumPy and torch only add them up.
"""

import sys
from collections.abc import Iterator, Sequence

import numpy as np

from .lazy import lazy
from .lexicon import Lexicon
from .normalization import HAN_CHARACTER, code_points
from .subwords import subwords_in_text


class TextFeatures:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._offsets = {key: row for row, key in enumerate(lexicon.vocabulary.offsets)}
        self.first_subword = len(self._offsets)
        self.first_word = self.first_subword + lexicon.first_word

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TextFeatures, (self._lexicon,)

    def of(self, word: str) -> list[int]:
        starts, rows = self.word_offsets
        features = []
        for feature in self.parts([word])[0]:
            features.append(feature)
            if (row := feature - self.first_word) >= 0:
                features += rows[starts[row] : starts[row + 1]].tolist()
        return features

    def parts(self, words: Sequence[str]) -> list[list[int]]:
        """Each word's features, without the offsets that `word_offsets` gives for a known word."""
        rows = list(map(self._lexicon.index.get, words))
        others = iter(self._unlisted([w for w, row in zip(words, rows) if row is None]))  # noqa: B905
        first = self.first_word
        return [next(others) if row is None else [first + row] for row in rows]

    def _unlisted(self, words: list[str]) -> Iterator[list[int]]:
        """For other spellings of known words, and for unknown words."""
        lexicon, segmenter = self._lexicon, self._lexicon.segmenter
        # One call for all the words is many times quicker than a call for each.
        if segmenter.normalize(joined := "\0".join(words)) != joined:
            words = list(map(segmenter.normalize, words))
        if len(keys := lexicon.fold("\0".join(words)).split("\0")) != len(words):
            keys = list(map(lexicon.fold, words))
        for word, key in zip(words, keys, strict=True):
            if (row := lexicon.find_normalized(word, key)) is not None:
                yield [self.first_word + row]
                continue
            features = []
            for subword, character in subwords_in_text(lexicon, word, key):
                features.append(self.first_subword + subword)
                if character in self._offsets:
                    features.append(self._offsets[character])
            yield features

    @lazy
    def word_offsets(self) -> tuple[np.ndarray, np.ndarray]:
        """Word w has the offsets `rows[starts[w]:starts[w + 1]]`: its characters', and its own."""
        lexicon, words = self._lexicon, self._lexicon.vocabulary.words
        if not self._offsets:
            return np.zeros(len(words) + 1, np.int64), np.zeros(0, np.int64)
        by_point, own = np.full(sys.maxunicode + 1, -1, np.int32), np.full(len(words), -1)
        for key, row in self._offsets.items():
            if HAN_CHARACTER.fullmatch(key):
                by_point[ord(key)] = row
            elif key in lexicon.index:
                own[lexicon.index[key]] = row
        points = code_points(lexicon.fold("\n".join(words) + "\n"))
        rows, ends = by_point[points], np.flatnonzero(points == ord("\n"))
        rows[ends] = own
        return np.append(0, (rows >= 0).cumsum()[ends]), rows[rows >= 0]
