"""The noisy channel: what it costs to suppose that a written character stands for another.

A cost is a negative log chance.
"""

from functools import lru_cache

import numpy as np

from glyph_hf.hanzi.confusions import Alphabet, error_model
from glyph_hf.hanzi.readings import UNLIKE
from glyph_hf.models.normalization import code_points
from glyph_hf.support.linear_algebra import best_first

from .symbols import is_han, symbol_by_symbol

# The words around them cannot tell these apart, and a wrong guess would change the facts.
FACTS = ("他她它", "〇零一二两三四五六七八九十百千万亿", "甲乙丙丁")
_NEVER_SWAPPED = (*FACTS, "沈沉")  # Taiwan writes either
_NEVER = 99.0  # a cost that no evidence outweighs
LIKELIEST_COUNT = 100  # how many symbols `Channel.likeliest` lists
SLIP_POWER = 0.45  # a slip gives a common character more often, by this power of its frequency
_CACHED_NUMBERS = 1 << 25  # in each cache


class Channel:
    """The confusion model that `suggest` uses, over an alphabet of symbols.

    `costs`, `likeliest`, `unlike_in_sound` and `proneness` cache the methods of the same names.
    """

    def __init__(self, symbols: str, log_frequencies: np.ndarray) -> None:
        self._symbols = symbols
        self._alphabet = Alphabet(symbols)
        self._is_mark = ~is_han(code_points(symbols))
        self._slip_weights = SLIP_POWER * log_frequencies

        cached_rows = _CACHED_NUMBERS // len(symbols)
        self.costs = lru_cache(cached_rows)(self._costs)
        self.unlike_in_sound = lru_cache(cached_rows)(self._unlike_in_sound)
        self.likeliest = lru_cache(_CACHED_NUMBERS // LIKELIEST_COUNT)(self._likeliest)
        self.proneness = lru_cache(None)(self._proneness)

    def cost(self, written: str, meant: str, errors: str) -> float:
        number = self._symbols.find(meant)
        if number < 0:
            return _NEVER
        return float(self.costs(written, errors)[number])

    def _costs(self, written: str, errors: str) -> np.ndarray:
        """The cost of each symbol as the one that was meant."""
        costs = self._alphabet.costs(written, error_model(errors))[0]
        for symbol in _never_meant_by(symbol_by_symbol(written)):
            number = self._symbols.find(symbol)
            if number >= 0:
                costs[number] = _NEVER
        costs[self._is_mark] = _NEVER
        return costs.astype(np.float16)

    def _unlike_in_sound(self, written: str) -> np.ndarray:
        """Whether each symbol sounds nothing like the written character."""
        return self._alphabet.sounds(written) == UNLIKE

    def _likeliest(self, written: str, errors: str) -> np.ndarray:
        """The numbers of the symbols most often meant, whatever the context, the best first."""
        return best_first(self._slip_weights - self.costs(written, errors), LIKELIEST_COUNT)

    def _proneness(self, meant: str, errors: str) -> float:
        """The log of how many likely slips a symbol has. They share its chance of a slip."""
        slip_chances = np.exp(self._slip_weights - self.costs(meant, errors))
        return float(np.log(slip_chances.sum() + 1e-9))


def _never_meant_by(symbol: str) -> str:
    """The symbol itself, and those that it is never corrected to."""
    for group in _NEVER_SWAPPED:
        if symbol in group:
            return group
    return symbol
