"""What it costs to suppose that a written character stands for another."""

from functools import lru_cache

import numpy as np

from glyph_hf.hanzi.confusions import Alphabet, error_model
from glyph_hf.hanzi.readings import UNLIKE
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.symbols import symbol_by_symbol
from glyph_hf.support.linear_algebra import best_first

NEVER = 99.0
# The words around them cannot tell these apart, and a wrong guess would change the facts.
FACTS = "他她它", "〇零一二两三四五六七八九十百千万亿", "甲乙丙丁"
_NEVER_SWAPPED = *FACTS, "沈沉"  # Taiwan writes either
_KEPT_COSTS = 1 << 25  # numbers, at two bytes each
LIKELIEST = 100
SLIP_POWER = 0.45  # a slip gives a common character more often, by this power of its frequency


class Channel:
    """The confusion model that `suggest` uses, over an alphabet of symbols."""

    def __init__(self, symbols: str, log_frequencies: np.ndarray) -> None:
        self._symbols, self._alphabet = symbols, Alphabet(symbols)
        self._marks = code_points(symbols) < 128
        self._slip_weights = SLIP_POWER * log_frequencies
        self.costs = lru_cache(_KEPT_COSTS // len(symbols))(self._costs)
        self.likeliest = lru_cache(_KEPT_COSTS // LIKELIEST)(self._likeliest)
        self.unlike_in_sound = lru_cache(_KEPT_COSTS // len(symbols))(self._unlike_in_sound)
        self.proneness = lru_cache(None)(self._proneness)

    def cost(self, written: str, meant: str, errors: str) -> float:
        at = self._symbols.find(meant)
        return NEVER if at < 0 else float(self.costs(written, errors)[at])

    def _costs(self, written: str, errors: str) -> np.ndarray:
        """Of each symbol, as what was meant."""
        costs, own = (
            self._alphabet.costs(written, error_model(errors))[0],
            symbol_by_symbol(written),
        )
        alike = next((group for group in _NEVER_SWAPPED if own in group), own)
        costs[[at for at in map(self._symbols.find, alike) if at >= 0]] = NEVER
        costs[self._marks] = NEVER
        return costs.astype(np.float16)

    def _unlike_in_sound(self, written: str) -> np.ndarray:
        return self._alphabet.sounds(written) == UNLIKE

    def _likeliest(self, written: str, errors: str) -> np.ndarray:
        """The numbers of the symbols most often meant, whatever the context, the best first."""
        return best_first(self._slip_weights - self.costs(written, errors), LIKELIEST)

    def _proneness(self, meant: str, errors: str) -> float:
        """The log of how many likely slips a symbol has. They share its chance of a slip."""
        return float(np.log(np.exp(self._slip_weights - self.costs(meant, errors)).sum() + 1e-9))
