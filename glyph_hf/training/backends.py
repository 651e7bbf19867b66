"""Where CBOW and skip-gram run: CPU threads, batched torch, or a fused Triton kernel."""

import importlib.util
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch

from glyph_hf.extras import require
from glyph_hf.models.errors import GlyphError
from glyph_hf.progress import logger

from .composition import Network
from .kernels import cpu
from .options import CLUSTER_MODES, TrainOptions
from .sampling import Sampler, Spans, draw

_LOWEST_RATE_SHARE = 1e-4
_SPANS_PER_CALL = 32


@dataclass
class Task:
    """What a backend is given to train."""

    network: Network
    sampler: Sampler
    spans: Spans
    cbow: bool
    learning_rate: float
    uses: np.ndarray  # how many updates each row expects for each word that is kept

    def rate(self, position: int) -> float:
        return self.learning_rate * max(1 - position / self.spans.total, _LOWEST_RATE_SHARE)


class Backend(Protocol):
    table: torch.Tensor
    words_per_step: int

    def train(self, positions: range) -> tuple[float, float]:
        """Train on these spans. Returns the summed loss and the number of predictions."""

    def set_input_updates(self, update: np.ndarray) -> None: ...


class CpuBackend:
    def __init__(self, task: Task, threads: int) -> None:
        self._task = task
        self.table = torch.from_numpy(task.network.table)
        self.words_per_step = threads << 18
        self._kernel = cpu.train_cbow if task.cbow else cpu.train_skipgram
        self._scratches = [cpu.make_scratch(task.network, task.sampler) for _ in range(threads)]
        started = time.perf_counter()
        self._train_spans(range(0), self._scratches[0])
        logger.info("kernels compiled or loaded in %.1f s", time.perf_counter() - started)

    def set_input_updates(self, update: np.ndarray) -> None:
        self._task.network.inputs.update[:] = update

    def _train_spans(self, positions: range, scratch: cpu.Scratch) -> tuple[float, float]:
        task, sampler, position = self._task, self._task.sampler, positions.start
        draws = draw(task.spans.joined(positions), sampler, task.spans.seed(position))
        return self._kernel(
            task.network, draws, sampler.window, sampler.block, task.rate(position), scratch
        )

    def train(self, positions: range) -> tuple[float, float]:
        size = min(_SPANS_PER_CALL, max(1, len(positions) // len(self._scratches)))
        waiting = iter([positions[at : at + size] for at in range(0, len(positions), size)])

        def work(scratch: cpu.Scratch) -> np.ndarray:
            return np.sum([(0, 0), *(self._train_spans(spans, scratch) for spans in waiting)], 0)

        with ThreadPoolExecutor(len(self._scratches)) as pool:
            loss, predictions = np.sum(list(pool.map(work, self._scratches)), axis=0)
        return float(loss), float(predictions)


def choose_backend(options: TrainOptions, device: torch.device) -> str:
    if options.backend == "triton":
        interpreted = require("triton", "triton").knobs.runtime.interpret
        if device.type != "cuda" and not interpreted:
            raise GlyphError("--backend triton needs an NVIDIA GPU; use --backend cpu")
    if options.backend != "auto":
        return options.backend
    if device.type != "cuda" or options.char_mode in CLUSTER_MODES:
        return "cpu"
    return "triton" if importlib.util.find_spec("triton") else "torch"


def make_backend(name: str, task: Task, threads: int, device: torch.device) -> Backend:
    if name == "cpu":
        logger.info("backend: cpu, %d threads", threads)
        return CpuBackend(task, threads)
    from .device_backend import DeviceBackend

    logger.info("backend: %s on %s", name, device)
    return DeviceBackend(task, device, fused=name == "triton")
