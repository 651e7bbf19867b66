"""The noisy channel: what it costs to suppose that a written character stands for another.

A cost is a negative log chance.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.confusions import Alphabet, error_model, substitution_costs
from glyph_hf.models.normalization import code_points
from glyph_hf.support.linear_algebra import best_first

from .bigrams import in_steps
from .symbols import as_characters, is_han, symbol_by_symbol

# The words around them cannot tell these apart, and a wrong guess would change the facts.
FACTS = ("他她它", "〇零一二两三四五六七八九十百千万亿", "甲乙丙丁")
_NEVER_SWAPPED = (*FACTS, "沈沉")  # Taiwan writes either
NEVER = 30.0  # a cost that no evidence outweighs
_LIKELIEST_COUNT = 32
SLIP_POWER = 0.45  # a slip gives a common character more often, by this power of its frequency
_CACHED_NUMBERS = 1 << 25


class Slips(NamedTuple):
    """What one written character may stand for. The first three have an item for each symbol."""

    costs: np.ndarray
    steps: np.ndarray  # the same, on the scale of the 2-grams' tables
    sounds: np.ndarray  # the distances between their readings
    likeliest: np.ndarray  # the numbers of those most often meant, whatever the context
    proneness: float  # the log of how many likely slips it has, which share its chance of one


class Channel:
    """The confusion model that `suggest` uses, over an alphabet of symbols."""

    def __init__(self, symbols: str, log_frequencies: np.ndarray) -> None:
        self._symbols = symbols
        self._alphabet = Alphabet(as_characters(symbols))
        self._is_mark = ~is_han(code_points(symbols))
        self._slip_weights = SLIP_POWER * log_frequencies
        self.slips = lru_cache(_CACHED_NUMBERS // len(symbols))(self._slips)

    def cost(self, written: str, meant: str, errors: str) -> float:
        number = self._symbols.find(meant)
        if number < 0:
            return NEVER
        return float(self.slips(written, errors).costs[number])

    def _slips(self, written: str, errors: str) -> Slips:
        cosines, sounds = self._alphabet.likeness(written)
        costs = substitution_costs(cosines, sounds, error_model(errors))[0]
        for symbol in _never_meant_by(symbol_by_symbol(written)):
            number = self._symbols.find(symbol)
            if number >= 0:
                costs[number] = NEVER
        costs[self._is_mark] = NEVER
        log_chances = self._slip_weights - costs
        return Slips(
            costs=costs.astype(np.float16),
            steps=in_steps(costs),
            sounds=sounds[0],
            likeliest=best_first(log_chances, _LIKELIEST_COUNT),
            proneness=float(np.log(np.exp(log_chances).sum() + 1e-9)),
        )


def _never_meant_by(symbol: str) -> str:
    """The symbol itself, and those that it is never corrected to."""
    for group in _NEVER_SWAPPED:
        if symbol in group:
            return group
    return symbol
