"""Counts words without making a Python object for each occurrence."""

import cython
import numpy as np

from jatok.flat.buffer import Buffer
from jatok.flat.kinds import WORD
from jatok.flat.sheet import Sheet, text_of


class WordCounts:
    """A hash table with open addressing. Word i is `chars[bounds[i]:bounds[i + 1]]`."""

    def __init__(self) -> None:
        self.chars = Buffer()
        self.bounds = Buffer()
        self.bounds.push(0)
        self.counts = np.zeros(0, np.int64).data
        self._resize(1 << 16)

    def _resize(self, slot_count: int) -> None:
        counts = np.zeros(slot_count // 2, np.int64)
        counts[: len(self.counts)] = self.counts
        self.counts = counts.data
        self.slots = np.full(slot_count, -1, np.int32).data
        self.slot_mask = slot_count - 1
        for word in range(self.bounds.size - 1):
            self.slots[self._slot_of(self.chars, self.bounds.data[word], self.bounds.data[word + 1])] = word

    def _slot_of(self, chars: Buffer, begin: int, end: int) -> int:
        """The slot that holds this word, or the empty one that would."""
        mixed = 0
        for position in range(begin, end):
            mixed = ((mixed ^ chars.data[position]) * 0x5BD1E995 >> 13) & 0x7FFFFFFF
        slot = mixed & self.slot_mask
        while self.slots[slot] >= 0 and not self._is_word(self.slots[slot], chars, begin, end):
            slot = (slot + 1) & self.slot_mask
        return slot

    def _is_word(self, word: int, chars: Buffer, begin: int, end: int) -> bool:
        shift = self.bounds.data[word] - begin
        if self.bounds.data[word + 1] != end + shift:
            return False
        while begin < end and chars.data[begin] == self.chars.data[begin + shift]:
            begin += 1
        return begin == end

    def _add(self, chars: Buffer, begin: int, end: int, count: int) -> int:
        if 2 * self.bounds.size > self.slot_mask:
            with cython.gil:
                self._resize(2 * (self.slot_mask + 1))
        slot = self._slot_of(chars, begin, end)
        if self.slots[slot] < 0:
            self.slots[slot] = self.bounds.size - 1
            for position in range(begin, end):
                self.chars.push(chars.data[position])
            self.bounds.push(self.chars.size)
        self.counts[self.slots[slot]] += count
        return 0

    def add_words(self, sheet: Sheet) -> None:
        with cython.nogil:
            for at in range(0, sheet.spans.size, 3):
                if sheet.spans.data[at + 2] <= WORD and sheet.spans.data[at] < sheet.spans.data[at + 1]:
                    self._add(sheet.chars, sheet.spans.data[at], sheet.spans.data[at + 1], 1)

    def add_counts(self, other: "WordCounts") -> None:
        with cython.nogil:
            for word in range(other.bounds.size - 1):
                self._add(other.chars, other.bounds.data[word], other.bounds.data[word + 1], other.counts[word])

    def to_dict(self) -> dict[str, int]:
        text = text_of(self.chars, 0, self.chars.size)
        counts = {}
        for word in range(self.bounds.size - 1):
            counts[text[self.bounds.data[word] : self.bounds.data[word + 1]]] = self.counts[word]
        return counts

    def __reduce__(self) -> tuple[object, ...]:
        return from_dict, (self.to_dict(),)


def from_dict(counts: dict[str, int]) -> WordCounts:
    table = WordCounts()
    chars = Buffer()
    for word, count in counts.items():
        chars.size = 0
        for character in word:
            chars.push(ord(character))
        table._add(chars, 0, chars.size, count)
    return table
