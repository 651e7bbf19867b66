"""Threads that stand for ranks: each has its own table, and they exchange rows as ranks do."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier
from typing import Any

import torch

from glyph_hf.training.inputs import TrainingInputs
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.training.word2vec.objective import Word2VecObjective
from glyph_hf.vectors.stored import StoredModel


class Group:
    """Where the threads meet to add up their values."""

    def __init__(self, count: int) -> None:
        self.values: list[Any] = [None] * count
        self.total: Any = None
        self.barrier = Barrier(count, action=self._add_up)

    def _add_up(self) -> None:
        self.total = sum(self.values)


class ThreadRanks(Ranks):
    def __init__(self, group: Group, index: int) -> None:
        self._group = group
        self.device = torch.device("cpu")
        self.threads = 1
        self.index = index
        self.count = len(group.values)
        self.is_main = index == 0

    def summed(self, values: Any) -> Any:
        self._group.values[self.index] = values
        self._group.barrier.wait()
        return self._group.total


def trained_by_ranks(inputs: TrainingInputs, count: int) -> StoredModel:
    group = Group(count)

    def train(index: int) -> Word2VecObjective:
        try:
            objective = Word2VecObjective(replace(inputs, ranks=ThreadRanks(group, index)))
            position = 0
            while position < objective.length:
                position = objective.step(position).position
            objective.synchronize()
        except Exception:
            group.barrier.abort()  # or the others would wait for ever
            raise
        return objective

    with ThreadPoolExecutor(count) as pool:
        first, *_ = pool.map(train, range(count))
    return first.result()
