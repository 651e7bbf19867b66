"""The likeliest way to read a few symbols as words of jieba's dictionary, and people's names."""

import math
import sys
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.jieba_dictionary import dictionary_columns
from glyph_hf.hanzi.names import PERSON_TAGS, PLACE_TAG, SURNAMES, name_log_chance

from .symbols import LIST_COMMA, symbol_by_symbol

UNKNOWN_NAME = "unknown name"  # the tag of a name that the dictionary lacks
NAME_TAGS = PERSON_TAGS | {PLACE_TAG, UNKNOWN_NAME}
_LONGEST_WORD = 6  # in symbols
_LONGEST_NAME = 3
_NO_WORD = -19.0  # the log chance of a symbol that is not in the dictionary
_RARE_WORD = -17.0  # the log chance of about 3 uses in the dictionary's text
_EVERYDAY_WORD = -14.0  # and of about 50


class Words(NamedTuple):
    """Both are by a word's symbols."""

    log_chances: dict[str, float]
    tags: dict[str, str]  # jieba's parts of speech


@cache
def dictionary_words() -> Words:
    words, counts, tags = dictionary_columns()
    symbols = symbol_by_symbol("、".join(words)).split(LIST_COMMA)  # one call is much faster
    log_chances = np.log(counts) - math.log(sum(counts))
    # Where several spellings have the same symbols, the commonest comes last and stays.
    rarest_first = np.argsort(log_chances, kind="stable")
    rows = rarest_first.tolist()
    keys = [symbols[row] for row in rows]
    return Words(
        log_chances=dict(zip(keys, log_chances[rarest_first].tolist(), strict=True)),
        tags=dict(zip(keys, (sys.intern(tags[row]) for row in rows), strict=True)),
    )


def familiarity(word: str) -> float:
    """From 0 for a word that the dictionary lacks or hardly has, to 1 for an everyday one."""
    log_chance = dictionary_words().log_chances.get(word, _RARE_WORD)
    share = (log_chance - _RARE_WORD) / (_EVERYDAY_WORD - _RARE_WORD)
    return min(max(share, 0.0), 1.0)


class WordPath(NamedTuple):
    """A way to read some symbols, and the word in it that holds one position."""

    log_chance: float
    word: str
    offset: int  # of that position in the word

    @property
    def tag(self) -> str:
        """The word's part of speech, or "" for a lone symbol that the dictionary lacks."""
        return dictionary_words().tags.get(self.word, UNKNOWN_NAME if len(self.word) > 1 else "")


@lru_cache(256)  # the edits of one place all ask how it reads as it is written
def best_path(symbols: str, position: int, guesses_names: bool = True) -> WordPath:
    """By Viterbi's algorithm. Any one symbol is a word."""
    log_chance_of = dictionary_words().log_chances.get
    length = len(symbols)
    best = [0.0] + [-math.inf] * length  # for the symbols before each position
    last_starts = [0] * (length + 1)  # of the last word on that path
    for start, symbol in enumerate(symbols):
        longest = 1 if symbol.isascii() else _LONGEST_WORD
        may_start_a_name = guesses_names and symbol in SURNAMES
        for end in range(start + 1, min(start + longest, length) + 1):
            word = symbols[start:end]
            log_chance = log_chance_of(word)
            if log_chance is None:
                if end == start + 1:
                    log_chance = _NO_WORD
                elif may_start_a_name and len(word) <= _LONGEST_NAME and not min(word).isascii():
                    log_chance = name_log_chance(word)
                else:
                    continue
            if best[start] + log_chance > best[end]:
                best[end] = best[start] + log_chance
                last_starts[end] = start

    end = length
    while last_starts[end] > position:
        end = last_starts[end]
    start = last_starts[end]
    return WordPath(best[length], symbols[start:end], offset=position - start)
