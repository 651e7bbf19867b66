"""The words of a vocabulary that a misspelt string is closest to."""

import numpy as np

from glyph_hf.hanzi.confusions import ErrorModel
from glyph_hf.support.linear_algebra import best_first

from .entries import Entries, pair_keys

GAP_COST = 13.0  # of a missing or an extra character
SWAP_COST = 9.0
_SHORTLIST = 100
_ENTRIES_PER_SHORTLISTED = 1000  # a longer list has more entries that share a query's characters


def closest(
    entries: Entries, rarities: np.ndarray, written: str, errors: ErrorModel, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """At least `count` likely entries if there are so many, and what each one's edits cost.

    `rarities`, from 0 for the commonest, says how unlikely each entry is to be meant.
    """
    costs, own = entries.costs(written, errors), errors.frequency * rarities
    count += max(_SHORTLIST, len(entries) // _ENTRIES_PER_SHORTLISTED)
    sharing = _sharing(entries, entries.keys_of(written), own, count)
    rows = np.union1d(entries.same_length(costs, count, own), sharing)
    return rows, _edit_costs(entries, costs, rows)


def _sharing(entries: Entries, folded: np.ndarray, own: np.ndarray, count: int) -> np.ndarray:
    """The entries with the most of the query's characters and pairs, wherever they are."""
    pairs = pair_keys(folded[:-1], folded[1:])
    keys, times = np.unique(np.append(folded, pairs), return_counts=True)
    shared = np.zeros(len(entries), np.int16)
    for start, end, repeats in zip(*entries.spans(keys), times, strict=True):
        holders = entries.holders[start:end]
        if repeats == 1:
            shared[holders] += 1
        else:
            holders, held = np.unique(holders, return_counts=True)
            shared[holders] += np.minimum(held, repeats).astype(np.int16)
    rows = np.flatnonzero(shared.astype(bool))
    rows = rows[entries.lengths[rows] <= 3 * len(folded) + 2]
    # One edit spoils a character and its two pairs, so a third of those missing are edits.
    edits = (2 * np.maximum(entries.lengths[rows], len(folded)) - shared[rows]) / 3
    return rows[best_first(-GAP_COST * edits - own[rows], count)]


def _edit_costs(entries: Entries, costs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The weighted Damerau-Levenshtein distance, for all the entries at once."""
    letters = entries.letters(rows)
    steps = np.arange(len(letters) + 1)[:, None]
    gaps = np.broadcast_to(np.float32(GAP_COST) * steps, (len(steps), len(rows)))
    before_last, last, last_costs = gaps, gaps, None
    for position_costs in costs:
        replacing, row = position_costs[letters], last + GAP_COST
        row[1:] = np.minimum(row[1:], last[:-1] + replacing)
        if last_costs is not None:
            swapped = before_last[:-2] + SWAP_COST + replacing[:-1] + last_costs[1:]
            row[2:] = np.minimum(row[2:], swapped)
        row = np.minimum.accumulate(row - gaps) + gaps  # any run of missing characters
        before_last, last, last_costs = last, row, replacing
    return last[entries.lengths[rows], np.arange(len(rows))]
