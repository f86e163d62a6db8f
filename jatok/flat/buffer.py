"""A growable int32 array that kernels can fill without the GIL."""

import cython
import numpy as np
from numpy.typing import NDArray

_MAX_ITEMS = 2**31 - 1  # positions in one buffer are stored as int32 in others


class Buffer:
    """Holds `data[:size]`. Writers call `reserve`, then store into `data` and advance `size`."""

    def __init__(self) -> None:
        self.size = 0
        self._adopt(np.empty(256, np.int32))

    def _adopt(self, array: NDArray[np.int32]) -> None:
        self.array = array
        self.data = array.data
        self.capacity = len(array)

    def _grow(self, needed: int) -> None:
        if needed > _MAX_ITEMS:
            raise MemoryError("This text is too large to tokenize in one piece. Split it into documents.")
        array = np.empty(min(max(needed, self.capacity + self.capacity // 2), _MAX_ITEMS), np.int32)
        array[: self.size] = self.array[: self.size]
        self._adopt(array)

    def reserve(self, extra: int) -> int:
        if self.size + extra > self.capacity:
            with cython.gil:
                self._grow(self.size + extra)
        return 0

    def push(self, value: int) -> int:
        self.reserve(1)
        self.data[self.size] = value
        self.size += 1
        return 0

    def push_three(self, first: int, second: int, third: int) -> int:
        self.reserve(3)
        at = self.size
        self.data[at] = first
        self.data[at + 1] = second
        self.data[at + 2] = third
        self.size = at + 3
        return 0

    def copy(self) -> NDArray[np.int32]:
        return self.array[: self.size].copy()
