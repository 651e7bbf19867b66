"""The base of the objectives that train a torch module by gradient descent, with Accelerate."""

import math
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glyph_hf.support.devices import check_gpu_memory
from glyph_hf.training.options import RunOptions

from .loop import Step
from .ranks import Ranks

_FEWEST_STEPS = 1000


class _Loss(nn.Module):
    """Data parallelism and mixed precision hook into `forward`, so the loss is computed there."""

    def __init__(self, module: nn.Module, loss: Callable[..., Tensor]) -> None:
        super().__init__()
        self.module, self.loss = module, loss

    def forward(self, batch: int, random: np.random.Generator) -> Tensor:
        return self.loss(batch, random)


class DenseObjective:
    """A subclass gives `loss`, and calls `start`. The ranks take the batches in turn."""

    unit: str
    items: int
    worst_loss = math.inf
    largest_gradient: float | None = None

    def __init__(self, options: RunOptions, ranks: Ranks) -> None:
        self.ranks, self._seed = ranks, options.seed
        self.device = ranks.device  # which also sets torch's threads
        torch.manual_seed(options.seed)

    def start(self, module: nn.Module, optimizer: torch.optim.Optimizer, batches: int) -> None:
        self.length, self._module, self._optimizer = batches, module, optimizer
        self._rates = [group["lr"] for group in optimizer.param_groups]
        # The weights, their gradients and the optimizer's two moments.
        check_gpu_memory(self.device, 16 * sum(p.numel() for p in module.parameters()))
        with warnings.catch_warnings():  # Accelerate cannot yet pass torch's new name for it
            warnings.filterwarnings("ignore", "`broadcast_buffers` is deprecated")
            self._prepared, self._stepper = self.ranks.accelerator.prepare(
                _Loss(module.train(), self.loss), optimizer
            )

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        raise NotImplementedError

    def rate_share(self, progress: float) -> float:
        """A short warm-up, then a straight line to zero."""
        return min((progress + 1 / self.length) / 0.03, 1) * (1 - progress)

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def step(self, position: int) -> Step:
        ranks, losses = self.ranks, []
        each = max(1, self.length // (_FEWEST_STEPS * ranks.count))
        stop = min(position + ranks.count * each, self.length)
        for first in range(position, stop, ranks.count):
            batch = (first + ranks.index) % self.length  # every rank must take every step
            random = np.random.default_rng([self._seed, batch])
            torch.manual_seed(int(random.integers(2**63)))
            for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
                group["lr"] = rate * self.rate_share(first / self.length)
            loss = self._prepared(batch, random)
            ranks.accelerator.backward(loss)
            if self.largest_gradient:
                ranks.accelerator.clip_grad_norm_(self._module.parameters(), self.largest_gradient)
            self._stepper.step()
            self._stepper.zero_grad()
            losses.append(loss.item())
        return Step(stop, sum(losses), len(losses))

    def synchronize(self) -> None:
        """Data parallelism has done it at every batch."""

    def state(self) -> dict[str, np.ndarray]:
        tensors = {f"model/{name}": tensor for name, tensor in self._module.state_dict().items()}
        for index, slots in self._optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{n}": t for n, t in slots.items() if t is not None}
        return {name: np.atleast_1d(tensor.cpu().numpy()) for name, tensor in tensors.items()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        own = self._module.state_dict()
        self._module.load_state_dict(
            {n: torch.tensor(state[f"model/{n}"].reshape(t.shape)) for n, t in own.items()}
        )
        parameters = [p for group in self._optimizer.param_groups for p in group["params"]]
        slots: dict[int, dict[str, Tensor]] = {}
        for key, array in state.items():
            if key.startswith("optimizer/"):
                _, index, name = key.split("/")
                parameter = parameters[int(index)]
                # Fused optimizers need the parameter's memory layout, and do not check it.
                slot = torch.zeros(()) if name == "step" else torch.empty_like(parameter)
                slots.setdefault(int(index), {})[name] = slot.copy_(
                    torch.tensor(array.reshape(slot.shape))
                )
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": slots})


def shuffled_batch(seed: int, count: int, size: int, batch: int) -> np.ndarray:
    """The examples of a batch, when each epoch goes through `count` of them in a new order."""
    epoch, index = divmod(batch, -(-count // size))
    order = np.random.default_rng([seed, epoch, count]).permutation(count)
    return order[index * size : (index + 1) * size]
