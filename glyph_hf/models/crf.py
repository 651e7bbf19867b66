"""The neural CRF segmenter's features and decoder, in NumPy so that cutting needs no torch."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

# A character begins a word, is inside it, ends it, or is a word on its own (single).
B, I, E, S = range(4)  # noqa: E741 - the paper's tag names
TAG_COUNT = 4
FORBIDDEN = -1e4  # the score of what may not happen
# The scores of each tag at a text's start, at its end, and after each other tag.
LEGAL_START = np.array([0, FORBIDDEN, FORBIDDEN, 0], np.float32)
LEGAL_END = np.array([FORBIDDEN, FORBIDDEN, 0, 0], np.float32)
_INSIDE_WORD = np.array([FORBIDDEN, 0, 0, FORBIDDEN], np.float32)
LEGAL_STEP = np.stack([_INSIDE_WORD, _INSIDE_WORD, LEGAL_START, LEGAL_START])
_ONLY_SINGLE = LEGAL_START + LEGAL_END

LEXICON_LENGTHS = (2, 3, 4)  # of the dictionary's words that the network is told of
LEXICON_FEATURES = sum(LEXICON_LENGTHS)  # one for each place in a word of each length
PAD = 0
UNKNOWN = 1
SPACE = "\xa0"  # stands for any whitespace in the tokenizer, since the tables have no other
_CODE_BITS = 16  # so that the codes of the longest word fit in one integer
_BATCH_CHARACTERS = 4096
# Whitespace is always a boundary; so is a sentence's end, which keeps the batches small.
_SENTENCE = re.compile(r"\s+|[^\s。]{1,512}。?|。")
# Gold text often has only the ASCII forms of these, so the network cannot learn how to cut them.
_MARKS = [*map(ord, "。，；：！？（）【】“”" + SPACE)]
_MARKS_IN_NUMBERS = [*map(ord, "，：")]
_DIGITS = [*map(ord, "0123456789０１２３４５６７８９")]


class ContextFeatures(NamedTuple):
    """What the network is told of each position's neighbours."""

    bigram_rows: np.ndarray  # of the bigram that starts there, or zero
    covering_words: np.ndarray  # the weights of the dictionary's words, by length and place in them


def ngram_keys(codes: np.ndarray, length: int) -> np.ndarray:
    """One integer for the `length` characters that start at each position (zero past the end)."""
    padded = np.pad(codes.astype(np.int64), [(0, 0), (0, length - 1)])
    keys = np.zeros(codes.shape, np.int64)
    for offset in range(length):
        keys = (keys << _CODE_BITS) | padded[:, offset : offset + codes.shape[1]]
    return keys


def _rows_of(keys: np.ndarray, sorted_keys: np.ndarray) -> np.ndarray:
    """Each key's place in `sorted_keys`, counted from one, or zero if it is not there."""
    if not len(sorted_keys):
        return np.zeros_like(keys)
    places = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == keys, places + 1, 0)


def context_features(ids: np.ndarray, tables: Mapping[str, np.ndarray]) -> ContextFeatures:
    codes = tables["codes"][ids]
    width = ids.shape[1]
    weights = np.concatenate([np.zeros(1, np.float32), tables["lexicon_weights"]])
    covering = np.zeros((*ids.shape, LEXICON_FEATURES), np.float32)
    first_column = 0
    for length in LEXICON_LENGTHS:
        rows = _rows_of(ngram_keys(codes, length), tables["lexicon_keys"])
        # A key that starts with a zero code could pass for a shorter word.
        starting = weights[rows] * (codes > 0)
        for offset in range(min(length, width)):
            covering[:, offset:, first_column + offset] = starting[:, : width - offset]
        first_column += length
    bigram_rows = _rows_of(ngram_keys(codes, 2), tables["bigram_keys"])
    return ContextFeatures(bigram_rows, covering)


def marks_alone(code_points: np.ndarray) -> np.ndarray:
    """Scores that make a word of each full-width mark, unless it is in a number like 12：30."""
    is_digit = np.pad(np.isin(code_points, _DIGITS), [(0, 0), (1, 1)])
    between_digits = is_digit[:, :-2] & is_digit[:, 2:]
    in_number = np.isin(code_points, _MARKS_IN_NUMBERS) & between_digits
    alone = np.isin(code_points, _MARKS) & ~in_number
    return alone[..., None] * _ONLY_SINGLE


