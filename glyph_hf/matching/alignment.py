"""Which character of an entry each unit of a query stands for.

Leaving out a stretch of the entry is cheap, as an abbreviation does that. A unit that stands for
nothing is dear.
"""

from collections.abc import Iterator

import numpy as np

from glyph_hf.spelling.entries import Entries
from glyph_hf.support.linear_algebra import best_first

from .query import Query

SKIP_COST, DROP_COST = 1.5, 0.2  # of leaving out a stretch, and of each character in it
_MOST_CELLS = 1 << 22
Partners = list[int]  # for each unit its place in the entry, or -1


def best_alignments(
    entries: Entries, query: Query, rows: np.ndarray, count: int, wanted: np.ndarray
) -> list[tuple[float, int, Partners]]:
    """The cheapest `count` of `rows`, and all of `wanted`, each with its cost and its alignment."""
    rows = np.union1d(rows, wanted)
    cells = (len(query.text) + 1) * (int(entries.lengths[rows].max(initial=0)) + 1)
    step = max(_MOST_CELLS // cells, 1)
    parts = (rows[start : start + step] for start in range(0, len(rows), step))
    found = sorted(own for part in parts for own in _best(entries, query, part, count, wanted))
    return found[:count] + [own for own in found[count:] if own[1] in wanted]


def _best(
    entries: Entries, query: Query, rows: np.ndarray, count: int, wanted: np.ndarray
) -> Iterator[tuple[float, int, Partners]]:
    letters, lengths = entries.letters(rows), entries.lengths[rows]
    # The cost of the first i units, if the last one with a partner has the entry's jth character.
    table = np.full((len(query.text) + 1, len(letters) + 1, len(rows)), np.inf, np.float32)
    table[0, 0] = 0
    for costs, extra, last, row in zip(
        query.costs, query.extra_costs, table, table[1:], strict=False
    ):
        reached = np.minimum(last, np.minimum.accumulate(last) + SKIP_COST)
        np.add(last, extra, out=row)
        np.minimum(row[1:], reached[:-1] + costs[letters] - DROP_COST, out=row[1:])
    places = np.arange(len(letters) + 1)[:, None]
    ends = np.where(places > lengths, np.inf, table[-1] + SKIP_COST * (places < lengths))
    totals = ends.min(0) + DROP_COST * lengths
    for at in {*best_first(-totals, count), *np.flatnonzero(np.isin(rows, wanted))}:
        partners = _traced(table[..., at], query.extra_costs, int(ends[:, at].argmin()))
        yield float(totals[at]), int(rows[at]), partners


def _traced(table: np.ndarray, extra_costs: np.ndarray, place: int) -> Partners:
    partners = [-1] * (len(table) - 1)
    is_extra = table[1:] == table[:-1] + extra_costs[:, None]
    for unit in reversed(range(len(partners))):
        if not is_extra[unit, place]:
            partners[unit] = place = place - 1
            earlier = int(table[unit, : place + 1].argmin())
            if table[unit, earlier] + SKIP_COST < table[unit, place]:
                place = earlier
    return partners
