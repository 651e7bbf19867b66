"""The likeliest way to read a text as words of jieba's dictionary, and how an edit changes it."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.jieba_dictionary import dictionary_columns
from glyph_hf.models.normalization import code_points

from .symbols import CODE_POINT_BITS, LIST_COMMA, symbol_by_symbol

_LONGEST_WORD = 6  # in symbols
_NO_WORD = -19.0  # the log chance of a symbol that is not in the dictionary
_RARE_WORD = -17.0  # the log chance of about 3 uses in the dictionary's text
_EVERYDAY_WORD = -14.0  # and of about 50
_SIEVE_SIZE = 1_000_003  # a prime, so that keys spread evenly


@cache
def word_log_chances() -> dict[str, float]:
    """The log chance of each of the dictionary's words, by its symbols."""
    words, counts, _ = dictionary_columns()
    symbols = symbol_by_symbol("、".join(words)).split(LIST_COMMA)  # one call is much faster
    log_chances = np.log(counts) - math.log(sum(counts))
    # Where several spellings have the same symbols, the commonest comes last and stays.
    rarest_first = np.argsort(log_chances, kind="stable")
    keys = [symbols[row] for row in rarest_first.tolist()]
    return dict(zip(keys, log_chances[rarest_first].tolist(), strict=True))


def familiarity(word: str) -> float:
    """From 0 for a word that the dictionary lacks or hardly has, to 1 for an everyday one."""
    log_chance = word_log_chances().get(word, _RARE_WORD)
    share = (log_chance - _RARE_WORD) / (_EVERYDAY_WORD - _RARE_WORD)
    return min(max(share, 0.0), 1.0)


class _TwoSymbolWords(NamedTuple):
    keys: np.ndarray  # sorted
    sieve: np.ndarray  # by a key's remainder; it rules out most other keys at one look


def _pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return firsts.astype(np.int64) << CODE_POINT_BITS | seconds


@cache
def _two_symbol_words() -> _TwoSymbolWords:
    points = code_points("".join([word for word in word_log_chances() if len(word) == 2]))
    keys = np.sort(_pair_keys(points[::2], points[1::2]))
    sieve = np.zeros(_SIEVE_SIZE, bool)
    sieve[keys % _SIEVE_SIZE] = True
    return _TwoSymbolWords(keys, sieve)


def are_words(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Whether each two code points make a word."""
    words = _two_symbol_words()
    keys = _pair_keys(firsts, seconds)
    passed_sieve = words.sieve[keys % _SIEVE_SIZE]
    possible = keys[passed_sieve]
    nearest = words.keys.take(np.searchsorted(words.keys, possible), mode="clip")
    is_word = np.zeros_like(passed_sieve)
    is_word[passed_sieve] = nearest == possible
    return is_word


class WordPath(NamedTuple):
    gain: float  # in log chance, over the best path through the text as it is
    start: int  # of the word that holds the place
    word: str


class WordPaths:
    """Viterbi's scores from both ends of a text, so that an edit is scored where it stands."""

    def __init__(self, symbols: str) -> None:
        self._text = symbols
        self._log_chances = word_log_chances()
        words = self._possible_words()

        # The log chance of the best path through `symbols[:place]`, for each place.
        before = [0.0] + [-math.inf] * len(symbols)
        for start, end, log_chance in words:
            before[end] = max(before[end], before[start] + log_chance)
        self._before = before

        # The same for `symbols[place:]`.
        after = [-math.inf] * len(symbols) + [0.0]
        for start, end, log_chance in reversed(words):
            after[start] = max(after[start], log_chance + after[end])
        self._after = after

    def _possible_words(self) -> list[tuple[int, int, float]]:
        """The start, end and log chance of each, by their starts. Any one symbol is a word."""
        text = self._text
        log_chance_of = self._log_chances.get
        words = []
        for start, symbol in enumerate(text):
            words.append((start, start + 1, log_chance_of(symbol, _NO_WORD)))
            for end in range(start + 2, min(start + _LONGEST_WORD, len(text)) + 1):
                log_chance = log_chance_of(text[start:end])
                if log_chance is not None:
                    words.append((start, end, log_chance))
        return words

    def through(self, place: int, symbols: str) -> WordPath:
        """The best path if `symbols` stood at `place`, inside one word or as a word each."""
        text = self._text
        log_chance_of = self._log_chances.get
        stop = place + len(symbols)

        as_a_word_each = sum(log_chance_of(symbol, _NO_WORD) for symbol in symbols)
        best = (self._before[place] + as_a_word_each + self._after[stop], place, symbols[0])
        for start in range(max(stop - _LONGEST_WORD, 0), place + 1):
            head = text[start:place] + symbols
            for end in range(stop, min(start + _LONGEST_WORD, len(text)) + 1):
                word = head + text[stop:end]
                log_chance = log_chance_of(word)
                if log_chance is not None:
                    score = self._before[start] + log_chance + self._after[end]
                    best = max(best, (score, start, word))

        score, start, word = best
        return WordPath(score - self._before[-1], start, word)
