"""The CPU backend: lock-free threads that each run the Numba kernel."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from glyph_hf.support.progress import logger
from glyph_hf.training.word2vec.sampling import draw

from . import cpu_kernel
from .base import Task
from .cpu_scratch import Scratch, hot_rows, make_scratch

_SPANS_PER_CALL = 64


class CpuBackend:
    def __init__(self, task: Task, threads: int) -> None:
        self._task = task
        self.table = task.network.table
        self.words_per_step = threads << 18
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
        """The two are one array."""

    def send_table(self) -> None:
        """The two are one array."""

    def _train_spans(self, positions: range, scratch: Scratch) -> tuple[float, float]:
        task, sampler, position = self._task, self._task.sampler, positions.start
        draws = draw(task.spans.joined(positions), sampler, task.spans.seed(position))
        before = scratch.private[: len(self._hot)] = self.table[self._hot]
        totals = self._kernel(
            task.network, draws, sampler.window, sampler.block, task.rate(position), scratch
        )
        # The threads all push a very frequent row the same way, so a sum would overshoot.
        change = (scratch.private[: len(self._hot)] - before) / len(self._scratches)
        with self._merging:
            self.table[self._hot] += change
        return totals

    def train(self, positions: range) -> tuple[float, float]:
        threads = len(self._scratches)
        calls = threads * -(-len(positions) // (threads * _SPANS_PER_CALL))  # as many for each
        size = max(1, -(-len(positions) // max(calls, 1)))
        waiting = iter([positions[at : at + size] for at in range(0, len(positions), size)])

        def work(scratch: Scratch) -> np.ndarray:
            return np.sum([(0, 0), *(self._train_spans(spans, scratch) for spans in waiting)], 0)

        with ThreadPoolExecutor(len(self._scratches)) as pool:
            loss, predictions = np.sum(list(pool.map(work, self._scratches)), axis=0)
        return float(loss), float(predictions)
