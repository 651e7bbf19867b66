"""A model's tensors by name. One that is stored in int8 stays so until all of it is asked for."""

from collections import UserDict
from typing import Any

import numpy as np

from glyph_hf.models.lazy import lazy
from glyph_hf.support.quantizing import Quantized


def unmapped(tensor: np.ndarray) -> np.ndarray:
    """A mapped tensor is known by being read-only."""
    return tensor if tensor.flags.writeable else tensor.copy()


class Int8Table:
    def __init__(self, quantized: Quantized) -> None:
        self.quantized = quantized
        self.shape = quantized.codes.shape

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Int8Table, (
            self.quantized,
        )  # so that `datasets` fingerprints do not change with use

    def __getitem__(self, rows: Any) -> np.ndarray:
        return self.quantized.codes[rows] * self.quantized.scales[rows]

    @lazy
    def floats(self) -> np.ndarray:
        table = self[:]
        table.flags.writeable = False  # as a mapped table is, or the codes could get out of date
        return table


class Tensors(UserDict[str, Any]):
    """It is given arrays or `Int8Table`s, and gives arrays. `data` has each as it was given."""

    def __getitem__(self, name: str) -> np.ndarray:
        tensor = self.data[name]
        return tensor.floats if isinstance(tensor, Int8Table) else tensor

    def detached(self) -> "Tensors":
        """A copy that needs no mapped file."""
        tensors = Tensors()
        for name in self:
            quantized = self.quantized(name)
            if quantized:
                tensors[name] = Int8Table(Quantized(*map(unmapped, quantized)))
            else:
                tensors[name] = unmapped(self[name])
        return tensors

    def shape(self, name: str) -> tuple[int, ...]:
        return self.data[name].shape

    def rows(self, name: str, rows: Any) -> np.ndarray:
        """`self[name][rows]`, without turning the other rows to floats."""
        return self.data[name][rows]

    def with_scales(self, name: str) -> Quantized:
        """For a kernel: a table's int8 codes, or else its floats with scales of one."""
        if quantized := self.quantized(name):
            return quantized._replace(codes=np.ascontiguousarray(quantized.codes))
        table = np.ascontiguousarray(self.data[name], np.float32)
        return Quantized(table, np.ones((len(table), 1), np.float32))

    def quantized(self, name: str) -> Quantized | None:
        tensor = self.data[name]
        return tensor.quantized if isinstance(tensor, Int8Table) else None
