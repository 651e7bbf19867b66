"""The words of a name, which is usually shortened by leaving out words or their ends."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.names import PLACE_TAG

_LONGEST_SIMPLE_WORD = 3  # characters; a longer word may be made of several


@lru_cache(1 << 16)
def word_bounds(name: str) -> list[int]:
    """Where each word starts, and where the last one ends.

    A character that is in none of the dictionary's words is a word alone.
    """
    return list(accumulate(_word_lengths(dictionary_key(name)), initial=0))


def is_in_a_word(position: int, bounds: list[int]) -> bool:
    """Whether the character is part of a word of several."""
    return position not in bounds or position + 1 not in bounds


@lru_cache(256)  # each of a name's finalists asks
def is_known_name(name: str) -> bool:
    """Whether the dictionary has the whole of a long name."""
    import rjieba

    return len(name) > _LONGEST_SIMPLE_WORD and len(rjieba.cut(dictionary_key(name), False)) == 1


def is_place_name(name: str, position: int) -> bool:
    """Whether the word that holds a position is the dictionary's name of a place."""
    bounds = word_bounds(name)
    number = bisect_right(bounds, position)
    return _is_place(name[bounds[number - 1] : bounds[number]])


@lru_cache(1 << 16)
def _is_place(folded: str) -> bool:
    import rjieba

    word = dictionary_key(folded)
    return len(word) > 1 and rjieba.tag(word, False)[0] == (word, PLACE_TAG)


def _word_lengths(text: str) -> Iterator[int]:
    import rjieba

    for word in rjieba.cut(text, False):
        is_latin = word[0] <= "z"
        if is_latin or len(word) <= _LONGEST_SIMPLE_WORD:
            yield len(word)
        else:
            yield from _part_lengths(word)


@lru_cache(1 << 16)
def _part_lengths(word: str) -> list[int]:
    """The dictionary has whole names too, such as 国立台湾大学, which is three words.

    Without its last character such a name is not in the dictionary, and so it falls into parts.
    """
    lengths = list(_word_lengths(word[:-1]))
    if lengths[0] == 1:  # it does not start with a word, so it is not made of words
        return [len(word)]
    lengths[-1] += 1
    return lengths
