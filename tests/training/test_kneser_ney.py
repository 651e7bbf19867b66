"""The corrector's n-grams, against the textbook's."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyph_hf.models.normalization import code_points
from glyph_hf.spelling.language.ngrams import NgramModel
from glyph_hf.training.kneser_ney import DISCOUNTS, learn_ngrams

BLOCKS = st.lists(
    st.text("天地人,", min_size=1, max_size=60).map(",".__add__), min_size=1, max_size=3
)


def kneser_ney(blocks, unseen):
    """The textbook's interpolated model, from dictionaries."""
    counts = {4: Counter((",," + b)[at : at + 4] for b in blocks for at in range(len(b) - 1))}
    for order in 3, 2, 1:
        counts[order] = Counter(gram[1:] for gram in counts[order + 1])

    def chance(gram):
        if not gram:
            return 1 / unseen
        siblings = {g: n for g, n in counts[len(gram)].items() if g[:-1] == gram[:-1]}
        shares = {
            g: (n - DISCOUNTS[min(n, 3)]) / sum(siblings.values()) for g, n in siblings.items()
        }
        if len(gram) > 1:  # as they are stored
            shares = {g: math.exp(round(4 * math.log(share)) / 4) for g, share in shares.items()}
        return shares.get(gram, 0) + max(1 - sum(shares.values()), 0.002) * chance(gram[1:])

    return chance


def assert_equals_the_textbooks(blocks):
    model = NgramModel.unpack(learn_ngrams(blocks, 10_000).tensors)
    chance = kneser_ney(blocks, len(model.symbols) + 10_000)
    grams = list(map("".join, product("天地,山", repeat=4)))
    found = model.chances(code_points("".join(grams)).reshape(-1, 4))[:, 0]
    np.testing.assert_allclose(found, list(map(chance, grams)), rtol=1e-3)


@pytest.mark.slow
@settings(max_examples=25)
@given(BLOCKS)
def test_unpruned_ngrams_are_kneser_neys_after_packing(blocks):
    assert_equals_the_textbooks(blocks)


@pytest.mark.parametrize("most", [30, 300])
def test_pruned_ngrams_keep_to_their_number_and_add_up_to_one(most):
    draws = np.random.default_rng(0).zipf(1.5, 5000) % 12
    model = learn_ngrams(["," + "".join(chr(0x4E00 + n) for n in draws)], most)
    assert 0.8 * most < len(model.keys) <= most
    symbols = model.symbols + "龘"  # which stands for the 10,000 that were never seen
    grams = code_points("".join(map("".join, product(symbols, repeat=4)))).reshape(-1, 4)
    totals = model.chances(grams).reshape(-1, len(symbols)) @ [*[1] * len(model.symbols), 10_000]
    np.testing.assert_allclose(totals, 1, atol=0.02)


def test_packed_ngrams_are_kneser_neys_on_one_text():
    assert_equals_the_textbooks([",天地人,天地天地,人人天地", ",地天地人,"])
