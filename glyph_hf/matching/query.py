"""One way to read a name, set against a list: what each unit may be, and how much it tells.

A *unit* is a character of the name, or a syllable of pinyin. It is referred to by its position.
"""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from glyph_hf.hanzi.confusions import ErrorModel
from glyph_hf.hanzi.numerals import DIGITS
from glyph_hf.models.lazy import lazy
from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.spelling.entries import Credit, Entries, pair_keys

from .plain_names import characters_read_as
from .word_bounds import word_bounds

_UNREAD_COST = 13.0  # of a character that is not read as the syllable
_EXTRA_COST = 7.5  # of a unit that the entry lacks
# A Latin letter or a digit of a long number says less than a character of a word does.
_LIGHT_UNITS = re.compile(f"[ -~]|[{DIGITS}]{{2,}}")
_LIGHT_WORTH = 0.35

# The shortlist. Its weights were tuned.
_PAIR_WORTH = 0.3  # of two units in a row, beside that of each
_LENGTH_PENALTY = 0.15  # for each character of an entry
_MOST_HOLDERS = 400_000  # looked at for a query; the commonest keys say least, and are left out
_COMMONPLACE_SHARE = 0.25  # of the entries. So is a key that they have, such as those of 公司
_FEWEST_COMMONPLACE_USES = 5000
_MOST_DROPPED = 40  # characters of an entry, beyond twice the query's

# A short list says little of what is usual, so its counts are blended with general chances.
_CHARACTER_CHANCE = 1 / 2000
_SYLLABLE_CHANCE = 1 / 300
_PRIOR_UNITS = 300  # how many characters of the list the general chance counts as
_PRIOR_PAIRS = 8  # how many pairs the chance of a unit alone counts as


class Query:
    """Each of these attributes has an item for each unit, or for each pair of neighbours.

    Attributes:
        folded: The text without differences of script or form.
        is_syllable: Whether the unit is pinyin.
        costs: What the unit costs if each letter of the list was meant.
        extra_costs: What it costs if it stands for nothing.
        uses: How often the list has it.
        pair_uses: How often the list has it with the next one.
    """

    def __init__(self, text: str, entries: Entries, errors: ErrorModel) -> None:
        self.text = text
        self._entries = entries
        self._worth = _worth_of_units(text)
        self.extra_costs = _EXTRA_COST * self._worth

        character_keys = entries.keys_of(text)
        self.folded = from_code_points(character_keys)
        self.is_syllable = [bool(characters_read_as(unit)) for unit in text]
        self.costs = entries.costs(text, errors)

        # A character has one key. A syllable has those of all the characters that are read so.
        keys_by_unit = list(character_keys[:, None])
        for unit in np.flatnonzero(self.is_syllable):
            is_read_so = np.isin(entries.letter_points, code_points(characters_read_as(text[unit])))
            self.costs[unit] = np.where(is_read_so, 0, _UNREAD_COST)
            keys_by_unit[unit] = np.unique(entries.letter_keys[is_read_so])
        keys_by_pair = [
            pair_keys(firsts[:, None], seconds).ravel()
            for firsts, seconds in pairwise(keys_by_unit)
        ]

        # A term is a unit or a pair. The units come first.
        self._term_spans = [entries.spans(keys) for keys in keys_by_unit + keys_by_pair]
        self._term_uses = np.array([spans.uses.sum() for spans in self._term_spans])
        self.uses: list[int] = self._term_uses[: len(text)].tolist()
        self.pair_uses: list[int] = self._term_uses[len(text) :].tolist()

    @lazy
    def word_bounds(self) -> list[int]:
        return word_bounds(self.text)

    def shortlist(self, count: int) -> np.ndarray:
        """The rows of the entries that share the most with it."""

        def score(rows: np.ndarray, credit: np.ndarray) -> np.ndarray:
            return credit - _LENGTH_PENALTY * self._entries.lengths[rows]

        longest = 3 * len(self.text) + _MOST_DROPPED
        return self._entries.shortlist(self._credits(), score=score, longest=longest, count=count)

    def _credits(self) -> Iterator[Credit]:
        """A term earns its holders more, the fewer they are: its inverse document frequency."""
        uses = self._term_uses
        amounts = 1 + np.log1p(len(self._entries) / uses.clip(min=1)).astype(np.float32)
        amounts *= np.append(self._worth, _PAIR_WORTH * self._worth[1:])
        commonplace = max(_COMMONPLACE_SHARE * len(self._entries), _FEWEST_COMMONPLACE_USES)
        holders_seen = 0
        for term in np.argsort(uses, kind="stable"):
            if holders_seen >= _MOST_HOLDERS or (holders_seen and uses[term] > commonplace):
                break
            if uses[term]:
                yield Credit(self._entries.holders_of_any(self._term_spans[term]), amounts[term])
                holders_seen += uses[term]

    def surprise(self, unit: int, *, entry_has_pair: bool) -> float:
        """How unlikely the list makes a unit after the one before it, as a negative log.

        The entry that is being judged has the unit, and may have the pair. It must not vouch for
        itself, so its own use is taken off the counts.
        """
        general_chance = _SYLLABLE_CHANCE if self.is_syllable[unit] else _CHARACTER_CHANCE
        other_uses = self.uses[unit] - 1
        list_length = self._entries.character_count
        chance = (other_uses + _PRIOR_UNITS * general_chance) / (list_length + _PRIOR_UNITS)
        if unit > 0:
            uses_by_entry = int(entry_has_pair)
            pair_uses = self.pair_uses[unit - 1] - uses_by_entry
            previous_uses = self.uses[unit - 1] - uses_by_entry
            chance = (pair_uses + _PRIOR_PAIRS * chance) / (previous_uses + _PRIOR_PAIRS)
        return -math.log(chance)


def _worth_of_units(text: str) -> np.ndarray:
    worth = np.ones(len(text), np.float32)
    for light in _LIGHT_UNITS.finditer(text):
        worth[light.start() : light.end()] = _LIGHT_WORTH
    return worth
