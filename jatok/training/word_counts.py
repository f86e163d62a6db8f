"""Counts words without making a Python object for each occurrence."""

import cython
import numpy as np
from numpy.typing import NDArray

from jatok.flat.buffer import WORD, Buffer, grown
from jatok.flat.records import record_type, records
from jatok.flat.text_buffers import TextBuffers, text_of

_COUNTED = record_type(count=np.int64, begin=np.int32, end=np.int32)  # the word is `chars[begin:end]`
_EMPTY = -1


class WordCounts:
    """A hash table. `words` lists the distinct words as they came, and a slot holds an index into it.

    A word goes into the slot that its hash names or, if that is taken, the next empty one.
    """

    def __init__(self) -> None:
        self.chars = Buffer()
        self.size = 0
        self.array = np.zeros(0, _COUNTED)
        self._resize(2**16)

    def _resize(self, slot_count: int) -> None:
        """At most half the slots are used, so that an empty one is never far."""
        self.capacity = slot_count // 2
        self.array = grown(self.array, self.size, self.capacity)
        self.words = records(self.array)
        self.slots = np.full(slot_count, _EMPTY, np.int32).data
        self.last_slot = slot_count - 1
        for index in range(self.size):
            word = self.words[index]
            self.slots[self._slot_of(self.chars, word.begin, word.end)] = index

    def _wrapped(self, slot: int) -> int:
        return slot & self.last_slot  # a quick remainder, as the number of slots is a power of two

    def _slot_of(self, chars: Buffer, begin: int, end: int) -> int:
        """The slot that holds this word, or the empty one that would."""
        slot = self._wrapped(_hash(chars, begin, end))
        while self.slots[slot] != _EMPTY and not self._is_word(self.slots[slot], chars, begin, end):
            slot = self._wrapped(slot + 1)
        return slot

    def _is_word(self, index: int, chars: Buffer, begin: int, end: int) -> bool:
        word = self.words[index]
        if word.end - word.begin != end - begin:
            return False
        distance = word.begin - begin
        while begin < end and chars.data[begin] == self.chars.data[begin + distance]:
            begin += 1
        return begin == end

    def _add(self, chars: Buffer, begin: int, end: int, count: int) -> int:
        if self.size == self.capacity:
            with cython.gil:
                self._resize(2 * len(self.slots))
        slot = self._slot_of(chars, begin, end)
        if self.slots[slot] == _EMPTY:
            self.words[self.size].count = 0
            self.words[self.size].begin = self.chars.size
            for position in range(begin, end):
                self.chars.push(chars.data[position])
            self.words[self.size].end = self.chars.size
            self.slots[slot] = self.size
            self.size += 1
        self.words[self.slots[slot]].count += count
        return 0

    def add_words(self, buffers: TextBuffers) -> None:
        """Counts the words in `buffers`, but not the added tokens."""
        with cython.nogil:
            for at in range(buffers.spans.size):
                span = buffers.spans.data[at]
                if span.kind <= WORD and span.begin < span.end:
                    self._add(buffers.chars, span.begin, span.end, 1)

    def add_counts(self, other: "WordCounts") -> None:
        with cython.nogil:
            for index in range(other.size):
                word = other.words[index]
                self._add(other.chars, word.begin, word.end, word.count)

    def to_dict(self) -> dict[str, int]:
        text = text_of(self.chars, 0, self.chars.size)
        counts = {}
        for index in range(self.size):
            word = self.words[index]
            counts[text[word.begin : word.end]] = word.count
        return counts

    def __reduce__(self) -> tuple[object, ...]:
        return from_arrays, (self.chars.copy(), self.array[: self.size])


def _hash(chars: Buffer, begin: int, end: int) -> int:
    """Stirs in each character with MurmurHash's multiplier. Keeping 31 bits stops the product from overflowing."""
    mixed = 0
    for position in range(begin, end):
        mixed = ((mixed ^ chars.data[position]) * 0x5BD1E995 >> 13) & 0x7FFFFFFF
    return mixed


def from_arrays(chars: NDArray[np.int32], words: NDArray[np.void]) -> WordCounts:
    table = WordCounts()
    table.chars.reserve(len(chars))
    table.chars.array[: len(chars)] = chars
    table.chars.size, table.array, table.size = len(chars), words, len(words)
    table._resize(2 << max(len(words), 1).bit_length())
    return table
