"""Where a query's terms occur in a few passages, and how many of them come close together."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from glyph_hf.hanzi.readings import readings
from glyph_hf.hanzi.text_terms import FIRST_WORD, Fold, paired, units, unpaired
from glyph_hf.models.normalization import LazyTable, code_points, from_code_points

_BLOCK = 32  # units. A window is two blocks, and one starts at every block.
_SOUND_WEIGHT = 1.5  # of a pair of sounds, against the pair as written


@cache
def _sound_table() -> LazyTable:
    """From each character to one that stands for all those that sound like it."""

    def one_for_its_sound(character: str) -> str:
        sound = readings().rough_sound(character)
        return firsts.setdefault(sound, character) if sound else character

    firsts: dict[str, str] = {}
    return LazyTable(one_for_its_sound)


def _sound_pairs(values: np.ndarray) -> np.ndarray:
    """Each unit with the next, by sound. They are negative, so as to equal no written term."""
    sounds, characters = values.copy(), values < FIRST_WORD
    sounds[characters] = code_points(_sound_table().translate(from_code_points(values[characters])))
    return -paired(sounds, np.roll(sounds, -1))


def by_sound(terms: np.ndarray) -> np.ndarray:
    """Each pair as its pair of sounds. A lone unit stays, since too many sound like it."""
    firsts, seconds = unpaired(terms)
    sounds = _sound_pairs(np.stack([firsts, seconds], 1).ravel())[::2]
    return np.where(firsts > 0, sounds, terms)


class PassageTerms:
    """Some passages' units, pairs and pairs of sounds, with where each is."""

    def __init__(self, texts: Sequence[str], fold: Fold) -> None:
        values, starts = units(texts, fold)
        lengths = np.diff(starts)
        self._count, self._owners = len(texts), np.repeat(np.arange(len(texts)), lengths)
        self._first_blocks = np.append(0, (lengths // _BLOCK + 2).cumsum())
        places = np.arange(len(values)) - starts[self._owners]
        self._blocks = self._first_blocks[self._owners] + places // _BLOCK
        self._terms = np.stack([values, paired(values, np.roll(values, -1)), _sound_pairs(values)])
        self._terms[1:, starts[1:][lengths > 0] - 1] = 0  # a passage's last unit starts no pair

    def _occurrences(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each one's number among the sorted terms, and its place."""
        kinds, places = np.nonzero(_might_be_among(self._terms, terms))
        found = self._terms[kinds, places]
        numbers = np.searchsorted(terms, found).clip(max=len(terms) - 1)
        same = terms[numbers] == found
        return numbers[same], places[same]

    def holding(self, terms: np.ndarray) -> np.ndarray:
        """For each term, which passages have it."""
        distinct, order = np.unique(terms, return_inverse=True)
        numbers, places = self._occurrences(distinct)
        held = np.zeros((len(distinct), self._count), bool)
        held[numbers, self._owners[places]] = True
        return held[order]

    def best_windows(self, asked: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The most of the query that one window of each passage has, as written or by sound.

        `weights` has one for each of the query's units, and then for each of its pairs.
        """
        terms = np.concatenate([asked, paired(asked[:-1], asked[1:]), _sound_pairs(asked)[:-1]])
        distinct, order = np.unique(terms, return_inverse=True)
        weights = np.bincount(order, np.append(weights, _SOUND_WEIGHT * weights[len(asked) :]))
        numbers, places = self._occurrences(distinct)
        blocks, size = self._blocks[places], len(distinct)
        both = np.append(blocks, blocks + 1) * size + np.tile(numbers, 2)
        windows, numbers = np.divmod(np.unique(both), size)  # a term counts once in a window
        totals = np.bincount(windows, weights[numbers], self._first_blocks[-1])
        return np.maximum.reduceat(totals, self._first_blocks[:-1]) / max(weights.sum(), 1e-9)


def _might_be_among(values: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """By their low bits, which is many times quicker than searching for each."""
    marked = np.zeros(1 << 16, bool)
    marked[terms & 0xFFFF] = True
    return marked.take(values & 0xFFFF)
