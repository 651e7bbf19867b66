"""Whether two texts that differ in a character are one text and a slip of it."""

from functools import cache, lru_cache

import numpy as np

from glyph_hf.hanzi.confusions import ERROR_MODELS, Alphabet
from glyph_hf.hanzi.names import SURNAMES
from glyph_hf.hanzi.numerals import NUMERALS
from glyph_hf.hanzi.scripts import TRADITIONAL, convert
from glyph_hf.models.normalization import HAN_WORD, code_points

from .language.channel import FACTS
from .language.language_model import LanguageModel, open_language_model
from .language.ngrams import CONTEXT
from .language.symbols import symbol_by_symbol
from .language.word_paths import WordPath, best_path

_MOST_COST = 6.5  # of a look-alike or a sound-alike
# The log of how much likelier the right text must be, by the dictionary and by the n-grams.
_LEAST_WORD_GAIN = 4.0
_LEAST_NGRAM_GAIN = 4.0
_REACH = 6  # characters that are read on either side of the difference
_LONGEST_NAME = 3  # characters, with the surname
# Within one of these groups, another character makes another statement.
_NEVER_SLIPS = (*FACTS, "买卖", "上下", "左右", "日月", "受授")
# Model-written: the commonest surnames.


@lru_cache(1 << 16)
def alike(first: str, second: str) -> bool:
    """Whether two simplified characters look or sound alike, in either script."""
    both_forms = first + convert(first, TRADITIONAL)
    costs = Alphabet(second).costs(both_forms, ERROR_MODELS["any"])
    return bool(costs.min() <= _MOST_COST)


def is_slip(first: str, second: str, at: int) -> bool:
    """Whether the characters that two aligned texts have at one place differ by a slip.

    One text must have a word there, and the other a character that is odd. 買房 and 賣房 are both
    words, so neither is a slip. In a person's name, anything may be right.
    """
    if not _can_be_confused(first[at], second[at]):
        return False
    nearby = slice(max(at - _REACH, 0), at + _REACH + 1)
    place = at - nearby.start
    first_symbols = symbol_by_symbol(first[nearby])
    second_symbols = symbol_by_symbol(second[nearby])
    if _is_slip_for(first_symbols, place, meant=second_symbols[place]):
        return True
    return _is_slip_for(second_symbols, place, meant=first_symbols[place])


def _can_be_confused(first: str, second: str) -> bool:
    if not HAN_WORD.fullmatch(first + second):
        return False
    if first in NUMERALS or second in NUMERALS:
        return False
    if any(first in group and second in group for group in _NEVER_SLIPS):
        return False
    return alike(first, second)


def _is_slip_for(symbols: str, place: int, meant: str) -> bool:
    as_written = best_path(symbols, place, guesses_names=False)
    mended = best_path(symbols[:place] + meant + symbols[place + 1 :], place, guesses_names=False)
    if len(mended.word) < 2 or mended.log_chance - as_written.log_chance < _LEAST_WORD_GAIN:
        return False
    if len(as_written.word) > 1 or _is_name(symbols, place, mended):
        return False
    return _ngram_gain(symbols, place, meant) >= _LEAST_NGRAM_GAIN


def _ngram_gain(symbols: str, place: int, meant: str) -> float:
    """The log of how much likelier the symbols are with `meant` at the place."""
    mended = symbols[:place] + meant + symbols[place + 1 :]
    both = np.array([code_points(symbols), code_points(mended)], int)
    padded = np.pad(both, ((0, 0), (CONTEXT, 0)))
    before, after = _bundled_model().log_chances(padded).mixture.sum(1)
    return float(after - before)


def _is_name(symbols: str, place: int, path: WordPath) -> bool:
    """A word of two characters after a surname, or a short one that starts with a surname."""
    import rjieba

    start = place - path.offset
    follows_surname = start > 0 and symbols[start - 1] in SURNAMES
    if len(path.word) == 2 and follows_surname:
        return True
    if len(path.word) > _LONGEST_NAME or path.word[0] not in SURNAMES:
        return False
    _, tag = rjieba.tag(path.word)[0]
    return tag.startswith("nr")  # jieba's tags for people


@cache
def _bundled_model() -> LanguageModel:
    return open_language_model(None)