def viterbi(emissions: np.ndarray, transitions: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The best legal tags of each padded row; positions past its length are meaningless."""
    rows, width, _ = emissions.shape
    step = transitions + LEGAL_STEP
    best_scores = emissions[:, 0] + LEGAL_START
    came_from = np.empty((width, rows, TAG_COUNT), np.int8)
    for position in range(1, width):
        paths = best_scores[:, :, None] + step
        # In a row's padding, each tag follows itself and the scores stay as they are.
        in_text = (position < lengths)[:, None]
        came_from[position] = np.where(in_text, paths.argmax(1), np.arange(TAG_COUNT))
        best_scores = np.where(in_text, paths.max(1) + emissions[:, position], best_scores)
    tags = np.empty((rows, width), np.int8)
    tags[:, -1] = (best_scores + LEGAL_END).argmax(1)
    for position in range(width - 1, 0, -1):
        tags[:, position - 1] = came_from[position, np.arange(rows), tags[:, position]]
    return tags


class CrfCutter:
    """Cuts text with the weights of a `GlyphSegmenterModel`."""

    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        self.tensors = dict(tensors)
        points = tensors["code_points"].tolist()
        self._ids = {chr(points[row]): row for row in range(UNKNOWN + 1, len(points))}

    def ids(self, texts: Sequence[str]) -> np.ndarray:
        """A padded row of characters' ids for each text."""
        ids = np.full((len(texts), max(map(len, texts))), PAD)
        for row, text in zip(ids, texts, strict=True):
            row[: len(text)] = [self._ids.get(character, UNKNOWN) for character in text]
        return ids

    def emissions(self, ids: np.ndarray) -> np.ndarray:
        """The score of each tag at each position."""
        tensors = self.tensors
        units, _, window = tensors["hidden.weight"].shape
        padded = np.pad(self._inputs(ids), [(0, 0), (window // 2, window // 2), (0, 0)])
        windows: Any = np.lib.stride_tricks.sliding_window_view(padded, window, axis=1)
        convolved = windows.reshape(ids.size, -1) @ tensors["hidden.weight"].reshape(units, -1).T
        hidden = np.clip(convolved + tensors["hidden.bias"], -1, 1)  # hard tanh
        scores = hidden @ tensors["output.weight"].T + tensors["output.bias"]
        return scores.reshape(*ids.shape, TAG_COUNT)

    def _inputs(self, ids: np.ndarray) -> np.ndarray:
        tensors = self.tensors
        context = context_features(ids, tensors)
        parts = [
            tensors["characters.weight"][tensors["character_rows"][ids]],
            tensors["kinds.weight"][tensors["character_kinds"][ids]],
            tensors["bigrams.weight"][context.bigram_rows],
        ]
        if len(tensors["lexicon_keys"]):
            parts.append(context.covering_words)
        return np.concatenate(parts, axis=-1) * (ids != PAD)[..., None]

    def cut(self, text: str) -> list[str]:
        """Words and runs of whitespace, which join to the text."""
        sentences = _SENTENCE.findall(text)
        distinct = {sentence for sentence in sentences if not sentence.isspace()}
        # Sentences of like length share a batch, so that little of it is padding.
        waiting = sorted(distinct, key=lambda sentence: (len(sentence), sentence))
        words_of: dict[str, list[str]] = {}
        while waiting:
            batch_size = max(1, _BATCH_CHARACTERS // len(waiting[-1]))
            words_of |= self._cut_batch(waiting[-batch_size:])
            del waiting[-batch_size:]
        return [word for sentence in sentences for word in words_of.get(sentence, [sentence])]

    def _cut_batch(self, sentences: list[str]) -> dict[str, list[str]]:
        ids = self.ids(sentences)
        scores = self.emissions(ids) + marks_alone(self.tensors["code_points"][ids])
        lengths = np.array([len(sentence) for sentence in sentences])
        tags = viterbi(scores, self.tensors["transitions"], lengths)
        ends_word = (tags == E) | (tags == S)
        words_of = {}
        for sentence, row in zip(sentences, ends_word, strict=True):
            ends = (np.flatnonzero(row[: len(sentence)]) + 1).tolist()
            words_of[sentence] = [sentence[start:end] for start, end in pairwise([0, *ends])]
        return words_of
