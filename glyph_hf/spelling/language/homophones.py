"""The dictionary's words of two symbols, by their sound."""

from functools import cache
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.readings import readings
from glyph_hf.models.normalization import code_points
from glyph_hf.support.linear_algebra import runs

from .word_paths import dictionary_words

_RAREST = -15.0  # the log chance of a word that is proposed: about 20 uses in the dictionary's text
_SOUNDS = 1 << 10  # more than there are
_LAST_HAN = 0x9FFF  # of the block that everyday words are written in


class Homophones(NamedTuple):
    rows: np.ndarray  # which of the pairs each word sounds like
    words: np.ndarray  # two code points a row


class _Index(NamedTuple):
    sound_of_point: np.ndarray  # 0 for none
    keys: np.ndarray  # sorted
    words: np.ndarray


def homophones(pairs: np.ndarray) -> Homophones:
    """The words that an input method may offer for each two code points, whatever the accent."""
    index = _index()
    keys = _keys(index.sound_of_point, pairs)
    lows = np.searchsorted(index.keys, keys, "left")
    highs = np.searchsorted(index.keys, keys, "right")
    return Homophones(np.repeat(np.arange(len(keys)), highs - lows), index.words[runs(lows, highs)])


def _keys(sound_of_point: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    first, second = sound_of_point.take(pairs, mode="clip").T
    return np.where((first > 0) & (second > 0), first * _SOUNDS + second, -1)


@cache
def _index() -> _Index:
    numbers = {"": 0}
    sounds = (readings().rough_sound(chr(point)) for point in range(_LAST_HAN + 1))
    sound_of_point = np.array([*(numbers.setdefault(sound, len(numbers)) for sound in sounds), 0])

    entries = dictionary_words().log_chances.items()
    common = [word for word, log_chance in entries if len(word) == 2 and log_chance > _RAREST]
    words = code_points("".join(common)).reshape(-1, 2)
    keys = _keys(sound_of_point, words)
    order = np.argsort(keys, kind="stable")[np.count_nonzero(keys < 0) :]
    return _Index(sound_of_point, keys[order], words[order])
