"""Where a query's terms occur in a few passages, and how many of them come close together.

A unit is a character, a Latin word or a number. A term is a unit, a pair of neighbouring units, or
such a pair by its sounds.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.readings import readings
from glyph_hf.hanzi.text_terms import FIRST_WORD, Fold, paired, units, unpaired
from glyph_hf.models.normalization import LazyTable, code_points, from_code_points

_BLOCK = 32  # units. A window is two blocks, and one starts at every block.
_SOUND_WEIGHT = 1.5  # of a pair of sounds, against the pair as written
_NO_TERM = 0
_LOW_BITS = 0xFFFF  # a table with a byte for each value of these stays in the processor's cache
_TINY = 1e-9  # in place of a divisor of zero


def neighbour_pairs(text_units: np.ndarray) -> np.ndarray:
    """The term of each unit together with the next."""
    return paired(text_units[:-1], text_units[1:])


@cache
def _sound_table() -> LazyTable:
    """From each character to one that stands for all those that sound like it."""
    representatives: dict[str, str] = {}

    def representative(character: str) -> str:
        sound = readings().rough_sound(character)
        if not sound:
            return character
        return representatives.setdefault(sound, character)

    return LazyTable(representative)


def _sound_pairs(text_units: np.ndarray) -> np.ndarray:
    """Each unit with the next, by sound, and the last with the first.

    They are negative, so as to equal no written term.
    """
    is_character = text_units < FIRST_WORD
    characters = from_code_points(text_units[is_character])
    sounds = text_units.copy()
    sounds[is_character] = code_points(_sound_table().translate(characters))
    return -paired(sounds, np.roll(sounds, -1))


def by_sound(terms: np.ndarray) -> np.ndarray:
    """Each pair as its pair of sounds. A lone unit stays, since too many sound like it."""
    firsts, seconds = unpaired(terms)
    interleaved = np.stack([firsts, seconds], axis=1).ravel()
    sound_pairs = _sound_pairs(interleaved)[::2]
    is_pair = firsts > 0
    return np.where(is_pair, sound_pairs, terms)


class _Occurrences(NamedTuple):
    terms: np.ndarray  # each occurrence's term, by its position among those that were asked for
    places: np.ndarray  # the unit at which it starts, counted through all the passages


class PassageTerms:
    """The terms of some passages, with where each is."""

    def __init__(self, texts: Sequence[str], fold: Fold) -> None:
        all_units, starts = units(texts, fold)
        lengths = np.diff(starts)
        self._passage_count = len(texts)
        self._passage_of_unit = np.repeat(np.arange(len(texts)), lengths)

        # Each passage ends with a spare block, so that no window reaches into the next passage.
        block_counts = lengths // _BLOCK + 2
        self._first_blocks = np.append(0, block_counts.cumsum())
        place_in_passage = np.arange(len(all_units)) - starts[self._passage_of_unit]
        self._block_of_unit = self._first_blocks[self._passage_of_unit] + place_in_passage // _BLOCK

        # A column for each unit, with the three terms that start there.
        written_pairs = paired(all_units, np.roll(all_units, -1))
        self._terms = np.stack([all_units, written_pairs, _sound_pairs(all_units)])
        last_units = starts[1:][lengths > 0] - 1
        self._terms[1:, last_units] = _NO_TERM  # a passage's last unit starts no pair

    def holding(self, terms: np.ndarray) -> np.ndarray:
        """Whether each passage has each term, with a row for each term."""
        distinct, inverse = np.unique(terms, return_inverse=True)
        occurrences = self._occurrences(distinct)
        is_held = np.zeros((len(distinct), self._passage_count), bool)
        is_held[occurrences.terms, self._passage_of_unit[occurrences.places]] = True
        return is_held[inverse]

    def best_windows(self, query_units: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each passage, the largest share of the query's weight that one window has.

        `weights` has one for each of the query's units, and then one for each of its pairs.
        """
        sound_pairs = _sound_pairs(query_units)[:-1]
        sound_weights = _SOUND_WEIGHT * weights[len(query_units) :]
        terms = np.concatenate([query_units, neighbour_pairs(query_units), sound_pairs])
        distinct, inverse = np.unique(terms, return_inverse=True)
        term_weights = np.bincount(inverse, weights=np.append(weights, sound_weights))

        window_weights = self._window_weights(distinct, term_weights)
        best = np.maximum.reduceat(window_weights, self._first_blocks[:-1])
        return best / max(term_weights.sum(), _TINY)

    def _window_weights(self, sorted_terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weight of the terms in each window. A term counts once, however often it is there."""
        occurrences = self._occurrences(sorted_terms)
        blocks = self._block_of_unit[occurrences.places]
        # A window is numbered by its second block, so each occurrence lies in two of them.
        windows = np.append(blocks, blocks + 1)
        terms = np.tile(occurrences.terms, 2)
        distinct_meetings = np.unique(windows * len(sorted_terms) + terms)
        windows, terms = np.divmod(distinct_meetings, len(sorted_terms))
        return np.bincount(windows, weights=weights[terms], minlength=self._first_blocks[-1])

    def _occurrences(self, sorted_terms: np.ndarray) -> _Occurrences:
        kinds, places = np.nonzero(_might_be_among(self._terms, sorted_terms))
        suspects = self._terms[kinds, places]
        positions = np.searchsorted(sorted_terms, suspects).clip(max=len(sorted_terms) - 1)
        is_same = sorted_terms[positions] == suspects
        return _Occurrences(positions[is_same], places[is_same])


def _might_be_among(values: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Judged by their low bits alone, which is many times quicker than searching for each."""
    is_marked = np.zeros(_LOW_BITS + 1, bool)
    is_marked[terms & _LOW_BITS] = True
    return is_marked.take(values & _LOW_BITS)
