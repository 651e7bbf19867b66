"""Pairing the units of a name with the characters of an entry."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.hanzi.confusions import ERROR_MODELS
from glyph_hf.matching.alignment import DROP_COST, SKIP_COST, best_alignments
from glyph_hf.matching.query import Query
from glyph_hf.spelling.entries import Entries


def every_pairing(written, entry):
    for size in range(min(len(written), len(entry)) + 1):
        for units in combinations(range(len(written)), size):
            for places in combinations(range(len(entry)), size):
                yield dict(zip(units, places, strict=True))


@given(
    st.text("中華電電信航空a", min_size=1, max_size=5),
    st.text("中华電信信行空b", min_size=1, max_size=6),
)
def test_the_alignment_is_the_cheapest_of_all(written, entry):
    entries = Entries([entry, "中華民國國軍醫院"], str)
    query = Query(written, entries, ERROR_MODELS["any"])
    letters = entries.letters(np.array([0]))[:, 0]

    def cost(partners):
        places = [-1, *partners.values(), len(entry)]
        total = SKIP_COST * sum(after > before + 1 for before, after in pairwise(places))
        total += DROP_COST * (len(entry) - len(partners))
        for unit in range(len(written)):
            if unit in partners:
                total += query.costs[unit, letters[partners[unit]]]
            else:
                total += query.extra_costs[unit]
        return total

    least = pytest.approx(min(map(cost, every_pairing(written, entry))), abs=1e-3)
    alignments = best_alignments(entries, query, np.arange(2), count=2, required=np.arange(0))
    (alignment,) = (alignment for alignment in alignments if alignment.row == 0)
    assert alignment.cost == least
    assert cost(alignment.partners) == least
