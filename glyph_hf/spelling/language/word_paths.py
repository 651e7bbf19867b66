"""The likeliest way to read a text as words of jieba's dictionary, and how an edit changes it."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.jieba_dictionary import dictionary_columns
from glyph_hf.models.normalization import code_points

from .symbols import LIST_COMMA, symbol_by_symbol

_LONGEST_WORD = 6
_SIEVE = 1_000_003
_NO_WORD = -19.0  # the log chance of a symbol that is not in the dictionary
_FAMILIAR = -17.0, -14.0  # log chances: about 3 and 50 uses in the dictionary's text


@cache
def word_log_chances() -> dict[str, float]:
    words, counts, _ = dictionary_columns()
    symbols = symbol_by_symbol("、".join(words)).split(LIST_COMMA)
    logs = np.log(counts) - math.log(sum(counts))
    order = np.argsort(logs, kind="stable")  # of the spellings of one word, the commonest is last
    return dict(zip(map(symbols.__getitem__, order.tolist()), logs[order].tolist(), strict=True))


def familiarity(word: str) -> float:
    """From 0 for a word that the dictionary lacks or hardly has, to 1 for an everyday one."""
    rare, everyday = _FAMILIAR
    return min(max((word_log_chances().get(word, rare) - rare) / (everyday - rare), 0.0), 1.0)


@cache
def _two_symbol_words() -> tuple[np.ndarray, np.ndarray]:
    """Their keys in order, and a sieve that rules out most other keys at one look."""
    points = code_points("".join([word for word in word_log_chances() if len(word) == 2]))
    keys, sieve = np.sort(points[::2].astype(np.int64) << 21 | points[1::2]), np.zeros(_SIEVE, bool)
    sieve[keys % _SIEVE] = True
    return keys, sieve


def are_words(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Whether each two code points make a word."""
    (words, sieve), keys = _two_symbol_words(), firsts.astype(np.int64) << 21 | seconds
    found = sieve[keys % _SIEVE]
    found[found] = words.take(np.searchsorted(words, keys[found]), mode="clip") == keys[found]
    return found


class WordPath(NamedTuple):
    gain: float  # in log chance, over the best path through the text as it is
    start: int  # of the word that holds the place
    word: str


class WordPaths:
    def __init__(self, symbols: str) -> None:
        self._text, self._words, size = symbols, word_log_chances(), len(symbols)
        found = [
            (start, end, chance)
            for start in range(size)
            for end in range(start + 1, min(start + _LONGEST_WORD, size) + 1)
            if (chance := self._words.get(symbols[start:end], _NO_WORD * (end == start + 1)))
        ]
        self._before, self._after = [0.0] + [-math.inf] * size, [-math.inf] * size + [0.0]
        for start, end, chance in found:
            self._before[end] = max(self._before[end], self._before[start] + chance)
        for start, end, chance in reversed(found):
            self._after[start] = max(self._after[start], chance + self._after[end])

    def through(self, at: int, symbols: str) -> WordPath:
        """The best path with these symbols from `at` on, as one word or as a word each."""
        text, words, stop = self._text, self._words, at + len(symbols)
        apart = sum(words.get(symbol, _NO_WORD) for symbol in symbols)
        best = self._before[at] + apart + self._after[stop], at, symbols[0]
        for start in range(max(stop - _LONGEST_WORD, 0), at + 1):
            head = text[start:at] + symbols
            for end in range(stop, min(start + _LONGEST_WORD, len(text)) + 1):
                if chance := words.get(word := head + text[stop:end]):
                    best = max(best, (self._before[start] + chance + self._after[end], start, word))
        return WordPath(best[0] - self._before[-1], *best[1:])
