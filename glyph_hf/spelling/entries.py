"""Many short strings as arrays, with an index of their characters and pairs of characters.

An entry's *row* is its position in the list. A *letter* is a character's position in the list's
alphabet. A *key* stands for a folded character or for two in a row, and its *holders* are the
rows that have it.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.confusions import Alphabet, ErrorModel
from glyph_hf.models.normalization import code_points, from_code_points
from glyph_hf.support.linear_algebra import best_first

OTHER_SPELLING_COST = 0.5  # of the same character in another script, form or case
_CODE_POINT_BITS = 21
# An entry with less of the best one's credit is not ranked, if enough others have more.
_LEAST_SHARE_OF_BEST = 0.3
_SPARE_ROWS = 3  # for each that is wanted
_MOST_KEPT_COSTS = 1 << 25


class Spans(NamedTuple):
    """Where the index keeps the holders of each of some keys."""

    starts: np.ndarray
    ends: np.ndarray

    @property
    def uses(self) -> np.ndarray:
        """How often the list uses each key."""
        return self.ends - self.starts


class Credit(NamedTuple):
    """What some entries earn for sharing one key with a query. A repeated row earns it once."""

    rows: np.ndarray
    amount: float | np.ndarray


class Entries:
    def __init__(self, entries: Sequence[str], fold: Callable[[str], str]) -> None:
        self._fold = fold
        self.lengths = np.fromiter(map(len, entries), np.int32, len(entries))
        self.character_count = int(self.lengths.sum())

        # The entries are kept end to end, as one array of letters.
        points = code_points("".join(entries))
        is_used = np.bincount(points, minlength=sys.maxunicode + 1) > 0
        letter_of_point = is_used.cumsum(dtype=np.int32) - 1
        self._letters = letter_of_point[points]
        self._starts = self.lengths.cumsum(dtype=np.int64) - self.lengths

        self.letter_points = np.flatnonzero(is_used)
        self.alphabet = Alphabet("".join(map(chr, self.letter_points)))
        self.letter_keys = self.keys_of(self.alphabet.characters)

        self._keys, self._holders = _sorted_index(self.letter_keys[self._letters], self.lengths)
        self._by_length: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._cost_rows: dict[tuple[str, ErrorModel], np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.lengths)

    def keys_of(self, text: str) -> np.ndarray:
        """The key of each character."""
        return np.array([ord(self._fold(character)[0]) for character in text], np.int64)

    def folded(self) -> list[str]:
        """Each entry, written in keys."""
        text = from_code_points(self.letter_keys[self._letters])
        spans = zip(self._starts.tolist(), self.lengths.tolist(), strict=True)
        return [text[start : start + length] for start, length in spans]

    def letters(self, rows: np.ndarray) -> np.ndarray:
        """A column of letters for each entry. What stands past its length means nothing."""
        offsets = np.arange(self.lengths[rows].max(initial=0))[:, None]
        return self._letters.take(self._starts[rows] + offsets, mode="clip")

    def costs(self, written: str, errors: ErrorModel) -> np.ndarray:
        """A row for each written character: what it costs if each letter was meant."""
        return np.array([self._cost_row(character, errors) for character in written])

    def _cost_row(self, character: str, errors: ErrorModel) -> np.ndarray:
        if (known := self._cost_rows.get((character, errors))) is not None:
            return known
        (costs,) = self.alphabet.costs(character, errors)
        costs[self.keys_of(character) == self.letter_keys] = OTHER_SPELLING_COST
        costs[self.letter_points == ord(character)] = 0
        if len(self._cost_rows) * len(costs) < _MOST_KEPT_COSTS:
            self._cost_rows[character, errors] = costs
        return costs

    def spans(self, keys: np.ndarray) -> Spans:
        return Spans(
            starts=np.searchsorted(self._keys, keys, "left"),
            ends=np.searchsorted(self._keys, keys, "right"),
        )

    def holders_of_each(self, spans: Spans) -> list[np.ndarray]:
        """The holders of each key. A row comes once for each time that it has the key."""
        return [self._holders[start:end] for start, end in zip(*spans, strict=True)]

    def holders_of_any(self, spans: Spans) -> np.ndarray:
        """The holders of all the keys together, of which the list must use at least one."""
        is_used = spans.uses > 0
        used = Spans(spans.starts[is_used], spans.ends[is_used])
        return np.concatenate(self.holders_of_each(used))

    def shortlist(
        self,
        credits: Iterable[Credit],
        *,
        score: Callable[[np.ndarray, np.ndarray], np.ndarray],
        longest: int,
        count: int,
    ) -> np.ndarray:
        """The rows of the `count` entries that share the most with a query, the best first.

        An entry takes part if it earns some credit and has at most `longest` characters.
        `score` is given the rows of those entries and the total credit of each, and ranks them.
        """
        totals = np.zeros(len(self), np.float32)
        for credit in credits:
            totals[credit.rows] += credit.amount
        rows = np.flatnonzero(totals > _LEAST_SHARE_OF_BEST * totals.max(initial=0))
        if len(rows) < _SPARE_ROWS * count:
            rows = np.flatnonzero(totals > 0)
        rows = rows[self.lengths[rows] <= longest]
        return rows[best_first(score(rows, totals[rows]), count)]

    def same_length(
        self, costs: np.ndarray, count: int, prior_costs: np.ndarray | None = None
    ) -> np.ndarray:
        """The rows of the cheapest entries of a query's length, even if every character differs.

        `costs` is the query's table from `costs()`. `prior_costs` has one more for each entry.
        """
        rows, letters = self._of_length(len(costs))
        totals = np.zeros(len(rows), np.float32) if prior_costs is None else prior_costs[rows]
        for position_costs, position_letters in zip(costs, letters, strict=True):
            totals += position_costs.take(position_letters)
        return rows[best_first(-totals, count)]

    def _of_length(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the entries of this length, and a column of letters for each."""
        if length not in self._by_length:
            rows = np.flatnonzero(self.lengths == length)
            letters = self._letters[self._starts[rows] + np.arange(length)[:, None]]
            self._by_length[length] = rows, letters
        return self._by_length[length]


def pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The keys of pairs of characters. All are greater than any one character's key."""
    return ((firsts + 1) << _CODE_POINT_BITS) | seconds


def _sorted_index(character_keys: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every use of a key, in the order of the keys, and the row that each use is in."""
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    in_one_entry = rows[1:] == rows[:-1]
    pairs = pair_keys(character_keys[:-1], character_keys[1:])[in_one_entry]
    keys = np.append(character_keys, pairs)
    holders = np.append(rows, rows[1:][in_one_entry])
    order = np.argsort(keys)
    return keys[order], holders[order]
