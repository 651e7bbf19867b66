"""What is asked of a GPU before it is used."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from glyph_hf.models.errors import GlyphError

# The devices of NVIDIA's, AMD's and WSL's drivers.
_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
_ADVICE = "free the GPU, train a smaller model, or hide it with CUDA_VISIBLE_DEVICES="


def may_have_gpu() -> bool:
    """Asking torch takes seconds, which a machine with no GPU driver need not spend."""
    return any(map(os.path.exists, _DRIVER_FILES)) or bool(shutil.which("nvidia-smi"))


def avoids_mps() -> bool:
    """Apple's GPU has known crashes in torch, so it is used only when Accelerate is told to."""
    import torch

    asked = os.environ.get("ACCELERATE_TORCH_DEVICE", "").startswith("mps")
    return torch.backends.mps.is_available() and not asked


def check_gpu_memory(device: Any, needed: int) -> None:
    if device.type == "cuda":
        import torch

        # What torch has reserved and is not using is free to it.
        spare = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        if needed > (free := torch.cuda.mem_get_info(device)[0] + spare):
            raise GlyphError(
                f"this needs {needed / 2**30:.1f} GB on the GPU and {free / 2**30:.1f} GB is "
                f"free; {_ADVICE}"
            )


@contextmanager
def reporting_full_gpu() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if type(error).__name__ != "OutOfMemoryError":  # by name, since torch may not be imported
            raise
        raise GlyphError(f"the GPU ran out of memory; {_ADVICE}") from None
