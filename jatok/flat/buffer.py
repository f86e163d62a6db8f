"""Growable arrays that kernels can fill without the GIL: of numbers, and of spans such as texts or words."""

from typing import TypeVar

import cython
import numpy as np
from numpy.typing import NDArray

from jatok.flat.records import record_type, records

_Item = TypeVar("_Item", bound=np.generic)

_MAX_BYTES = 4 * (2**31 - 1)  # so that a position in one array fits in an int32 of another

# The kinds of span. An added token's kind is its id, so these are negative.
END_OF_SEQUENCE = -1
END_OF_GIVEN_WORD = -2  # closes one item of a text that the caller split into words

# These two are text that later stages may split or rewrite. They are the lowest, so `kind <= WORD` tests for both.
WORD = -3
UNKNOWN_WORD = -4  # not in the word tokenizer's dictionary

# The characters `begin:end`, and what they are: one of the kinds above, or an added token's id.
SPAN = record_type(begin=np.int32, end=np.int32, kind=np.int32)


def grown(array: NDArray[_Item], used: int, needed: int) -> NDArray[_Item]:
    """A larger array with the same first `used` items. It grows by at least half, so that copying stays rare."""
    most = _MAX_BYTES // array.itemsize
    if needed > most:
        raise MemoryError("This text is too large to tokenize in one piece. Split it into documents.")
    larger = np.empty(min(max(needed, len(array) + len(array) // 2), most), array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # as bytes, as NumPy copies records field by field
    return larger


class Buffer:
    """Holds `data[:size]`. Writers call `reserve`, then store into `data` and advance `size`."""

    def __init__(self) -> None:
        self.size = 0
        self._adopt(np.empty(256, np.int32))

    def _adopt(self, array: NDArray[np.int32]) -> None:
        self.array = array
        self.data = array.data
        self.capacity = len(array)

    def reserve(self, extra: int) -> int:
        if self.size + extra > self.capacity:
            with cython.gil:
                self._adopt(grown(self.array, self.size, self.size + extra))
        return 0

    def push(self, value: int) -> int:
        if self.size == self.capacity:  # checked here too, to save a call for each item
            self.reserve(1)
        self.data[self.size] = value
        self.size += 1
        return 0

    def copy(self) -> NDArray[np.int32]:
        return self.array[: self.size].copy()


class Spans:
    """Like `Buffer`, but each item of `data[:size]` is a span."""

    def __init__(self) -> None:
        self.size = 0
        self._adopt(np.empty(128, SPAN))

    def _adopt(self, array: NDArray[np.void]) -> None:
        self.array = array
        self.data = records(array)
        self.capacity = len(array)

    def reserve(self, extra: int) -> int:
        if self.size + extra > self.capacity:
            with cython.gil:
                self._adopt(grown(self.array, self.size, self.size + extra))
        return 0

    def push(self, begin: int, end: int, kind: int) -> int:
        if self.size == self.capacity:  # checked here too, to save a call for each item
            self.reserve(1)
        at = self.size
        self.data[at].begin = begin
        self.data[at].end = end
        self.data[at].kind = kind
        self.size = at + 1
        return 0

    def copy(self) -> NDArray[np.void]:
        return self.array[: self.size].copy()
