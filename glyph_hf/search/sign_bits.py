"""Vectors' signs, a bit each. They estimate cosines from a 32nd of the memory."""

import numpy as np


class SignBits:
    def __init__(self, vectors: np.ndarray) -> None:
        self._columns = np.ascontiguousarray(_packed(vectors).T)
        self._by_distance = np.cos(np.linspace(0, np.pi, vectors.shape[1] + 1, dtype=np.float32))

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        distances = np.bitwise_count(self._columns ^ _packed(vector[None]).T).sum(0, np.uint16)
        return self._by_distance.take(distances) * vector.any()


def _packed(vectors: np.ndarray) -> np.ndarray:
    packed = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-vectors.shape[1] // 8)] = np.packbits(vectors > 0, axis=1)
    return packed.view(np.uint64)
