"""The torch and Triton backends: the host sends ids, and everything else happens on the device."""

from functools import partial
from typing import Any

import numpy as np
import torch

from glyph_hf.support.devices import check_gpu_memory
from glyph_hf.training.word2vec.composition import Composition, Network
from glyph_hf.training.word2vec.sampling import Sampler

from . import torch_kernel
from .base import Task

_TORCH_BLOCK = 8  # words that share their negatives
_BATCHES_PER_CALL = 32
_WORKING_BYTES = 1 << 30  # a step's ids, draws and batches
_WORDS_PER_STEP_ON_A_GPU = 1 << 23
_WORDS_PER_STEP_ON_A_CPU = 1 << 18
_BLOCKS_PER_MULTIPROCESSOR = 4
_BLOCKS_ON_A_CPU = 64
_FEWEST_UPDATES = 4000  # one after another, which even a small corpus must get
# A row's concurrent updates may add up to this step size; a hotter row is slowed to match.
# At 2, skip-gram with characters diverges on a small vocabulary.
LARGEST_JOINT_STEP = 1.0


def blocks_in_flight(device: torch.device) -> int:
    """How many blocks the device works on at one time."""
    if device.type == "cuda":
        properties = torch.cuda.get_device_properties(device)
        return _BLOCKS_PER_MULTIPROCESSOR * properties.multi_processor_count
    return _BLOCKS_ON_A_CPU


def _on_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    if not len(array):  # Triton takes no null pointer, which is what an empty tensor has
        array = np.zeros(1, array.dtype)
    return torch.from_numpy(array).to(device)


def _network_on_device(network: Network, device: torch.device) -> Network:
    move = partial(_on_device, device=device)
    return network._replace(
        table=move(network.table),
        inputs=Composition(*map(move, network.inputs)),
        targets=Composition(*map(move, network.targets)),
        output_rates=move(network.output_rates),
    )


def _sampler_on_device(sampler: Sampler, device: torch.device) -> Sampler:
    move = partial(_on_device, device=device)
    return sampler._replace(
        keep=move(sampler.keep), accept=move(sampler.accept), alias=move(sampler.alias)
    )


def _damping(task: Task, words_at_once: int) -> np.ndarray:
    """What each row's steps are multiplied by, so that those taken together do not overshoot."""
    joint_step = task.learning_rate * task.uses * words_at_once
    return (LARGEST_JOINT_STEP / np.maximum(joint_step, LARGEST_JOINT_STEP)).astype(np.float32)


class DeviceBackend:
    def __init__(self, task: Task, device: torch.device, fused: bool, copies: int = 1) -> None:
        """`fused` chooses the Triton kernel. The device needs room for `copies` of the table."""
        self._task = task
        self._kernel: Any = torch_kernel.train_blocks
        block = _TORCH_BLOCK
        if fused:
            from . import triton_kernel

            self._kernel = triton_kernel.train_blocks
            block = triton_kernel.BLOCK

        check_gpu_memory(device, copies * task.network.table.nbytes + _WORKING_BYTES)
        self._network = _network_on_device(task.network, device)
        self._sampler = _sampler_on_device(task.sampler.in_blocks_of(block), device)
        self._prefetched_ids: dict[range, torch.Tensor] = {}
        self.table = self._network.table
        on_a_gpu = device.type == "cuda"
        self.words_per_step = _WORDS_PER_STEP_ON_A_GPU if on_a_gpu else _WORDS_PER_STEP_ON_A_CPU

        blocks_in_run = task.spans.total * task.spans.size // block
        at_once = min(blocks_in_flight(device), max(1, blocks_in_run // _FEWEST_UPDATES))
        self._damping = _on_device(_damping(task, at_once * block), device)
        self._blocks_per_call = at_once * _BATCHES_PER_CALL
        # A full GPU itself limits how many programs run together, so one launch can take them all.
        fills_the_gpu = fused and at_once == blocks_in_flight(device)
        self._blocks_at_once = self._blocks_per_call if fills_the_gpu else at_once

    def set_input_updates(self, update: np.ndarray) -> None:
        self._network.inputs.update.copy_(torch.from_numpy(update))

    def fetch_table(self) -> None:
        torch.from_numpy(self._task.network.table).copy_(self.table)

    def send_table(self) -> None:
        self.table.copy_(torch.from_numpy(self._task.network.table))

    def _ids(self, positions: range) -> torch.Tensor:
        ids = torch.from_numpy(self._task.spans.joined(positions))
        return ids.pin_memory() if self.table.is_cuda else ids

    def _prefetch_after(self, positions: range) -> None:
        stride = len(positions) * positions.step
        stop = min(positions.stop + stride, self._task.spans.total)
        coming = range(positions.start + stride, stop, positions.step)
        self._prefetched_ids = {coming: self._ids(coming)}

    def train(self, positions: range) -> tuple[float, float]:
        device = self.table.device
        generator = torch.Generator(device).manual_seed(self._task.spans.seed(positions.start))
        ids = self._prefetched_ids.get(positions)
        if ids is None:
            ids = self._ids(positions)
        draws = torch_kernel.draw_on_device(ids.to(device), self._sampler, generator)
        # Shuffled, because neighbouring blocks share their topic's rows and would collide on them.
        blocks = torch.randperm(len(draws.negatives), generator=generator, device=device)

        totals = torch.zeros(2, device=device)
        for start in range(0, len(blocks), self._blocks_per_call):
            position = positions[len(positions) * start // len(blocks)]
            totals += self._kernel(
                network=self._network,
                draws=draws,
                blocks=blocks[start : start + self._blocks_per_call],
                sampler=self._sampler,
                cbow=self._task.cbow,
                rate=self._task.rate(position),
                damping=self._damping,
                at_once=self._blocks_at_once,
            )
        self._prefetch_after(positions)  # while the device is still at work
        loss, predictions = totals.tolist()
        return loss, predictions
