"""Weighted sums of a table's rows, with their own backward pass."""

import numpy as np
import torch
from scipy import sparse

from glyph_hf.training.objectives.sparse_sums import weighted_sums


def test_sparse_sums_and_their_gradients_equal_the_dense_product():
    counts = sparse.random_array((7, 9), density=0.3, format="csr", dtype=np.float32, rng=0)
    torch.manual_seed(0)
    row_weights = torch.randn(9, requires_grad=True)
    table = torch.randn(9, 4, requires_grad=True)
    ours = weighted_sums(counts, row_weights, table)
    dense = torch.from_numpy(counts.toarray()) @ (row_weights[:, None] * table)
    torch.testing.assert_close(ours, dense)
    torch.testing.assert_close(
        torch.autograd.grad(ours.sin().sum(), (row_weights, table)),
        torch.autograd.grad(dense.sin().sum(), (row_weights, table)),
    )
