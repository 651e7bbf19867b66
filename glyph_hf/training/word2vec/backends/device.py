"""The torch and Triton backends: the host sends ids, and everything else happens on the device."""

from typing import Any

import numpy as np
import torch

from glyph_hf.support.devices import check_gpu_memory
from glyph_hf.training.word2vec.composition import Composition

from . import torch_kernel
from .base import Task

_TORCH_BLOCK = 8  # words that share their negatives
_BATCHES_PER_CALL = 32
_WORKING_BYTES = 1 << 30  # a step's ids, draws and batches
_BLOCKS_PER_MULTIPROCESSOR = 4
# A row's concurrent updates may add up to this step size; a hotter row is slowed to match.
# At 2, skip-gram with characters diverges on a small vocabulary.
LARGEST_JOINT_STEP = 1.0


def blocks_in_flight(device: torch.device) -> int:
    if device.type == "cuda":
        properties = torch.cuda.get_device_properties(device)
        return _BLOCKS_PER_MULTIPROCESSOR * properties.multi_processor_count
    return 64


class DeviceBackend:
    def __init__(self, task: Task, device: torch.device, fused: bool, copies: int = 1) -> None:
        def moved(array: np.ndarray) -> torch.Tensor:
            # Triton takes no null pointer, which is what an empty tensor has.
            return torch.from_numpy(array if len(array) else np.zeros(1, array.dtype)).to(device)

        network, sampler = task.network, task.sampler
        self._task, block = task, _TORCH_BLOCK
        self._kernel: Any = torch_kernel.train_blocks
        if fused:
            from . import triton_kernel

            self._kernel, block = triton_kernel.train_blocks, triton_kernel.BLOCK
        check_gpu_memory(device, copies * network.table.nbytes + _WORKING_BYTES)
        self._next: dict[range, torch.Tensor] = {}
        self.table = moved(network.table)
        self._network = network._replace(
            table=self.table,
            inputs=Composition(*map(moved, network.inputs)),
            targets=Composition(*map(moved, network.targets)),
            output_rates=moved(network.output_rates),
        )
        tables = {name: moved(getattr(sampler, name)) for name in ("keep", "accept", "alias")}
        self._sampler = sampler._replace(block=block, **tables)  # type: ignore[arg-type]
        self.words_per_step = 1 << (23 if device.type == "cuda" else 18)
        # A small corpus must still get many updates, one after another.
        self._at_once = min(
            blocks_in_flight(device), max(1, task.spans.total * task.spans.size // (4000 * block))
        )
        joint_step = task.learning_rate * task.uses * self._at_once * block
        self._damping = moved(
            (LARGEST_JOINT_STEP / np.maximum(joint_step, LARGEST_JOINT_STEP)).astype(np.float32)
        )
        self._per_call = self._at_once * _BATCHES_PER_CALL
        if fused and self._at_once == blocks_in_flight(device):
            self._at_once = self._per_call  # the GPU itself limits how many programs run together

    def set_input_updates(self, update: np.ndarray) -> None:
        self._network.inputs.update.copy_(torch.from_numpy(update))

    def fetch_table(self) -> None:
        torch.from_numpy(self._task.network.table).copy_(self.table)

    def send_table(self) -> None:
        self.table.copy_(torch.from_numpy(self._task.network.table))

    def _ids(self, positions: range) -> torch.Tensor:
        ids = torch.from_numpy(self._task.spans.joined(positions))
        return ids.pin_memory() if self.table.is_cuda else ids

    def train(self, positions: range) -> tuple[float, float]:
        task, device = self._task, self.table.device
        generator = torch.Generator(device).manual_seed(task.spans.seed(positions.start))
        ids = self._next[positions] if positions in self._next else self._ids(positions)
        draws = torch_kernel.draw_on_device(ids.to(device), self._sampler, generator)
        # Shuffled, because neighbouring blocks share their topic's rows and would collide on them.
        order = torch.randperm(len(draws.negatives), generator=generator, device=device)
        totals = torch.zeros(2, device=device)
        for start in range(0, len(order), self._per_call):
            rate = task.rate(positions[len(positions) * start // len(order)])
            work = draws, order[start : start + self._per_call], self._sampler, task.cbow
            totals += self._kernel(self._network, *work, rate, self._damping, self._at_once)
        # The device is still at work, so the host gathers the next step's ids meanwhile.
        stride = len(positions) * positions.step
        start, stop = positions.start + stride, min(positions.stop + stride, task.spans.total)
        self._next = {(coming := range(start, stop, positions.step)): self._ids(coming)}
        loss, predictions = totals.tolist()
        return loss, predictions
