"""The processes of a run. One process on the CPU kernel needs neither torch nor Accelerate."""

import atexit
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import numpy as np

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.models.lazy import lazy
from glyph_hf.support.devices import DEVICE_VARIABLE, choose_device
from glyph_hf.support.extras import require
from glyph_hf.support.options import listed
from glyph_hf.training.options import RunOptions

# Where torchrun, MPI and srun put the number of processes, and each one's rank. The first decides.
_LAUNCHERS = {
    "WORLD_SIZE": "RANK",
    "PMI_SIZE": "PMI_RANK",
    "OMPI_COMM_WORLD_SIZE": "OMPI_COMM_WORLD_RANK",
    "MV2_COMM_WORLD_SIZE": "MV2_COMM_WORLD_RANK",
    "SLURM_STEP_NUM_TASKS": "SLURM_PROCID",
}
# One machine may still be reading its corpus when the others are ready.
_PATIENCE = timedelta(hours=24)


def _leave_group() -> None:
    from torch import distributed

    if distributed.is_initialized():
        distributed.destroy_process_group()


def _launcher() -> str:
    return next(filter(os.environ.get, _LAUNCHERS), "WORLD_SIZE")


def launched_rank() -> int:
    """This process's rank, as its launcher gave it."""
    return int(os.environ.get(_LAUNCHERS[_launcher()], 0))


def _not_one_group() -> GlyphError:
    advice = (
        "without GPUs, run ACCELERATE_USE_CPU=1 accelerate launch --multi_gpu --num_processes N "
        "train.py"
    )
    if _launcher() != "WORLD_SIZE":
        advice = (
            "start them with accelerate launch, or set RANK, LOCAL_RANK, WORLD_SIZE, MASTER_ADDR "
            "and MASTER_PORT in each, and ACCELERATE_USE_CPU=1 without GPUs; for separate runs, "
            "set WORLD_SIZE=1"
        )
    return GlyphError(f"several processes were started, but they are not in one group; {advice}")


def _shared_states() -> list[dict[str, Any]]:
    """Where Accelerate keeps what it was first set up with. A group of processes has to stay."""
    if (state := sys.modules.get("accelerate.state")) is None:
        return []
    kinds = [state.AcceleratorState, state.GradientState]
    alone = state.PartialState._shared_state.get("num_processes", 1) == 1
    return [kind._shared_state for kind in kinds + [state.PartialState] * alone]


@contextmanager
def own_accelerate_state() -> Iterator[None]:
    """A run neither takes a `Trainer`'s device and precision, nor leaves its own behind."""
    before = [(shared, dict(shared)) for shared in _shared_states()]
    for shared, _ in before:
        shared.clear()
    try:
        yield
    finally:
        for shared in _shared_states():
            shared.clear()
        for shared, held in before:
            shared.update(held)


class Ranks:
    def __init__(self, options: RunOptions) -> None:
        self._options, self.threads = options, options.threads
        self.index, self.count = 0, 1
        self._trackers = listed(options.report_to)
        launched = int(os.environ.get(_launcher()) or 1)
        if launched > 1 or self._trackers:
            self.index, self.count = self.accelerator.process_index, self.accelerator.num_processes
        self.is_main = self.index == 0
        if launched > self.count:
            raise _not_one_group()

    @lazy
    def accelerator(self) -> Any:
        import torch
        from accelerate.utils import patch_environment

        if "tensorboard" in self._trackers:
            require("tensorboard", "tensorboard")
        device = choose_device()
        chosen = {} if device is None else {DEVICE_VARIABLE: str(device)}
        try:
            with patch_environment(**chosen):
                accelerator = self._new_accelerator(on_cpu=str(device) == "cpu")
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

    def _new_accelerator(self, on_cpu: bool) -> Any:
        from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs

        # The level-by-level autoencoder leaves most of its kernels out of each batch. Our buffers
        # are frozen tables, or statistics that only the first rank saves.
        parallel = DistributedDataParallelKwargs(
            find_unused_parameters=True, broadcast_buffers=False
        )
        return Accelerator(
            cpu=on_cpu,
            log_with=self._trackers or None,
            project_dir=f"{self._options.folder.resolve()}.logs",
            kwargs_handlers=[parallel, InitProcessGroupKwargs(timeout=_PATIENCE)],
        )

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
