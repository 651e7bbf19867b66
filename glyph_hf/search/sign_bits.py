"""Vectors' signs, a bit each. They estimate cosines from a 32nd of the memory.

This is SimHash's estimate: the share of two vectors' signs that differ is about their angle over π.
"""

import math

import numpy as np


class SignBits:
    def __init__(self, vectors: np.ndarray) -> None:
        self._columns = np.ascontiguousarray(_packed_signs(vectors).T)
        angles = np.linspace(0, np.pi, vectors.shape[1] + 1, dtype=np.float32)
        self._cosine_by_distance = np.cos(angles)

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        """An estimate for each of the vectors."""
        if not vector.any():
            return np.zeros(self._columns.shape[1], np.float32)
        differing_bits = self._columns ^ _packed_signs(vector[None]).T
        hamming_distances = np.bitwise_count(differing_bits).sum(axis=0, dtype=np.uint16)
        return self._cosine_by_distance.take(hamming_distances)


def _packed_signs(vectors: np.ndarray) -> np.ndarray:
    """Each vector's signs in 64-bit integers, the last of which is filled up with zeros."""
    sign_bytes = np.packbits(vectors > 0, axis=1)
    packed = np.zeros((len(vectors), math.ceil(vectors.shape[1] / 64)), np.uint64)
    packed.view(np.uint8)[:, : sign_bytes.shape[1]] = sign_bytes
    return packed
