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

# The variables in which torchrun, MPI and srun put the number of processes and each one's rank.
_RANK_VARIABLE_BY_SIZE_VARIABLE = {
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


def _size_variable() -> str:
    """The variable that holds the number of processes. The first one that is set decides."""
    for name in _RANK_VARIABLE_BY_SIZE_VARIABLE:
        if os.environ.get(name):
            return name
    return "WORLD_SIZE"


def launched_rank() -> int:
    """This process's rank, as its launcher gave it."""
    return int(os.environ.get(_RANK_VARIABLE_BY_SIZE_VARIABLE[_size_variable()], 0))


def _not_one_group() -> GlyphError:
    if _size_variable() == "WORLD_SIZE":
        advice = (
            "without GPUs, run ACCELERATE_USE_CPU=1 accelerate launch --multi_gpu "
            "--num_processes N train.py"
        )
    else:
        advice = (
            "start them with accelerate launch, or set RANK, LOCAL_RANK, WORLD_SIZE, MASTER_ADDR "
            "and MASTER_PORT in each, and ACCELERATE_USE_CPU=1 without GPUs; for separate runs, "
            "set WORLD_SIZE=1"
        )
    return GlyphError(f"several processes were started, but they are not in one group; {advice}")


def _accelerate_states() -> list[dict[str, Any]]:
    """The global dictionaries in which Accelerate keeps what it was first set up with."""
    module = sys.modules.get("accelerate.state")
    if module is None:
        return []
    states = [module.AcceleratorState._shared_state, module.GradientState._shared_state]
    processes = module.PartialState._shared_state
    if processes.get("num_processes", 1) == 1:  # a group of several cannot be set up again
        states.append(processes)
    return states


@contextmanager
def own_accelerate_state() -> Iterator[None]:
    """A run neither takes a `Trainer`'s device and precision, nor leaves its own behind."""
    set_aside = [(state, dict(state)) for state in _accelerate_states()]
    for state, _ in set_aside:
        state.clear()
    try:
        yield
    finally:
        for state in _accelerate_states():
            state.clear()
        for state, contents in set_aside:
            state.update(contents)


class Ranks:
    """This process's place among those of a run, and the ways in which they talk.

    Attributes:
        index: This process's rank, from 0.
        count: How many processes there are.
        is_main: Whether this is the one that writes the checkpoints and the model.
    """

    def __init__(self, options: RunOptions) -> None:
        self._options = options
        self._trackers = listed(options.report_to)
        self.threads = options.threads
        self.index = 0
        self.count = 1
        launched = int(os.environ.get(_size_variable()) or 1)
        if launched > 1 or self._trackers:
            self.index = self.accelerator.process_index
            self.count = self.accelerator.num_processes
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
        environment = {} if device is None else {DEVICE_VARIABLE: str(device)}
        try:
            with patch_environment(**environment):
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
        if isinstance(values, np.ndarray):
            return total.cpu().numpy()
        return total.to(values.device)

    def totals(self, values: Sequence[float]) -> list[float]:
        """Each value's sum over the ranks."""
        return self.summed(np.array(values, np.float64)).tolist()

    def broadcast(self, value: int) -> int:
        """The main rank's value."""
        (total,) = self.totals([value if self.is_main else 0])
        return int(total)

    def barrier(self) -> None:
        """Wait until every rank has come this far."""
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
