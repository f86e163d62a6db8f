"""Reads the surfaces out of a Sudachi dictionary's trie, a double array over UTF-8 that 0.6 and 0.7 store alike."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jatok.word.lattice.derive import Ints, NotModelled
from jatok.word.lattice.tables import MAX_WORD_CHARS
from jatok.word.sudachi.checked import CheckedFile


class SurfaceTrie(CheckedFile):
    def __init__(self, path: Path, units: NDArray[np.uint32]) -> None:
        super().__init__(path)
        self._units = units

    def keys(self) -> tuple[str, NDArray[np.uint32]]:
        """All the keys with a NUL after each, and each key's value. It climbs from the keys' ends to the root."""
        labels, parents, key_ends, values = self._nodes()
        sizes = np.zeros(len(key_ends), np.int32)
        keys, nodes = np.arange(len(key_ends), dtype=np.int32), key_ends
        for depth in range(1, MAX_WORD_CHARS):
            nodes = parents[nodes]
            self._require(nodes.min(initial=0) >= 0, "its trie is not a tree")
            sizes[keys[nodes == 0]] = depth
            keys, nodes = keys[nodes != 0], nodes[nodes != 0]
            if not len(keys):
                break
        self._require(sizes.min() > 0, "its trie has a loop")
        spelled = np.zeros(int(sizes.sum()) + len(sizes), np.uint8)
        places, nodes = np.cumsum(sizes + 1) - 2, key_ends
        while len(nodes):
            spelled[places] = labels[nodes]
            nodes = parents[nodes]
            places, nodes = places[nodes != 0] - 1, nodes[nodes != 0]
        try:
            return str(spelled.data, "utf-8"), values
        except UnicodeDecodeError as error:
            raise self._damaged("a word is not UTF-8") from error

    def can_skip_nul(self) -> bool:
        """Whether SudachiPy could take an unused unit of the trie for a node's child for the byte 0."""
        units = self._units
        is_node, offsets = ~_bit(units, _IS_VALUE), _offsets(units)
        movers = np.flatnonzero(is_node & (offsets != 0))
        return bool(self._pick(is_node & (units.astype(np.uint8) == 0), movers ^ offsets[movers]).any())

    def _nodes(self) -> tuple[NDArray[np.uint8], Ints, Ints, NDArray[np.uint32]]:
        """Each node's byte and parent, and the node and value of each key.

        A node's child for a byte is at `base ^ byte`, and its value at `base`.
        """
        units = self._units
        self._require(len(units) and len(units) % 256 == 0, "its trie is cut short")
        slots = np.arange(len(units), dtype=np.int32)
        labels = units.astype(np.uint8)
        is_node = ~_bit(units, _IS_VALUE) & (labels != 0)
        is_node[0] = True
        bases = slots ^ _offsets(units)
        # An unused unit looks like a node that is its own base, so the other nodes are written over those.
        owners = np.where(is_node & (bases == slots), slots, np.int32(-1))
        movers = slots[is_node & (bases != slots)]
        self._pick(owners, bases[movers])
        owners[bases[movers]] = movers
        if (owners[bases[movers]] != movers).any():
            raise NotModelled("its trie shares nodes between words")
        key_ends = slots[is_node & _bit(units, _HAS_VALUE)]
        self._require(len(key_ends) and key_ends[0] != 0, "it has no words, or an empty one")
        return labels, owners[slots ^ labels], key_ends, units[bases[key_ends]] % 2**_IS_VALUE


# The bits of a unit of the trie. The lowest eight are its byte, and those from _OFFSET on lead to its base.
_HAS_VALUE, _OFFSET_IS_SCALED, _OFFSET, _IS_VALUE = 8, 9, 10, 31


def _bit(units: NDArray[np.uint32], place: int) -> NDArray[np.bool_]:
    is_set: NDArray[np.bool_] = units & np.uint32(2**place) != 0
    return is_set


def _offsets(units: NDArray[np.uint32]) -> Ints:
    offsets = (units >> np.uint32(_OFFSET)).astype(np.int32)
    offsets[_bit(units, _OFFSET_IS_SCALED)] *= 256
    return offsets
