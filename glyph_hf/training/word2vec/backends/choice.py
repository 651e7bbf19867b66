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

_OLDEST_TRITON = Version("3.4")  # 3.2 kills Python while it compiles the kernel
_OLDEST_GPU = (8, 0)


def triton_obstacle(options: TrainOptions, device: Any) -> str | None:
    """Why the Triton kernel cannot run on this GPU, if it cannot."""
    import torch

    try:
        version = Version(metadata.version("triton"))
    except metadata.PackageNotFoundError:
        return "Triton is not installed; the extra `triton` has it"
    if version < _OLDEST_TRITON:
        return f"Triton is {version}, and {_OLDEST_TRITON} is needed; upgrade torch"
    if (capability := torch.cuda.get_device_capability(device)) < _OLDEST_GPU:
        return "this GPU's compute capability is {}.{}, and Triton needs 8.0".format(*capability)
    if not (os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")):
        return "Triton needs a C compiler; install gcc, or set CC"
    try:
        from .triton_kernel import try_launch

        row = options.architecture
        try_launch(device, row.cbow, options.window, options.negatives * row.negative_spread)
    except Exception as error:  # Triton passes on those of the compiler, the driver and the GPU
        advice = "; lower `negatives` or `window`" * ("shared memory" in str(error))
        return f"the Triton kernel did not start ({first_line(error)}){advice}"
    return None


def choose_backend(options: TrainOptions, ranks: Ranks) -> str:
    if options.backend == "triton":
        if os.environ.get("TRITON_INTERPRET") == "1":
            require("triton", "triton")
        elif ranks.device.type != "cuda":
            raise GlyphError("`backend='triton'` needs an NVIDIA GPU; use `backend='cpu'`")
        elif obstacle := triton_obstacle(options, ranks.device):
            raise GlyphError(f"{obstacle}, or use `backend='torch'`")
    if options.backend != "auto":
        return options.backend
    if options.char_mode in CLUSTER_MODES or not may_have_gpu() or ranks.device.type != "cuda":
        return "cpu"
    if obstacle := triton_obstacle(options, ranks.device):
        logger.warning("using the slower torch backend, because %s", obstacle)
    return "torch" if obstacle else "triton"


def make_backend(name: str, task: Task, ranks: Ranks) -> Backend:
    if name == "cpu":
        logger.info("backend: cpu, %d threads", ranks.threads)
        return CpuBackend(task, ranks.threads)
    from .device import DeviceBackend

    logger.info("backend: %s on %s", name, ranks.device)
    return DeviceBackend(task, ranks.device, name == "triton", copies=1 + (ranks.count > 1))
