"""How ranks keep their copies of a table in step."""

import math
from typing import Any

import numpy as np

from .ranks import Ranks

# How many rows go in one message.
_ROWS_AT_ONCE_ON_CPU = 2048
_ROWS_AT_ONCE_ON_GPU = 64 * 2048
_LONGEST_PERIOD = 32  # steps, after which even the rarest row is exchanged
# No row waits for more than this share of the steps so far. Ranks that begin apart each build a
# space of their own, and rows from such spaces cannot be added up.
_LONGEST_WAIT_SHARE = 1 / 8
_WATCHED_COLUMNS = 4  # training moves every column of a row, so a few show whether it has moved
# A row is exchanged once it can expect this many uses on one rank.
USES_BETWEEN_EXCHANGES = 256


def combined_change(total: Any, summed_squares: Any) -> Any:
    """Between the sum and the mean of the ranks' changes to each row.

    Changes at right angles to each other carry different information, and are summed. Parallel
    ones say the same thing several times, so a sum would overshoot, and they are averaged.
    `total` is the sum of the changes, and `summed_squares` the sum of their squared lengths.
    """
    share = summed_squares / _squared_lengths(total).clamp(min=1e-30)
    return total * share.clamp(max=1)[:, None]


def _squared_lengths(rows: Any) -> Any:
    return rows.norm(dim=1).square()


def exchange_periods(uses_per_step: np.ndarray) -> np.ndarray:
    """Steps between exchanges, a power of two: busy rows go often and rare ones seldom."""
    steps = USES_BETWEEN_EXCHANGES / np.maximum(uses_per_step, 1e-9)
    return 2 ** np.log2(steps.clip(1, _LONGEST_PERIOD)).astype(np.int64)


def longest_period(steps: int) -> int:
    """The period of the rarest rows, after so many steps: a power of two."""
    return 2 ** int(math.log2(max(1, _LONGEST_WAIT_SHARE * steps)))


class SharedTable:
    """A table that every rank trains on its own shard, exchanging the rows that changed."""

    def __init__(self, table: Any, ranks: Ranks, uses_per_step: np.ndarray) -> None:
        """`table` is an array or a tensor."""
        self._table = table
        self._ranks = ranks
        self._periods = exchange_periods(uses_per_step)
        self._agreed: Any = None  # each row as of its last exchange; a single rank needs none
        self._steps = 0

    def begin(self) -> None:
        """Call while every rank has the same table."""
        if self._ranks.count > 1 and self._agreed is None:
            import torch

            self._table = torch.as_tensor(self._table)
            self._agreed = self._table.clone()

    def exchange(self, everything: bool = False) -> None:
        """Combine the ranks' changes to the rows that are due after this step, or to every row."""
        if self._agreed is None:
            return
        self._steps += 1
        periods = np.minimum(self._periods, longest_period(self._steps))
        is_due = everything | (self._steps % periods == 0)
        moved = self._moved_on_any_rank(np.flatnonzero(is_due))
        for rows in moved.split(_ROWS_AT_ONCE_ON_CPU if moved.is_cpu else _ROWS_AT_ONCE_ON_GPU):
            self._exchange_rows(rows)
        if everything:
            self._table.copy_(self._agreed)

    def _moved_on_any_rank(self, candidates: np.ndarray) -> Any:
        import torch

        rows = torch.from_numpy(candidates).to(self._table.device)
        differs = self._table[rows, :_WATCHED_COLUMNS] != self._agreed[rows, :_WATCHED_COLUMNS]
        moved_here = differs.any(dim=1)
        return rows[self._ranks.summed(moved_here.int()) > 0]

    def _exchange_rows(self, rows: Any) -> None:
        import torch

        agreed = self._agreed.index_select(0, rows)
        # The changes and their squared lengths are views of one message, which is summed at once.
        message = agreed.new_empty(len(rows) + agreed.numel())
        squares = message[: len(rows)]
        changes = message[len(rows) :].view_as(agreed)
        torch.index_select(self._table, 0, rows, out=changes)
        changes.sub_(agreed)
        squares.copy_(_squared_lengths(changes))
        message.copy_(self._ranks.summed(message))

        agreed += combined_change(changes, squares)
        self._agreed.index_copy_(0, rows, agreed)
        self._table.index_copy_(0, rows, agreed)
