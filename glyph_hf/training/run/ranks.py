"""The processes of a run. One process on the CPU kernel needs neither torch nor Accelerate."""

import atexit
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.models.lazy import lazy
from glyph_hf.support.extras import require
from glyph_hf.support.options import listed
from glyph_hf.training.options import RunOptions

from .devices import avoids_mps

# What torchrun, MPI and Slurm set to the number of processes.
_WORLD_SIZES = ("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE")
# One machine may still be reading its corpus when the others are ready.
_PATIENCE = timedelta(hours=24)
_RANKS = ("RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK")


def _leave_group() -> None:
    from torch import distributed

    if distributed.is_initialized():
        distributed.destroy_process_group()


def launched_rank() -> int:
    """This process's rank, as its launcher gave it."""
    return max(int(os.environ.get(name, 0)) for name in _RANKS)


class Ranks:
    def __init__(self, options: RunOptions) -> None:
        self._options, self.threads = options, options.threads
        self.index, self.count = 0, 1
        self._trackers = listed(options.report_to)
        launched = max(int(os.environ.get(name, 1)) for name in _WORLD_SIZES)
        if launched > 1 or self._trackers:
            self.index, self.count = self.accelerator.process_index, self.accelerator.num_processes
        self.is_main = self.index == 0
        if int(os.environ.get("WORLD_SIZE", 1)) > self.count:
            raise GlyphError(
                "several processes were started, but they are not in one group; without GPUs, run "
                "ACCELERATE_USE_CPU=1 accelerate launch --multi_gpu --num_processes N train.py"
            )

    @lazy
    def accelerator(self) -> Any:
        import torch
        from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

        if "tensorboard" in self._trackers:
            require("tensorboard", "tensorboard")
        try:
            accelerator = Accelerator(
                cpu=avoids_mps(),
                log_with=self._trackers or None,
                project_dir=f"{self._options.folder.resolve()}.logs",
                # The level-by-level autoencoder leaves most of its kernels out of each batch.
                kwargs_handlers=[
                    DistributedDataParallelKwargs(find_unused_parameters=True),
                    InitProcessGroupKwargs(timeout=_PATIENCE),
                ],
            )
        except ValueError as error:
            raise GlyphError(f"Accelerate could not start: {first_line(error)}") from None
        if len(accelerator.log_with) < len(self._trackers):
            raise GlyphError(
                f"a tracker of `report_to` is not installed: {' '.join(self._trackers)}"
            )
        if accelerator.num_processes > 1:
            atexit.unregister(_leave_group)  # a program may make several runs in one group
            atexit.register(_leave_group)
        torch.set_num_threads(self.threads)
        return accelerator

    @lazy
    def device(self) -> Any:
        device = self.accelerator.device
        # CPU ranks are given cpu:0, and moving a tensor there would make a copy of it.
        return type(device)("cpu") if device.type == "cpu" else device

    def summed(self, values: Any) -> Any:
        """The sum over the ranks of an array or a tensor, as the same kind of thing."""
        if self.count == 1:
            return values
        import torch

        total = torch.as_tensor(values).to(self.device)
        torch.distributed.all_reduce(total)
        return total.cpu().numpy() if isinstance(values, np.ndarray) else total.to(values.device)

    def totals(self, values: Sequence[float]) -> list[float]:
        return self.summed(np.array(values, np.float64)).tolist()

    def broadcast(self, value: int) -> int:
        """The main rank's value."""
        return int(self.totals([value * self.is_main])[0])

    def barrier(self) -> None:
        self.summed(np.zeros(1))

    @contextmanager
    def tracking(self) -> Iterator[Callable[[float, int], None]]:
        """A function that gives the trackers a loss and its step."""
        if not self._trackers:
            yield lambda loss, step: None
            return
        self.accelerator.init_trackers("glyph-hf")
        try:
            yield lambda loss, step: self.accelerator.log({"loss": loss}, step=step)
        finally:
            for tracker in self.accelerator.trackers:
                tracker.finish()
