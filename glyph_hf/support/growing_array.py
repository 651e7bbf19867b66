"""An array that rows can be added to, in time that does not depend on how many it has."""

import numpy as np


class GrowingArray:
    def __init__(self, rows: np.ndarray) -> None:
        self._buffer = rows
        self._length = len(rows)

    @property
    def rows(self) -> np.ndarray:
        return self._buffer[: self._length]

    def extend(self, rows: np.ndarray) -> None:
        end = self._length + len(rows)
        if end > len(self._buffer):
            earlier = self.rows
            self._buffer = np.empty((2 * end, *earlier.shape[1:]), earlier.dtype)
            self._buffer[: self._length] = earlier
        self._buffer[self._length : end] = rows
        self._length = end
