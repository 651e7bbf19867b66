"""Which character of an entry each unit of a query stands for.

Leaving out a stretch of the entry is cheap, as an abbreviation does that. A unit that stands for
nothing is dear. A character of an entry is referred to by its *place*, from 0.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glyph_hf.spelling.entries import Entries
from glyph_hf.support.linear_algebra import best_first

from .query import Query

SKIP_COST = 1.5  # of leaving out a stretch of the entry
DROP_COST = 0.2  # of each character in that stretch
_MOST_CELLS = 1 << 22  # in one table, which bounds the memory


class Alignment(NamedTuple):
    cost: float
    row: int
    partners: dict[int, int]  # for each unit that stands for a character, that character's place


def best_alignments(
    entries: Entries, query: Query, rows: np.ndarray, *, count: int, required: np.ndarray
) -> list[Alignment]:
    """The cheapest `count` among `rows` and `required`, and then the rest of `required`."""
    rows = np.union1d(rows, required)
    longest = int(entries.lengths[rows].max(initial=0))
    cells_per_entry = (len(query.text) + 1) * (longest + 1)
    batch_size = max(_MOST_CELLS // cells_per_entry, 1)

    alignments: list[Alignment] = []
    for start in range(0, len(rows), batch_size):
        batch = rows[start : start + batch_size]
        alignments.extend(_best_of_batch(entries, query, batch, count, required))
    alignments.sort(key=lambda alignment: (alignment.cost, alignment.row))
    dearer = [alignment for alignment in alignments[count:] if alignment.row in required]
    return alignments[:count] + dearer


def _best_of_batch(
    entries: Entries, query: Query, rows: np.ndarray, count: int, required: np.ndarray
) -> Iterator[Alignment]:
    lengths = entries.lengths[rows]
    table = _cost_table(query, entries.letters(rows))

    # Whatever follows the last partner is one more stretch that is left out.
    ends = np.arange(table.shape[1])[:, None]
    costs_by_end = np.where(ends > lengths, np.inf, table[-1] + SKIP_COST * (ends < lengths))
    costs = costs_by_end.min(axis=0) + DROP_COST * lengths

    for column in {*best_first(-costs, count), *np.flatnonzero(np.isin(rows, required))}:
        end = int(costs_by_end[:, column].argmin())
        partners = _traced_back(table[..., column], query.extra_costs, end)
        yield Alignment(float(costs[column]), int(rows[column]), partners)


def _cost_table(query: Query, letters: np.ndarray) -> np.ndarray:
    """Cell [i, j, e] prices the first i units, if their last partner in entry e has place j - 1.

    Where j is 0, none of them has a partner. Each partner takes `DROP_COST` off, since the caller
    adds it for every character of the entry.
    """
    longest, entry_count = letters.shape
    table = np.full((len(query.text) + 1, longest + 1, entry_count), np.inf, np.float32)
    table[0, 0] = 0
    for unit, unit_costs in enumerate(query.costs):
        before = table[unit]
        after = table[unit + 1]
        # Either the unit is extra, or it takes the next character, perhaps after a skip.
        np.add(before, query.extra_costs[unit], out=after)
        reached = np.minimum(before, np.minimum.accumulate(before) + SKIP_COST)
        np.minimum(after[1:], reached[:-1] + unit_costs[letters] - DROP_COST, out=after[1:])
    return table


def _traced_back(table: np.ndarray, extra_costs: np.ndarray, end: int) -> dict[int, int]:
    """The partners that led to column `end` of the last row of one entry's table."""
    is_extra = table[1:] == table[:-1] + extra_costs[:, None]
    last_first = []
    for unit in reversed(range(len(extra_costs))):
        if is_extra[unit, end]:
            continue
        place = end - 1
        last_first.append((unit, place))
        cheapest_end = int(table[unit, : place + 1].argmin())
        has_skipped = table[unit, cheapest_end] + SKIP_COST < table[unit, place]
        end = cheapest_end if has_skipped else place
    return dict(reversed(last_first))
