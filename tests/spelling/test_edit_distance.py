"""Shortlisting the entries near a misspelt string, and pricing their edits."""

from functools import cache

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glyph_hf.hanzi.confusions import ERROR_MODELS
from glyph_hf.spelling.edit_distance import GAP_COST, SWAP_COST, closest
from glyph_hf.spelling.entries import Credit, Entries

strings = st.text("未末味醫生a", min_size=1, max_size=6)


@given(strings, st.lists(strings, min_size=1, max_size=6))
def test_edit_costs_equal_the_recursion(written, listed):
    entries = Entries(listed, str)
    errors = ERROR_MODELS["any"]
    table = entries.alphabet.costs(written, errors)

    def replace(i, meant):
        return 0 if written[i] == meant else table[i, entries.alphabet.characters.index(meant)]

    @cache
    def cost(i, entry):
        if not (i and entry):
            return GAP_COST * (i + len(entry))
        ways = [cost(i - 1, entry) + GAP_COST, cost(i, entry[:-1]) + GAP_COST]
        ways.append(cost(i - 1, entry[:-1]) + replace(i - 1, entry[-1]))
        if i > 1 and len(entry) > 1:
            crossed = replace(i - 1, entry[-2]) + replace(i - 2, entry[-1])
            ways.append(cost(i - 2, entry[:-2]) + SWAP_COST + crossed)
        return min(ways)

    rows, costs = closest(entries, np.zeros(len(listed), np.float32), written, errors, 5)
    assert {n for n, entry in enumerate(listed) if len(entry) == len(written)} <= set(rows)
    np.testing.assert_allclose(costs, [cost(len(written), listed[r]) for r in rows], atol=1e-3)


def test_a_shortlist_has_the_entries_with_the_most_credit_that_are_not_too_long():
    entries = Entries(["醫院院", "學校", "醫生", "醫生醫生醫生", "生"], str)
    holders = entries.holders_of_each(entries.spans(entries.keys_of("醫生院")))
    credits = [Credit(rows, amount) for rows, amount in zip(holders, [3, 4, 2], strict=True)]

    def shortlist(count):
        return entries.shortlist(credits, score=lambda _, credit: credit, longest=3, count=count)

    assert shortlist(9).tolist() == [2, 0, 4]
    assert shortlist(1).tolist() == [2]
