"""How ranks keep their copies of a table in step."""

from typing import Any

import numpy as np

from .ranks import Ranks

_ROWS_AT_ONCE = 2048
_LONGEST_PERIOD = 32
# A row is exchanged once it can expect this many uses on one rank.
USES_BETWEEN_EXCHANGES = 256


def combined_change(total: Any, own_squares: Any) -> Any:
    """Between the sum and the mean of the ranks' changes to each row.

    Changes at right angles to each other carry different information, and are summed. Parallel
    ones say the same thing several times, so a sum would overshoot, and they are averaged.
    """
    share = own_squares / _squared_lengths(total).clamp(min=1e-30)
    return total * share.clamp(max=1)[:, None]


def _squared_lengths(rows: Any) -> Any:
    return rows.norm(dim=1).square()


def exchange_periods(uses_per_step: np.ndarray) -> np.ndarray:
    """Steps between exchanges, a power of two: busy rows go often and rare ones seldom."""
    steps = USES_BETWEEN_EXCHANGES / np.maximum(uses_per_step, 1e-9)
    return 2 ** np.log2(steps.clip(1, _LONGEST_PERIOD)).astype(np.int64)


class SharedTable:
    """A table that every rank trains on its own shard, exchanging the rows that changed."""

    def __init__(self, table: Any, ranks: Ranks, uses_per_step: np.ndarray) -> None:
        """`table` is an array or a tensor."""
        self._table, self._ranks = table, ranks
        self._periods = exchange_periods(uses_per_step)
        self._agreed: Any = None
        self._steps = 0

    def begin(self) -> None:
        """Call while every rank has the same table."""
        if self._ranks.count > 1 and self._agreed is None:
            import torch

            self._table = torch.as_tensor(self._table)
            self._agreed = self._table.clone()

    def exchange(self, everything: bool = False) -> None:
        if self._agreed is None:
            return
        import torch

        self._steps += 1
        due = np.flatnonzero(everything | (self._steps % self._periods == 0))
        candidates = torch.from_numpy(due).to(self._table.device)
        # Training moves every column of a row, so a few columns show whether it was touched.
        moved = (self._table[candidates, :4] != self._agreed[candidates, :4]).any(1)
        touched = candidates[self._ranks.summed(moved.int()) > 0]
        for rows in touched.split(_ROWS_AT_ONCE if touched.is_cpu else 64 * _ROWS_AT_ONCE):
            agreed = self._agreed.index_select(0, rows)
            message = agreed.new_empty(len(rows) * (agreed.shape[1] + 1))
            squares, change = message[: len(rows)], message[len(rows) :].view_as(agreed)
            torch.index_select(self._table, 0, rows, out=change).sub_(agreed)
            squares.copy_(_squared_lengths(change))
            message.copy_(self._ranks.summed(message))
            agreed += combined_change(change, squares)
            self._agreed.index_copy_(0, rows, agreed)
            self._table.index_copy_(0, rows, agreed)
        if everything:
            self._table.copy_(self._agreed)
