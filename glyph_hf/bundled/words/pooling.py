"""The one rule for a text's vector, which `encode`, transformers and the exports all apply.

Each word stands for some features. A text is the weighted mean of its features' rows, times the
model's `text_projection`. A feature is a row of `text_offsets`, or past those, a subword. A word
with no features counts as its own vector, with weight one.
"""

import sys

import numpy as np

from .lazy import lazy
from .lexicon import SINGLE, Lexicon
from .normalization import HAN_CHARACTER, HAN_WORD, code_points

_LONGEST_PART = 8


class TextFeatures:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._offsets = {key: row for row, key in enumerate(lexicon.vocabulary.offsets or ())}
        self.first_subword = len(self._offsets)
        self.first_word = self.first_subword + lexicon.first_word

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TextFeatures, (self._lexicon,)

    def of(self, word: str) -> list[int]:
        starts, rows = self.word_offsets
        features = []
        for feature in self.parts(word):
            features.append(feature)
            if (row := feature - self.first_word) >= 0:
                features += rows[starts[row] : starts[row + 1]].tolist()
        return features

    def parts(self, word: str) -> list[int]:
        """A word's features, but for those that `word_offsets` adds to each known word."""
        lexicon = self._lexicon
        if (row := lexicon.index.get(word)) is not None:
            return [self.first_word + row]
        word = lexicon.segmenter.normalize(word)
        folded = lexicon.fold(word)
        if (row := lexicon.find_normalized(word, folded)) is not None:
            return [self.first_word + row]
        if not lexicon.vocabulary.hashed_rows:
            return []
        if HAN_WORD.fullmatch(word):
            return self._cut(word, folded)
        if not any(map(str.isalnum, word)):
            return []
        known = [f for part in lexicon.parts(word) for f in self._cut(part, lexicon.fold(part))]
        return known + [self.first_subword + row for row in lexicon.hashed_ids(word)]

    def _cut(self, run: str, folded: str) -> list[int]:
        """An unknown word as its longest known words, as a stock tokenizer would have it."""
        lexicon, features = self._lexicon, []
        index, start = lexicon.folded_index, 0
        if folded in index:
            return [self.first_word + index[folded]]
        while start < len(run):
            for end in range(min(len(run), start + _LONGEST_PART), start, -1):
                if (row := index.get(folded[start:end])) is not None:
                    features.append(self.first_word + row)
                    break
            else:
                own = lexicon.character_id(run[start], SINGLE)
                subwords = lexicon.hashed_ids(run[start]) if own is None else [own]
                features += [self.first_subword + subword for subword in subwords]
                if (offset := self._offsets.get(folded[start])) is not None:
                    features.append(offset)
            start = end
        return features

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
