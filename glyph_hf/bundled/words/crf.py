"""The neural CRF segmenter's features and decoder, in NumPy so that cutting needs no torch."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

B, I, E, S = range(4)  # noqa: E741 - the paper's tag names
FORBIDDEN = -1e4
LEGAL_START = np.array([0, FORBIDDEN, FORBIDDEN, 0], np.float32)
LEGAL_END = np.array([FORBIDDEN, FORBIDDEN, 0, 0], np.float32)
_INSIDE_WORD = FORBIDDEN - LEGAL_START
LEGAL_STEP = np.stack([_INSIDE_WORD, _INSIDE_WORD, LEGAL_START, LEGAL_START])

LEXICON_LENGTHS = (2, 3, 4)
LEXICON_FEATURES = sum(LEXICON_LENGTHS)
PAD, UNKNOWN = 0, 1
SPACE = "\xa0"  # stands for any whitespace in the tokenizer, since the tables have no other
_CODE_BITS = 16
_BATCH_CHARACTERS = 4096
# Whitespace is always a boundary; so is a sentence's end, which keeps the batches small.
_SENTENCE = re.compile(r"\s+|[^\s。]{1,512}。?|。")
# Gold text often has only the ASCII forms of these, so the network cannot learn how to cut them.
_MARKS = [*map(ord, "。，；：！？（）【】“”" + SPACE)]
_DIGITS = [*map(ord, "0123456789０１２３４５６７８９")]


def ngram_keys(codes: np.ndarray, length: int) -> np.ndarray:
    """One integer for the `length` characters that start at each position (zero past the end)."""
    padded = np.pad(codes.astype(np.int64), [(0, 0), (0, length - 1)])
    keys = np.zeros(codes.shape, np.int64)
    for offset in range(length):
        keys = (keys << _CODE_BITS) | padded[:, offset : offset + codes.shape[1]]
    return keys


def _find(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """One more than each key's position in `sorted_keys`, or zero."""
    if not len(sorted_keys):
        return np.zeros_like(keys)
    at = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[at] == keys, at + 1, 0)


def context_features(
    ids: np.ndarray, tables: Mapping[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Each position's bigram row, and the weights of the dictionary words that cover it."""
    codes = tables["codes"][ids]
    weights = np.concatenate([np.zeros(1, np.float32), tables["lexicon_weights"]])
    covering = np.zeros((*ids.shape, LEXICON_FEATURES), np.float32)
    column = 0
    for length in LEXICON_LENGTHS:
        # A key with a zero code could pass for a shorter word.
        keys = ngram_keys(codes, length)
        starting = weights[_find(tables["lexicon_keys"], keys)] * (codes > 0)
        for offset in range(min(length, ids.shape[1])):
            covering[:, offset:, column + offset] = starting[:, : ids.shape[1] - offset]
        column += length
    return _find(tables["bigram_keys"], ngram_keys(codes, 2)), covering


def marks_alone(code_points: np.ndarray) -> np.ndarray:
    """Scores that make a word of each full-width mark, unless it is in a number like 12：30."""
    digits = np.pad(np.isin(code_points, _DIGITS), [(0, 0), (1, 1)])
    in_number = np.isin(code_points, [ord("，"), ord("：")]) & digits[:, :-2] & digits[:, 2:]
    alone = np.isin(code_points, _MARKS) & ~in_number
    return alone[..., None] * (LEGAL_START + LEGAL_END)


def viterbi(emissions: np.ndarray, transitions: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The best legal tags of each padded row; positions past its length are meaningless."""
    rows, width, _ = emissions.shape
    step = transitions + LEGAL_STEP
    score = emissions[:, 0] + LEGAL_START
    came_from = np.empty((width, rows, 4), np.int8)
    for t in range(1, width):
        paths = score[:, :, None] + step
        active = (t < lengths)[:, None]
        came_from[t] = np.where(active, paths.argmax(1), np.arange(4))
        score = np.where(active, paths.max(1) + emissions[:, t], score)
    tags = np.empty((rows, width), np.int8)
    tags[:, -1] = (score + LEGAL_END).argmax(1)
    for t in range(width - 1, 0, -1):
        tags[:, t - 1] = came_from[t, np.arange(rows), tags[:, t]]
    return tags


class CrfCutter:
    """Cuts text with the weights of a `GlyphSegmenterModel`."""

    def __init__(self, tensors: Mapping[str, np.ndarray]) -> None:
        self.tensors = dict(tensors)
        self._ids = {
            chr(point): i for i, point in enumerate(tensors["code_points"].tolist()) if i > 1
        }

    def ids(self, texts: Sequence[str]) -> np.ndarray:
        ids = np.full((len(texts), max(map(len, texts))), PAD)
        for row, text in zip(ids, texts, strict=True):
            row[: len(text)] = [self._ids.get(c, UNKNOWN) for c in text]
        return ids

    def emissions(self, ids: np.ndarray) -> np.ndarray:
        t = self.tensors
        bigrams, covering = context_features(ids, t)
        parts = [
            t["characters.weight"][t["character_rows"][ids]],
            t["kinds.weight"][t["character_kinds"][ids]],
            t["bigrams.weight"][bigrams],
        ]
        if len(t["lexicon_keys"]):
            parts.append(covering)
        inputs = np.concatenate(parts, axis=-1) * (ids != PAD)[..., None]
        units, _, window = t["hidden.weight"].shape
        padded = np.pad(inputs, [(0, 0), (window // 2, window // 2), (0, 0)])
        windows: Any = np.lib.stride_tricks.sliding_window_view(padded, window, axis=1)
        hidden = windows.reshape(ids.size, -1) @ t["hidden.weight"].reshape(units, -1).T
        scores = np.clip(hidden + t["hidden.bias"], -1, 1) @ t["output.weight"].T
        return (scores + t["output.bias"]).reshape(*ids.shape, 4)

    def cut(self, text: str) -> list[str]:
        """Words and runs of whitespace, which join to the text."""
        sentences = _SENTENCE.findall(text)
        waiting = sorted({s for s in sentences if not s.isspace()}, key=lambda s: (len(s), s))
        words: dict[str, list[str]] = {}
        while waiting:
            size = max(1, _BATCH_CHARACTERS // len(waiting[-1]))
            batch = waiting[-size:]
            del waiting[-size:]
            lengths = np.array([len(s) for s in batch])
            ids = self.ids(batch)
            scores = self.emissions(ids) + marks_alone(self.tensors["code_points"][ids])
            tags = viterbi(scores, self.tensors["transitions"], lengths)
            for sentence, row in zip(batch, tags, strict=True):
                ends = (np.flatnonzero(row[: len(sentence)] >= E) + 1).tolist()
                words[sentence] = [sentence[a:b] for a, b in pairwise([0, *ends])]
        return [word for sentence in sentences for word in words.get(sentence, [sentence])]
