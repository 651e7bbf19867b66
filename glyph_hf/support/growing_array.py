"""An array that rows can be added to, in time that does not depend on how many it has."""

import numpy as np


class GrowingArray:
    def __init__(self, rows: np.ndarray) -> None:
        self._buffer = rows
        self._length = len(rows)

    @property
    def rows(self) -> np.ndarray:
        return self._buffer[: self._length]

    def room_for(self, count: int) -> np.ndarray:
        """The next rows, to fill before `take_in`. Spare room takes no memory until it is used."""
        end = self._length + count
        if end > len(self._buffer):
            earlier = self.rows
            self._buffer = np.empty((2 * end, *earlier.shape[1:]), earlier.dtype)
            self._buffer[: self._length] = earlier
        return self._buffer[self._length : end]

    def take_in(self, count: int) -> np.ndarray:
        """Count so many more rows as part of the array, and return all of it."""
        self._length += count
        return self.rows

    def extend(self, rows: np.ndarray) -> np.ndarray:
        self.room_for(len(rows))[:] = rows
        return self.take_in(len(rows))
