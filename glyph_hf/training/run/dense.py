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

_FEWEST_STEPS = 1000  # a longer run takes several batches in each step of the run loop
_WARM_UP_SHARE = 0.03  # of the run
_BYTES_PER_PARAMETER = 16  # the weight, its gradient and the optimizer's two moments, in float32


class _Loss(nn.Module):
    """Data parallelism and mixed precision hook into `forward`, so the loss is computed there."""

    def __init__(self, module: nn.Module, loss: Callable[..., Tensor]) -> None:
        super().__init__()
        self.module = module
        self.loss = loss

    def forward(self, batch: int, random: np.random.Generator) -> Tensor:
        return self.loss(batch, random)


class DenseObjective:
    """A subclass gives `loss`, and calls `start`. The ranks take the batches in turn."""

    unit: str
    items: int
    worst_loss = math.inf
    largest_gradient: float | None = None  # a longer one is clipped

    def __init__(self, options: RunOptions, ranks: Ranks) -> None:
        self.ranks = ranks
        self.seed = options.seed
        self.device = ranks.device  # which also sets torch's threads
        torch.manual_seed(options.seed)

    def start(self, module: nn.Module, optimizer: torch.optim.Optimizer, batches: int) -> None:
        """Get ready to train `module` for so many batches."""
        self.length = batches
        self._module = module
        self._optimizer = optimizer
        self._rates = [group["lr"] for group in optimizer.param_groups]
        parameter_count = sum(parameter.numel() for parameter in module.parameters())
        check_gpu_memory(self.device, _BYTES_PER_PARAMETER * parameter_count)
        with warnings.catch_warnings():  # Accelerate cannot yet pass torch's new name for it
            warnings.filterwarnings("ignore", "`broadcast_buffers` is deprecated")
            self._prepared_loss, self._prepared_optimizer = self.ranks.accelerator.prepare(
                _Loss(module.train(), self.loss), optimizer
            )

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        raise NotImplementedError

    def rate_share(self, progress: float) -> float:
        """A short warm-up, then a straight line to zero."""
        warmed_up = min((progress + 1 / self.length) / _WARM_UP_SHARE, 1)
        return warmed_up * (1 - progress)

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def step(self, position: int) -> Step:
        ranks = self.ranks
        batches_per_rank = max(1, self.length // (_FEWEST_STEPS * ranks.count))
        stop = min(position + ranks.count * batches_per_rank, self.length)
        losses = []
        for first in range(position, stop, ranks.count):
            self._set_rates(progress=first / self.length)
            # Every rank must take part in every update, so the last ones wrap round.
            losses.append(self._train_on((first + ranks.index) % self.length))
        return Step(stop, sum(losses), len(losses))

    def _set_rates(self, progress: float) -> None:
        share = self.rate_share(progress)
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * share

    def _train_on(self, batch: int) -> float:
        """Make one update, and return its loss."""
        accelerator = self.ranks.accelerator
        random = np.random.default_rng([self.seed, batch])
        torch.manual_seed(int(random.integers(2**63)))
        loss = self._prepared_loss(batch, random)
        accelerator.backward(loss)
        if self.largest_gradient:
            accelerator.clip_grad_norm_(self._module.parameters(), self.largest_gradient)
        self._prepared_optimizer.step()
        self._prepared_optimizer.zero_grad()
        return loss.item()

    def synchronize(self) -> None:
        """Data parallelism has done it at every batch."""

    def state(self) -> dict[str, np.ndarray]:
        tensors = {f"model/{name}": tensor for name, tensor in self._module.state_dict().items()}
        for index, slots in self._optimizer.state_dict()["state"].items():
            for name, tensor in slots.items():
                if tensor is not None:
                    tensors[f"optimizer/{index}/{name}"] = tensor
        return {name: np.atleast_1d(tensor.cpu().numpy()) for name, tensor in tensors.items()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        weights = {
            name: torch.tensor(state[f"model/{name}"].reshape(tensor.shape))
            for name, tensor in self._module.state_dict().items()
        }
        self._module.load_state_dict(weights)
        slots = self._optimizer_slots(state)
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": slots})

    def _optimizer_slots(self, state: Mapping[str, np.ndarray]) -> dict[int, dict[str, Tensor]]:
        """What the optimizer had stored for each parameter, such as its moments."""
        parameters = [
            parameter for group in self._optimizer.param_groups for parameter in group["params"]
        ]
        slots: dict[int, dict[str, Tensor]] = {}
        for key, array in state.items():
            if not key.startswith("optimizer/"):
                continue
            _, index, name = key.split("/")
            # Fused optimizers need the parameter's memory layout, and do not check it.
            slot = torch.zeros(()) if name == "step" else torch.empty_like(parameters[int(index)])
            slot.copy_(torch.tensor(array.reshape(slot.shape)))
            slots.setdefault(int(index), {})[name] = slot
        return slots


def shuffled_batch(seed: int, count: int, size: int, batch: int) -> np.ndarray:
    """The examples of a batch, when each epoch goes through `count` of them in a new order."""
    batches_per_epoch = math.ceil(count / size)
    epoch, index = divmod(batch, batches_per_epoch)
    order = np.random.default_rng([seed, epoch, count]).permutation(count)
    return order[index * size : (index + 1) * size]
