"""The CPU backend: lock-free threads that each run the Numba kernel."""

import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from glyph_hf.support.progress import logger
from glyph_hf.training.word2vec.sampling import draw

from . import cpu_kernel
from .base import Task
from .cpu_scratch import Scratch, hot_rows, make_scratch

_WORDS_PER_THREAD_AND_STEP = 2**18
MOST_SPANS_PER_CALL = 64  # a thread merges its copies of the hot rows after each call


def _split_into_calls(positions: range, threads: int) -> list[range]:
    """Parts of like size, as many for each thread."""
    if not positions:
        return []
    calls_per_thread = math.ceil(len(positions) / (threads * MOST_SPANS_PER_CALL))
    size = math.ceil(len(positions) / (threads * calls_per_thread))
    return [positions[start : start + size] for start in range(0, len(positions), size)]


class CpuBackend:
    def __init__(self, task: Task, threads: int) -> None:
        self.table = task.network.table
        self.words_per_step = threads * _WORDS_PER_THREAD_AND_STEP
        self._task = task
        self._threads = threads
        self._kernel = cpu_kernel.train_cbow if task.cbow else cpu_kernel.train_skipgram
        self._hot = hot_rows(task.network, task.uses, threads)
        self._scratches = [
            make_scratch(task.network, task.sampler, self._hot) for _ in range(threads)
        ]
        self._merging = threading.Lock()

        started = time.perf_counter()
        self._train_spans(range(0), self._scratches[0])
        logger.info("kernels compiled or loaded in %.1f s", time.perf_counter() - started)

    def set_input_updates(self, update: np.ndarray) -> None:
        self._task.network.inputs.update[:] = update

    def fetch_table(self) -> None:
        """The network's table and the backend's are one array."""

    def send_table(self) -> None:
        """The network's table and the backend's are one array."""

    def train(self, positions: range) -> tuple[float, float]:
        waiting_calls = iter(_split_into_calls(positions, self._threads))
        with ThreadPoolExecutor(self._threads) as pool:
            by_thread = list(pool.map(partial(self._work, waiting_calls), self._scratches))
        loss, predictions = np.sum(by_thread, axis=0)
        return float(loss), float(predictions)

    def _work(self, waiting_calls: Iterator[range], scratch: Scratch) -> np.ndarray:
        """Take calls until none is left. Returns the summed loss and number of predictions."""
        totals = np.zeros(2)
        for positions in waiting_calls:
            totals += self._train_spans(positions, scratch)
        return totals

    def _train_spans(self, positions: range, scratch: Scratch) -> tuple[float, float]:
        task = self._task
        sampler = task.sampler
        draws = draw(task.spans.joined(positions), sampler, task.spans.seed(positions.start))
        rate = task.rate(positions.start)

        hot_before = self.table[self._hot]
        hot_copies = scratch.hot.copies[: len(self._hot)]
        hot_copies[:] = hot_before
        totals = self._kernel(task.network, draws, sampler.window, sampler.block, rate, scratch)
        # The threads all push a very frequent row the same way, so a sum would overshoot.
        change = (hot_copies - hot_before) / self._threads
        with self._merging:
            self.table[self._hot] += change
        return totals
