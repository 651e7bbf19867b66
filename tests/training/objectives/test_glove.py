"""GloVe's kernel, against autograd."""

import numpy as np
import pytest
import torch

from glyph_hf.support.linear_algebra import aligned_rows
from glyph_hf.training.corpus.cooccurrence import ENTRY
from glyph_hf.training.objectives import glove_kernel


@pytest.mark.parametrize("count", [0.5, 7, 400])
def test_glove_equals_autograd(count):
    dim = 13
    rate = 0.05
    earlier_squares = 3
    bias = dim + glove_kernel.BIAS
    vector_squares = dim + glove_kernel.VECTOR_SQUARES
    bias_squares = dim + glove_kernel.BIAS_SQUARES
    table = aligned_rows(6, dim + glove_kernel.EXTRA_COLUMNS)
    table[:, : bias + 1] = np.random.default_rng(0).normal(0, 0.4, (6, bias + 1))
    table[:, [vector_squares, bias_squares]] = earlier_squares
    entries = np.array([(1, 2, count)], ENTRY)
    rows = [1, 5]  # of word 1 and context 2

    before = torch.tensor(table[rows, : bias + 1], requires_grad=True)
    word, context = before
    gap = word[:dim] @ context[:dim] + word[bias] + context[bias] - np.log(count)
    loss = min(1, (count / 100) ** 0.75) * gap**2
    (loss / 2).backward()

    assert glove_kernel.train_entries(table, dim, entries, rate) == pytest.approx(loss.item(), 1e-4)
    after = before.detach() - rate * before.grad / (1 + earlier_squares) ** 0.5
    np.testing.assert_allclose(table[rows, : bias + 1], after, atol=1e-6)
    squares = before.grad.square()
    added = table[rows] - earlier_squares
    np.testing.assert_allclose(added[:, vector_squares], squares[:, :dim].mean(1), atol=1e-5)
    np.testing.assert_allclose(added[:, bias_squares], squares[:, bias], atol=1e-5)
