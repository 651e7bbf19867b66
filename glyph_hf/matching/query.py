"""One reading of a name, set against a list: what each unit may be, and how much it tells."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from glyph_hf.hanzi.confusions import ErrorModel
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.hanzi.numerals import DIGITS
from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.entries import Entries, pair_keys
from glyph_hf.support.linear_algebra import best_first

from .plain_names import read_as

_UNREAD_COST = 13.0  # of a character that is not read as the syllable
_EXTRA_COST = 7.5  # of a character that the entry lacks
_LIGHT = re.compile(f"[ -~]|[{DIGITS}]{{2,}}")  # Latin letters and digits, which say less each
_LIGHT_WEIGHT = 0.35
_MOST_HOLDERS = 400_000  # looked at for a query; the commonest keys say least, and are left out
_PAIR_WEIGHT, _LENGTH_WEIGHT = 0.3, 0.15
_MOST_DROPPED = 40  # characters of an entry, beyond twice the query's
# A short list says little of what is usual, so its counts are blended with these chances.
_CHARACTER_CHANCE, _SYLLABLE_CHANCE, _PRIOR_UNITS, _PRIOR_PAIRS = 1 / 2000, 1 / 300, 300, 8


class Query:
    """A unit is a character or a syllable of pinyin."""

    def __init__(self, text: str, entries: Entries, errors: ErrorModel, size: int) -> None:
        """`size` is the number of characters in the list."""
        self.text, self._entries, self._size = text, entries, size
        self.costs, self.keys = entries.costs(text, errors), entries.keys_of(text)
        self.syllables = [bool(read_as(unit)) for unit in text]
        self._worth = np.ones(len(text), np.float32)
        for light in _LIGHT.finditer(text):
            self._worth[light.start() : light.end()] = _LIGHT_WEIGHT
        self.extra_costs = _EXTRA_COST * self._worth
        keys = list(self.keys[:, None])
        for at in np.flatnonzero(self.syllables):
            alike = np.isin(entries.points, code_points(read_as(text[at])))
            self.costs[at] = np.where(alike, 0, _UNREAD_COST)
            keys[at] = np.unique(entries.folded[alike])
        keys += [pair_keys(first[:, None], second).ravel() for first, second in pairwise(keys)]
        self._spans = list(map(entries.spans, keys))  # of each unit, then of each pair
        self._uses = np.array([(ends - starts).sum() for starts, ends in self._spans])
        self.uses, self.pair_uses = (
            self._uses[: len(text)].tolist(),
            self._uses[len(text) :].tolist(),
        )

    def shortlist(self, count: int) -> np.ndarray:
        """The entries that share the most with it, where what few entries have counts most."""
        entries, length = self._entries, len(self.text)
        weights = 1 + np.log1p(len(entries) / self._uses.clip(min=1)).astype(np.float32)
        weights *= np.append(self._worth, _PAIR_WEIGHT * self._worth[1:])
        order, shared = np.argsort(self._uses, kind="stable"), np.zeros(len(entries), np.float32)
        before = self._uses[order].cumsum() - self._uses[order]
        for key in order[(self._uses[order] > 0) & (before < _MOST_HOLDERS)]:
            starts, ends = self._spans[key]
            held = zip(starts[ends > starts], ends[ends > starts], strict=True)
            shared[np.concatenate([entries.holders[a:b] for a, b in held])] += weights[key]
        rows = np.flatnonzero(shared > 0)
        rows = rows[entries.lengths[rows] <= 3 * length + _MOST_DROPPED]
        scores = shared[rows] - _LENGTH_WEIGHT * entries.lengths[rows]
        return rows[best_first(scores, count)]

    def surprise(self, at: int, own: bool, own_pair: bool) -> float:
        """How unlikely the list makes a unit after the one before it, as a negative log.

        The entry that it is compared with must not vouch for it: `own` says whether that has the
        unit, and `own_pair` whether it has both.
        """
        prior = _SYLLABLE_CHANCE if self.syllables[at] else _CHARACTER_CHANCE
        chance = (self.uses[at] - own + _PRIOR_UNITS * prior) / (self._size + _PRIOR_UNITS)
        if at:
            together, before = self.pair_uses[at - 1] - own_pair, self.uses[at - 1] - own_pair
            chance = (together + _PRIOR_PAIRS * chance) / (before + _PRIOR_PAIRS)
        return -math.log(chance)

    @lazy
    def word_bounds(self) -> list[int]:
        return word_bounds(self.text)


@lru_cache(1 << 16)
def word_bounds(name: str) -> list[int]:
    """Where the dictionary's words start, and the end. Any other character is a word alone."""
    return list(accumulate(_word_lengths(dictionary_key(name)), initial=0))


def _word_lengths(text: str) -> Iterator[int]:
    """The dictionary has whole names too, and 国立台湾大学 is shortened by its three words."""
    import rjieba

    for word in rjieba.cut(text, False):
        parts = list(_word_lengths(word[:-1])) if len(word) > 3 and word[0] > "z" else [1]
        yield from [*parts[:-1], parts[-1] + 1] if parts[0] > 1 else [len(word)]
