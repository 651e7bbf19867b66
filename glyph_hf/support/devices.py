"""What is asked of a GPU before it is used."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from glyph_hf.models.errors import GlyphError, first_line

from .machine import usable_cores
from .progress import logger

DEVICE_VARIABLE = "ACCELERATE_TORCH_DEVICE"
# The devices of NVIDIA's, AMD's and WSL's drivers.
_DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
_ADVICE = "free the GPU, train a smaller model, or hide it with CUDA_VISIBLE_DEVICES="
_GIGABYTE = 2**30


def may_have_gpu() -> bool:
    """Asking torch takes seconds, which a machine with no GPU driver need not spend."""
    return any(map(os.path.exists, _DRIVER_FILES)) or bool(shutil.which("nvidia-smi"))


def choose_device() -> Any:
    """The torch device to work on, or None to leave it to the library, as where there is no GPU.

    A GPU has run one operation, and is now the current one. Apple's has known crashes in torch,
    so it is used only when Accelerate is told to.
    """
    import torch
    from accelerate.utils import parse_flag_from_env

    if named := os.environ.get(DEVICE_VARIABLE):
        device = torch.device(named)
    elif parse_flag_from_env("ACCELERATE_USE_CPU") or torch.backends.mps.is_available():
        device = torch.device("cpu")
    elif torch.cuda.is_available():
        device = torch.device("cuda")
    else:
        return None
    if device.type != "cuda":
        return device
    try:
        return _tried(device)
    except Exception as error:  # torch raises several kinds, by what is missing
        logger.warning("using the CPU, because torch cannot run on the GPU: %s", first_line(error))
        return torch.device("cpu")


def _tried(device: Any) -> Any:
    """`is_available` is true even for a card that torch was built without, such as a V100."""
    import torch

    index = device.index
    if index is None and "LOCAL_RANK" in os.environ:
        index = max(int(os.environ["LOCAL_RANK"]), 0) % torch.cuda.device_count()
    if index is None:
        index = torch.cuda.current_device()
    device = torch.device("cuda", index)
    torch.cuda.set_device(device)  # Triton launches on the current one, wherever its tensors are
    ones = torch.ones(2, 2, device=device)
    (ones @ ones).sum().item()
    return device


def keep_to_usable_cores() -> None:
    """torch starts a thread for each of the host's cores, even in a container with fewer."""
    import torch

    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))


def has_bfloat16(device: Any) -> bool:
    """bfloat16 is several times as fast where the hardware has it, and slower where it has not."""
    import torch
    from llvmlite.binding import get_host_cpu_features

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and get_host_cpu_features().get("avx512bf16", False)


def check_gpu_memory(device: Any, needed: int) -> None:
    """Refuse a job that needs more bytes than its GPU has free. Other devices always pass."""
    if device.type != "cuda":
        return
    import torch

    unreserved, _ = torch.cuda.mem_get_info(device)
    # What torch has reserved and is not using is free to it.
    free = unreserved + torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    if needed > free:
        raise GlyphError(
            f"this needs {needed / _GIGABYTE:.1f} GB on the GPU and {free / _GIGABYTE:.1f} GB is "
            f"free; {_ADVICE}"
        )


@contextmanager
def reporting_full_gpu() -> Iterator[None]:
    """Turns torch's error for a full GPU into a `GlyphError`."""
    try:
        yield
    except RuntimeError as error:
        if type(error).__name__ != "OutOfMemoryError":  # by name, since torch may not be imported
            raise
        raise GlyphError(f"the GPU ran out of memory; {_ADVICE}") from None
