"""What this process may use of the machine, which in a container is less than the machine has."""

import ctypes
import mmap
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np

_OWN_GROUPS = Path("/proc/self/cgroup")
_CONTROL_GROUPS = Path("/sys/fs/cgroup")


class _MemoryFiles(NamedTuple):
    mount: str
    limit: str
    usage: str
    cache: tuple[str, str]  # the lines of memory.stat for cached files, which can be given up


# By the controller's name in /proc/self/cgroup. Version 2 of control groups has none.
_MEMORY_FILES = {
    "": _MemoryFiles(
        mount="",
        limit="memory.max",
        usage="memory.current",
        cache=("inactive_file", "active_file"),
    ),
    "memory": _MemoryFiles(
        mount="memory",
        limit="memory.limit_in_bytes",
        usage="memory.usage_in_bytes",
        cache=("total_inactive_file", "total_active_file"),
    ),
}


def usable_cores() -> int:
    from loky import cpu_count  # which, unlike Python's own, reads a container's quota

    return cpu_count()


def available_memory() -> int:
    """In bytes."""
    import psutil

    return min([psutil.virtual_memory().available, *_room_in_control_groups()])


def _room_in_control_groups() -> Iterator[int]:
    """Under the limit of this process's group, and of each group around it."""
    lines = _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []
    for line in lines:
        _, controller, group_name = line.split(":", 2)
        if files := _MEMORY_FILES.get(controller):
            group = Path(group_name.lstrip("/"))
            for level in (group, *group.parents):
                # A container sees its own group as the root. With no limit, the file says "max".
                with suppress(OSError, ValueError):
                    yield _room(_CONTROL_GROUPS / files.mount / level, files)


def _room(group: Path, files: _MemoryFiles) -> int:
    limit = int((group / files.limit).read_text())
    usage = int((group / files.usage).read_text())
    statistics = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
    cached = sum(int(statistics.get(name, 0)) for name in files.cache)
    return limit - usage + cached


def release_memory(unused: "np.ndarray") -> None:
    """On Linux, give back the pages under a flat part of an array whose other parts live on."""
    start = unused.ctypes.data + -unused.ctypes.data % mmap.PAGESIZE
    length = (unused.ctypes.data + unused.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if sys.platform == "linux" and length > 0:
        madvise = ctypes.CDLL(None).madvise
        madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_DONTNEED)
