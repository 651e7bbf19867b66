"""The words of a vocabulary that a misspelt string is closest to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glyph_hf.hanzi.confusions import ErrorModel

from .entries import Credit, Entries, pair_keys

GAP_COST = 13.0  # of a missing or an extra character
SWAP_COST = 9.0  # of two neighbours in the wrong order
_LEAST_SHORTLISTED = 100
_ENTRIES_PER_SHORTLISTED = 1000  # a longer list has more entries that share a query's characters
_KEYS_PER_CHARACTER = 2  # itself, and the pair that it starts
_KEYS_PER_EDIT = 3  # an edit spoils a character and both of its pairs


class Closest(NamedTuple):
    rows: np.ndarray
    edit_costs: np.ndarray


def closest(
    entries: Entries, rarities: np.ndarray, written: str, errors: ErrorModel, count: int
) -> Closest:
    """At least `count` likely entries if there are so many, and what each one's edits cost.

    `rarities`, from 0 for the commonest, says how unlikely each entry is to be meant.
    """
    costs = entries.costs(written, errors)
    prior_costs = errors.frequency * rarities
    shortlisted = count + max(_LEAST_SHORTLISTED, len(entries) // _ENTRIES_PER_SHORTLISTED)
    rows = np.union1d(
        entries.same_length(costs, shortlisted, prior_costs),
        _shortlist(entries, written, prior_costs, shortlisted),
    )
    return Closest(rows, _edit_costs(entries, costs, rows))


def _shortlist(entries: Entries, written: str, prior_costs: np.ndarray, count: int) -> np.ndarray:
    """The entries with the most of the query's characters and pairs, wherever they stand."""

    def score(rows: np.ndarray, shared_keys: np.ndarray) -> np.ndarray:
        all_keys = _KEYS_PER_CHARACTER * np.maximum(entries.lengths[rows], len(written))
        likely_edits = (all_keys - shared_keys) / _KEYS_PER_EDIT
        return -GAP_COST * likely_edits - prior_costs[rows]

    longest = 3 * len(written) + 2
    return entries.shortlist(_credits(entries, written), score=score, longest=longest, count=count)


def _credits(entries: Entries, written: str) -> Iterator[Credit]:
    """An entry earns 1 for a key each time that both it and the query have the key."""
    character_keys = entries.keys_of(written)
    pairs = pair_keys(character_keys[:-1], character_keys[1:])
    keys, times_written = np.unique(np.append(character_keys, pairs), return_counts=True)
    holders_by_key = entries.holders_of_each(entries.spans(keys))
    for holders, times in zip(holders_by_key, times_written, strict=True):
        if times == 1:  # the usual case, which needs no counting
            yield Credit(holders, 1)
        else:
            rows, times_held = np.unique(holders, return_counts=True)
            yield Credit(rows, np.minimum(times_held, times))


def _edit_costs(entries: Entries, costs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The weighted Damerau-Levenshtein distance, for all the entries at once.

    There is a table for each written character in turn. Its cell [j, e] is the cost of turning
    what was written so far into the first j characters of entry e.
    """
    letters = entries.letters(rows)
    prefix_lengths = np.arange(len(letters) + 1)[:, None]
    gaps = np.broadcast_to(np.float32(GAP_COST) * prefix_lengths, (len(prefix_lengths), len(rows)))
    previous = before_previous = gaps
    previous_replacing = None
    for position_costs in costs:
        replacing = position_costs[letters]
        current = previous + GAP_COST  # the written character is extra
        current[1:] = np.minimum(current[1:], previous[:-1] + replacing)
        if previous_replacing is not None:
            swapped = before_previous[:-2] + SWAP_COST + replacing[:-1] + previous_replacing[1:]
            current[2:] = np.minimum(current[2:], swapped)
        current = np.minimum.accumulate(current - gaps) + gaps  # any run of missing characters
        before_previous = previous
        previous = current
        previous_replacing = replacing
    return previous[entries.lengths[rows], np.arange(len(rows))]
