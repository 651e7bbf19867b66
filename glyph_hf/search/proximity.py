"""Where a query's terms occur in a few passages, and how many of them come close together.

A unit is a character, a Latin word or a number. A term is a unit, a pair of neighbouring units, or
such a pair by its sounds.
"""

from collections.abc import Sequence

import numpy as np

from glyph_hf.compiled.terms import occurrences, units
from glyph_hf.hanzi.readings import readings
from glyph_hf.hanzi.text_terms import FIRST_WORD, Fold, paired, unpaired

_BLOCK = 32  # units. A window is two blocks, and one starts at every block.
_SOUND_WEIGHT = 1.5  # of a pair of sounds, against the pair as written
_TINY = 1e-9  # in place of a divisor of zero


def neighbour_pairs(text_units: np.ndarray) -> np.ndarray:
    """The term of each unit together with the next."""
    return paired(text_units[:-1], text_units[1:])


class _Sounds:
    """From each character to one that stands for all those that sound like it.

    It maps units, since going through the strings of a `LazyTable` would slow every query.
    """

    def __init__(self) -> None:
        self._by_sound: dict[str, int] = {}
        # Zero if it is not yet known. Every word or number looks at the last place.
        self._by_character = np.zeros(FIRST_WORD + 1, np.int32)
        self._by_character[FIRST_WORD] = FIRST_WORD

    def __call__(self, text_units: np.ndarray) -> np.ndarray:
        sounds = self._by_character.take(text_units, mode="clip")
        if not sounds.all():
            for point in set(text_units[sounds == 0].tolist()):
                sound = readings().rough_sound(chr(point))
                self._by_character[point] = (
                    self._by_sound.setdefault(sound, point) if sound else point
                )
            sounds = self._by_character.take(text_units, mode="clip")
        return np.where(text_units < FIRST_WORD, sounds, text_units)


_sounds = _Sounds()


def _sound_pairs(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """They are negative, so as to equal no written term."""
    return -paired(_sounds(firsts), _sounds(seconds))


def by_sound(terms: np.ndarray) -> np.ndarray:
    """Each pair as its pair of sounds. A lone unit stays, since too many sound like it."""
    firsts, seconds = unpaired(terms)
    return np.where(firsts > 0, _sound_pairs(firsts, seconds), terms)


class PassageTerms:
    """The terms of some passages, with where each is."""

    def __init__(self, texts: Sequence[str], fold: Fold) -> None:
        self._units = units(texts, fold)
        self._sounds = _sounds(self._units.values)
        self._passage_count = len(texts)
        # Each passage ends with a spare block, so that no window reaches into the next passage.
        block_counts = np.diff(self._units.starts) // _BLOCK + 2
        self._first_blocks = np.append(0, block_counts.cumsum())

    def holding(self, terms: np.ndarray) -> np.ndarray:
        """Whether each passage has each term, with a row for each term."""
        distinct, inverse = np.unique(terms, return_inverse=True)
        found = occurrences(distinct, self._units, self._sounds)
        is_held = np.zeros((len(distinct), self._passage_count), bool)
        is_held[found.terms, found.texts] = True
        return is_held[inverse]

    def best_windows(self, query_units: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each passage, the largest share of the query's weight that one window has.

        `weights` has one for each of the query's units, and then one for each of its pairs.
        """
        sound_pairs = _sound_pairs(query_units[:-1], query_units[1:])
        sound_weights = _SOUND_WEIGHT * weights[len(query_units) :]
        terms = np.concatenate([query_units, neighbour_pairs(query_units), sound_pairs])
        distinct, inverse = np.unique(terms, return_inverse=True)
        term_weights = np.bincount(inverse, weights=np.append(weights, sound_weights))

        window_weights = self._window_weights(distinct, term_weights)
        best = np.maximum.reduceat(window_weights, self._first_blocks[:-1])
        return best / max(term_weights.sum(), _TINY)

    def _window_weights(self, distinct_terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The weight of the terms in each window. A term counts once, however often it is there."""
        found = occurrences(distinct_terms, self._units, self._sounds)
        blocks = self._first_blocks[found.texts] + found.places // _BLOCK
        # A window is numbered by its second block, so each occurrence lies in two of them.
        meetings = np.append(blocks, blocks + 1) * len(distinct_terms) + np.tile(found.terms, 2)
        meetings.sort()
        is_first = np.diff(meetings, prepend=-1) > 0
        windows, terms = np.divmod(meetings[is_first], len(distinct_terms))
        return np.bincount(windows, weights=weights[terms], minlength=self._first_blocks[-1])
