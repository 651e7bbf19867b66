"""A SciPy matrix of counts times a weighted torch table, with gradients."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def weighted_sums(counts: Any, weights: Tensor, table: Tensor) -> Tensor:
    """`counts @ (weights[:, None] * table)`."""
    return _WeightedSums.apply(counts, weights, table)


def _product(counts: Any, table: Tensor, weights: Tensor | None = None) -> Tensor:
    """As `weighted_sums`, without gradients. With no `weights`, each row of the table weighs 1."""
    ids = torch.from_numpy(counts.indices).to(table.device)
    starts = torch.from_numpy(counts.indptr[:-1]).to(table.device)
    shares = torch.from_numpy(counts.data).to(table.device)
    if weights is not None:
        shares = shares * weights.index_select(0, ids)
    return functional.embedding_bag(
        ids.long(), table, starts.long(), mode="sum", per_sample_weights=shares
    )


class _WeightedSums(torch.autograd.Function):
    """`embedding_bag`'s own backward pass takes four times as long as its forward pass."""

    @staticmethod
    def forward(context: Any, counts: Any, weights: Tensor, table: Tensor) -> Tensor:
        context.counts = counts
        context.save_for_backward(weights, table)
        return _product(counts, table.detach(), weights.detach())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        weights, table = context.saved_tensors
        sum_gradients = gradients[0].to(table.dtype).contiguous()
        # The gradient for each row of `weights[:, None] * table`.
        row_gradients = _product(context.counts.T.tocsr(), sum_gradients)
        _, weights_learn, table_learns = context.needs_input_grad
        for_weights = torch.linalg.vecdot(row_gradients, table) if weights_learn else None
        for_table = row_gradients.mul_(weights[:, None]) if table_learns else None
        return None, for_weights, for_table
