"""Prefix search over code points, for dictionaries and vocabularies alike."""

from jatok.flat.buffer import Buffer
from jatok.flat.trie_tables import TrieTables


class Trie:
    """A double array. See `TrieTables` for the layout."""

    def __init__(self, tables: TrieTables) -> None:
        self.labels = tables.labels.data
        self.last_code = len(tables.labels) - 1
        self.units = tables.units.data

    def child(self, node: int, code: int) -> int:
        """The node that a code point leads to, or -1. The root is 0."""
        slot = self.units[3 * node] + self.labels[min(code, self.last_code)]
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

    def find_prefixes(self, chars: Buffer, begin: int, end: int, found: Buffer) -> int:
        """Writes (end, value) for each key that starts `chars[begin:end]`, shortest first.

        Returns how many. `found` must have room for `end - begin + 1` pairs.
        """
        count = 0
        node = 0
        for position in range(begin, end):
            node = self.child(node, chars.data[position])
            if node < 0:
                break
            value = self.units[3 * node + 2]
            found.data[2 * count] = position + 1
            found.data[2 * count + 1] = value
            count += value >= 0  # written either way, as a branch here is unpredictable
        return count
