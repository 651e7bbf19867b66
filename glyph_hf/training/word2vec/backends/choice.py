"""Where CBOW and skip-gram run: CPU threads, batched torch, or a fused Triton kernel."""

import importlib.util
import os
import shutil

from glyph_hf.extras import require
from glyph_hf.models.errors import GlyphError
from glyph_hf.progress import logger
from glyph_hf.training.options import CLUSTER_MODES, TrainOptions
from glyph_hf.training.run.ranks import Ranks

from .base import Backend, Task
from .cpu import CpuBackend

# The devices of NVIDIA's, AMD's and WSL's drivers.
_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def _may_have_gpu() -> bool:
    """Asking torch takes seconds, which a machine with no GPU driver need not spend."""
    return any(map(os.path.exists, _DRIVER_FILES)) or bool(shutil.which("nvidia-smi"))


def choose_backend(options: TrainOptions, ranks: Ranks) -> str:
    if options.backend == "triton":
        interpreted = require("triton", "triton").knobs.runtime.interpret
        if ranks.device.type != "cuda" and not interpreted:
            raise GlyphError("`backend='triton'` needs an NVIDIA GPU; use `backend='cpu'`")
    if options.backend != "auto":
        return options.backend
    if options.char_mode in CLUSTER_MODES or not _may_have_gpu() or ranks.device.type != "cuda":
        return "cpu"
    return "triton" if importlib.util.find_spec("triton") else "torch"


def make_backend(name: str, task: Task, ranks: Ranks) -> Backend:
    if name == "cpu":
        logger.info("backend: cpu, %d threads", ranks.threads)
        return CpuBackend(task, ranks.threads)
    from .device import DeviceBackend

    logger.info("backend: %s on %s", name, ranks.device)
    return DeviceBackend(task, ranks.device, fused=name == "triton")
