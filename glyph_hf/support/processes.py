"""Worker processes, for work that holds the interpreter's lock."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psutil

_ITEMS_PER_WORKER = 2  # in flight, so that none waits and memory is bounded
_SECONDS_BETWEEN_CHECKS = 0.2  # of whether the parent is alive
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_worker: dict[str, Callable[[Any], Any]] = {}  # in a worker process, the work that it was given


def in_processes(
    work: Callable[[_Item], _Result], items: Iterable[_Item], workers: int
) -> Iterator[_Result]:
    """`map`, in order. `work` is pickled once for each process, so it may hold a large object."""
    # Unlike multiprocessing, loky neither forks threads nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    with ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(work, os.getpid()), env=one_thread
    ) as pool:
        yield from in_order(pool, _do_work, items, workers)


def in_order(
    pool: Executor, work: Callable[[_Item], _Result], items: Iterable[_Item], workers: int
) -> Iterator[_Result]:
    pending: deque[Future[_Result]] = deque()
    for item in items:
        with _interrupts_held():  # workers start here, and keep the mask
            pending.append(pool.submit(work, item))
        if len(pending) > _ITEMS_PER_WORKER * workers:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _start_worker(work: Callable[[Any], Any], parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    _worker["work"] = work


def _do_work(item: Any) -> Any:
    return _worker["work"](item)


def _exit_with(parent: int) -> None:
    """A killed parent cannot stop its workers, so they watch it."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
    os._exit(1)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal, and is the parent's to handle."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
