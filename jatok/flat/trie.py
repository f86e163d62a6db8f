"""Prefix search over code points, for dictionaries and vocabularies alike."""

import numpy as np

from jatok.flat.buffer import Buffer
from jatok.flat.trie_tables import TrieTables

_BLOCK = 256


class Trie:
    """A double array. See `TrieTables` for the layout."""

    def __init__(self, tables: TrieTables) -> None:
        self.labels = tables.labels.data
        self.last_code = len(tables.labels) - 1
        self.units = tables.units.data

    def slot(self, node: int, code: int) -> int:
        """Where a node's child would be."""
        return self.units[3 * node] + self.labels[min(code, self.last_code)]

    def child(self, node: int, code: int) -> int:
        """The node that a code point leads to, or -1. The root is 0."""
        slot = self.slot(node, code)
        return slot if self.units[3 * slot + 1] == node else -1

    def find_longest(self, node: int, chars: Buffer, begin: int, end: int) -> int:
        """`end << 32 | value` for the longest key below `node` that starts `chars[begin:end]`, or -1."""
        longest = -1
        for position in range(begin, end):
            node = self.child(node, chars.data[position])
            if node < 0:
                break
            value = self.units[3 * node + 2]
            longest = (position + 1) << 32 | value if value >= 0 else longest
        return longest


class PrefixSearch:
    """Finds the keys that start at each of a block of positions.

    All the walks advance together, a character at a time. They do not wait on each other, so the
    processor fetches their nodes at once, and no branch depends on where one of them ends.
    """

    def __init__(self, trie: Trie, longest_key: int) -> None:
        self.trie = trie
        self.block_size = _BLOCK
        self.longest_key = longest_key
        self.counts = np.empty(_BLOCK, np.int32).data
        # (end, value) of the nth shortest key at each offset into the block, at 2 * (n * _BLOCK + offset).
        self.matches = np.empty(2 * _BLOCK * (longest_key + 1), np.int32).data
        self.walks = np.empty(3 * _BLOCK, np.int32).data  # (offset, node, value)

    def search(self, chars: Buffer, begin: int, end: int) -> None:
        """Fills `counts` and `matches` for up to a block of positions from `begin`. Keys stop at `end`."""
        walking = min(_BLOCK, end - begin)
        for offset in range(walking):
            self.counts[offset] = 0
            self.walks[3 * offset] = offset
            self.walks[3 * offset + 1] = 0
        length = 0
        while walking and length < self.longest_key:
            self._step(chars, begin + length, walking)
            length += 1
            walking = self._record(begin + length, end, walking)

    def _step(self, chars: Buffer, shift: int, walking: int) -> None:
        """Moves each walk to its next node, or to -1. Nothing here waits for what another walk fetches."""
        for at in range(0, 3 * walking, 3):
            node = self.walks[at + 1]
            slot = self.trie.slot(node, chars.data[shift + self.walks[at]])
            missed = -1 if self.trie.units[3 * slot + 1] != node else 0
            self.walks[at + 1] = slot | missed
            self.walks[at + 2] = self.trie.units[3 * slot + 2] | missed

    def _record(self, shift: int, end: int, walking: int) -> int:
        """Notes the keys just reached, and returns how many walks go on. Only the counts decide what stays."""
        kept = 0
        for at in range(0, 3 * walking, 3):
            offset = self.walks[at]
            node = self.walks[at + 1]
            value = self.walks[at + 2]
            count = self.counts[offset]
            self.matches[2 * (count * _BLOCK + offset)] = shift + offset
            self.matches[2 * (count * _BLOCK + offset) + 1] = value
            self.counts[offset] = count + (value >= 0)
            self.walks[3 * kept] = offset
            self.walks[3 * kept + 1] = node
            kept += (node >= 0) & (shift + offset < end)
        return kept
