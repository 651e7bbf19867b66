"""A SciPy matrix of counts times a weighted torch table, with gradients."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def weighted_sums(counts: Any, weights: Tensor, table: Tensor) -> Tensor:
    """`counts @ (weights[:, None] * table)`."""
    return _WeightedSums.apply(counts, weights, table)


def _product(counts: Any, table: Tensor, weights: Tensor | None = None) -> Tensor:
    ids, starts, shares = (
        torch.from_numpy(a).to(table.device)
        for a in (counts.indices, counts.indptr[:-1], counts.data)
    )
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
        by_row = _product(context.counts.T.tocsr(), gradients[0].to(table.dtype).contiguous())
        _, weights_learn, table_learns = context.needs_input_grad
        for_weights = torch.linalg.vecdot(by_row, table) if weights_learn else None
        return None, for_weights, by_row.mul_(weights[:, None]) if table_learns else None
