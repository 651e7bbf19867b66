"""The processes of a run, and how they keep their tables in step."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import Tensor, distributed

from glyph_hf.extras import require
from glyph_hf.models.errors import GlyphError, first_line

from .options import RunOptions

_ROWS_AT_ONCE = 2048
_LONGEST_PERIOD = 32
# A row is exchanged once it can expect this many uses on one rank.
USES_BETWEEN_EXCHANGES = 256


class Ranks:
    def __init__(self, options: RunOptions) -> None:
        if "tensorboard" in (options.report_to or ()):
            require("tensorboard", "tensorboard")
        try:
            self.accelerator = Accelerator(
                log_with=list(options.report_to or ()) or None,
                project_dir=f"{options.output_dir.resolve()}.logs",
                # The level-by-level autoencoder leaves most of its kernels out of each batch.
                kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
            )
        except ValueError as error:
            raise GlyphError(f"Accelerate could not start: {first_line(error)}") from None
        if len(self.accelerator.log_with) < len(options.report_to or ()):
            raise GlyphError(
                f"a tracker of --report-to {' '.join(options.report_to)} is not installed"
            )
        self.index: int = self.accelerator.process_index
        self.count: int = self.accelerator.num_processes
        device = self.accelerator.device
        # CPU ranks are given cpu:0, and moving a tensor there would make a copy of it.
        self.device: torch.device = torch.device("cpu") if device.type == "cpu" else device
        self.is_main = self.index == 0
        if int(os.environ.get("WORLD_SIZE", 1)) > self.count:
            raise GlyphError(
                "several processes were started, but they are not in one group; without GPUs, run "
                "ACCELERATE_USE_CPU=1 accelerate launch --multi_gpu --num_processes N train.py"
            )
        self.threads = options.threads
        torch.set_num_threads(options.threads)

    def summed(self, tensor: Tensor) -> Tensor:
        if self.count == 1:
            return tensor
        total = tensor.to(self.device)
        distributed.all_reduce(total)
        return total.to(tensor.device)

    def totals(self, values: Sequence[float]) -> list[float]:
        return self.summed(torch.tensor(values, dtype=torch.float64)).tolist()

    def of_main(self, value: int) -> int:
        return int(self.totals([value * self.is_main])[0])


def combined_change(total: Tensor, own_squares: Tensor) -> Tensor:
    """Between the sum and the mean of the ranks' changes to each row.

    Changes at right angles are different lessons, and are summed. Parallel ones are one lesson
    learned many times, which a sum would overshoot, and are averaged.
    """
    share = own_squares / _squared_lengths(total).clamp(min=1e-30)
    return total * share.clamp(max=1)[:, None]


def _squared_lengths(rows: Tensor) -> Tensor:
    return torch.linalg.vector_norm(rows, dim=1).square()


def exchange_periods(uses_per_step: np.ndarray) -> np.ndarray:
    """Steps between exchanges, a power of two: busy rows go often and rare ones seldom."""
    steps = USES_BETWEEN_EXCHANGES / np.maximum(uses_per_step, 1e-9)
    return 2 ** np.log2(steps.clip(1, _LONGEST_PERIOD)).astype(np.int64)


class SharedTable:
    """A table that every rank trains on its own shard, exchanging the rows that changed."""

    def __init__(self, table: Tensor, ranks: Ranks, uses_per_step: np.ndarray) -> None:
        self._table, self._ranks = table, ranks
        self._periods = exchange_periods(uses_per_step)
        self._agreed: Any = None
        self._steps = 0

    def begin(self) -> None:
        """Call while every rank has the same table."""
        if self._ranks.count > 1 and self._agreed is None:
            self._agreed = self._table.clone()

    def exchange(self, everything: bool = False) -> None:
        if self._agreed is None:
            return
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
