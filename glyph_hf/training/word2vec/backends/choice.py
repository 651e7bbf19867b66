"""Where CBOW and skip-gram run: CPU threads, batched torch, or a fused Triton kernel."""

import os
import shutil
from importlib import metadata
from typing import Any

from packaging.version import Version

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.devices import may_have_gpu
from glyph_hf.support.extras import require
from glyph_hf.support.progress import logger
from glyph_hf.training.options import CLUSTER_MODES, TrainOptions
from glyph_hf.training.run.ranks import Ranks

from .base import Backend, Task
from .cpu import CpuBackend
from .emitter import TILE

_OLDEST_TRITON = Version("3.4")  # 3.2 kills Python while it compiles the kernel
_OLDEST_GPU = (8, 0)  # its compute capability


def triton_obstacle(options: TrainOptions, device: Any) -> str | None:
    """Why the Triton kernel cannot run on this GPU, if it cannot."""
    import torch

    try:
        version = Version(metadata.version("triton"))
    except metadata.PackageNotFoundError:
        return "Triton is not installed; the extra `triton` has it"
    if version < _OLDEST_TRITON:
        return f"Triton is {version}, and {_OLDEST_TRITON} is needed; upgrade torch"
    major, minor = torch.cuda.get_device_capability(device)
    if (major, minor) < _OLDEST_GPU:
        return f"this GPU's compute capability is {major}.{minor}, and Triton needs 8.0"
    if not (os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")):
        return "Triton needs a C compiler; install gcc, or set CC"
    return _launch_failure(options, device)


def _launch_failure(options: TrainOptions, device: Any) -> str | None:
    architecture = options.architecture
    try:
        from .triton_kernel import BLOCK, try_launch

        # The most that a run draws for one block, as `Sampler.in_blocks_of` counts them.
        negatives = options.negatives * architecture.negative_spread * (BLOCK // TILE)
        try_launch(device, architecture.cbow, options.window, negatives)
    except Exception as error:  # Triton passes on those of the compiler, the driver and the GPU
        failure = f"the Triton kernel did not start ({first_line(error)})"
        if "shared memory" in str(error):
            return f"{failure}; lower `negatives` or `window`"
        return failure
    return None


def _require_triton(options: TrainOptions, ranks: Ranks) -> None:
    if os.environ.get("TRITON_INTERPRET") == "1":  # its interpreter needs no GPU
        require("triton", "triton")
        return
    if ranks.device.type != "cuda":
        raise GlyphError("`backend='triton'` needs an NVIDIA GPU; use `backend='cpu'`")
    obstacle = triton_obstacle(options, ranks.device)
    if obstacle:
        raise GlyphError(f"{obstacle}, or use `backend='torch'`")


def choose_backend(options: TrainOptions, ranks: Ranks) -> str:
    """The backend that was asked for, or for "auto" the fastest that can run."""
    if options.backend == "triton":
        _require_triton(options, ranks)
    if options.backend != "auto":
        return options.backend
    if options.char_mode in CLUSTER_MODES:  # only the CPU's kernel picks senses
        return "cpu"
    # `may_have_gpu` comes first, because `ranks.device` imports torch.
    if not may_have_gpu() or ranks.device.type != "cuda":
        return "cpu"
    obstacle = triton_obstacle(options, ranks.device)
    if obstacle:
        logger.warning("using the slower torch backend, because %s", obstacle)
        return "torch"
    return "triton"


def make_backend(name: str, task: Task, ranks: Ranks) -> Backend:
    if name == "cpu":
        logger.info("backend: cpu, %d threads", ranks.threads)
        return CpuBackend(task, ranks.threads)
    from .device import DeviceBackend

    logger.info("backend: %s on %s", name, ranks.device)
    table_copies = 2 if ranks.count > 1 else 1  # ranks exchange the difference from a copy
    return DeviceBackend(task, ranks.device, fused=name == "triton", copies=table_copies)
