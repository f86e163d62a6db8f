"""The layouts of the dictionaries of SudachiPy 0.7 and 0.6."""

import mmap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jatok.word.lattice.derive import IDS_AND_COST, NotModelled, Numbers, ranges
from jatok.word.sudachi.lexicons import TAGS, DamagedDictionary, Lexicon, Lists

NEW_FORMAT = b"SudachiBinaryDic"  # how a dictionary for SudachiPy 0.7 starts
# How one for SudachiPy 0.6 starts: two versions of the system dictionary, then three of the user dictionary.
OLD_FORMATS = tuple(
    version.to_bytes(8, "little")
    for version in (0x7366D3F18BD111E7, 0xCE9F011A92394434, 0x9FDEB5A90168D868, 0xCA9811756FF64FB0, 0xA50F31188BD211E7)
)

_VERSION_1 = NEW_FORMAT + (1).to_bytes(8, "little")
_FIXED_HEADER_BYTES = 40
_ID_STEP = 8
# The start of an entry. The ids of its parts follow: those for mode C, then B, then A.
_ENTRY = np.dtype(
    [
        *(("left", "<u2"), ("right", "<u2"), ("cost", "<i2"), ("part_of_speech", "<u2")),
        *(("headword", "<u4"), ("reading", "<u4"), ("normalized", "<u4"), ("dictionary", "<u4")),
        *(("surface_bytes", "<u2"), ("C", "i1"), ("B", "i1"), ("A", "i1"), ("other_lengths", "V3")),
    ]
)
_LONGEST_PLAIN_STRING = 19  # a longer one borrows bits of its pointer for its length

_OLD_HEADER_BYTES = 272
# The fields of an entry's description: what stands before the items of each, and how many bytes an item has.
_DESCRIPTION = {
    "headword": ("length", 2),
    "surface_bytes": ("length", 0),
    "part_of_speech": (None, 2),
    "normalized": ("length", 2),
    "dictionary": (None, 4),
    "reading": ("length", 2),
    "A": ("count", 4),
    "B": ("count", 4),
}


def open_lexicon(path: Path) -> Lexicon:
    with path.open("rb") as file:
        start = file.read(len(_VERSION_1))
        # The last of the old formats, from before 2020, has another layout.
        if not start.startswith((_VERSION_1, *OLD_FORMATS[:-1])):
            raise NotModelled(f"jatok does not know the format of {path}")
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return NewLexicon(path, data) if start == _VERSION_1 else OldLexicon(path, data)


def _in_sixes(strings: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*[iter(strings)] * TAGS, strict=False))


class NewLexicon(Lexicon):
    """A header and named blocks. An entry's id is its place in the block of entries, in steps of 8 bytes."""

    is_old = False

    def __init__(self, path: Path, data: mmap.mmap) -> None:
        super().__init__(path, data)
        try:
            self.blocks = self._read_blocks()
        except (ValueError, OverflowError) as error:
            raise DamagedDictionary(self.path, "its header is truncated") from error
        self.tags = self._read_tags()
        self._matrix = self._block(b"ConnMatrix", "<i2")
        self._trie = self._block(b"TrieIndex", "<u4")
        self._strings = self._block(b"Strings", "<u2")
        self._entry_words = self._block(b"Entries", "<u4")
        count = (self._entry_words.nbytes - _ENTRY.itemsize) // _ID_STEP + 1
        self.require(count > 0, "it has no entries")
        self._by_id: NDArray[np.void] = np.ndarray(count, _ENTRY, self._entry_words, strides=_ID_STEP)

    def _read_number(self) -> int:
        """Seven bits in each byte, the lowest first. The top bit says that more follow."""
        number = 0
        for place in range(10):
            more, digit = divmod(self._data.read_byte(), 128)
            number += digit * 128**place
            if not more:
                break
        return number

    def _read_blocks(self) -> dict[bytes, tuple[int, int]]:
        """The start and size of each block. Three strings and two counts come before their list."""
        read, number = self._data.read, self._read_number
        self._data.seek(_FIXED_HEADER_BYTES)
        for _ in range(3):
            read(number())
        number(), number()
        return {read(number()): (number(), number()) for _ in range(number())}

    def _block(self, name: bytes, dtype: str) -> Numbers:
        start, size = self.blocks.get(name, (0, 0))
        self.require(start + size <= len(self._data), f"its block {name.decode()} is truncated")
        return np.frombuffer(self._data, dtype, size // np.dtype(dtype).itemsize, start)

    def _read_tags(self) -> list[tuple[str, ...]]:
        """The block is a count, and then the strings. Each is a 16-bit length and UTF-16."""
        units = self._block(b"POS", "<u2")
        strings: list[str] = []
        at = 1
        while at < len(units):
            strings.append(units[at + 1 : at + 1 + int(units[at])].tobytes().decode("utf-16-le", "replace"))
            at += 1 + int(units[at])
        return _in_sixes(strings)

    def numbers(self, name: str, ids: Numbers) -> Numbers:
        return self.pick(self._by_id[name], ids)

    def lists(self, name: str, ids: Numbers) -> Lists:
        if name in ("headword", "reading"):
            starts, lengths = _string_places(self.numbers(name, ids))
            return self.pick(self._strings, ranges(starts, lengths)), lengths
        first = after = ids * (_ID_STEP // 4) + _ENTRY.itemsize // 4
        counts = np.zeros(len(ids), np.int32)
        for listed in "CBA"[: "CBA".index(name) + 1]:
            own = self.numbers(listed, ids).astype(np.int32)  # negative where it has the parts of the mode before
            first, counts = np.where(own < 0, first, after), np.where(own < 0, counts, own)
            after = after + np.maximum(own, 0)
        return self.pick(self._entry_words, ranges(first, counts)), counts

    def _listed_ids(self, offsets: Numbers) -> Lists:
        """At each offset is a count, and then that many differences from one id to the next."""
        numbers, starts = self._all_numbers(self._block(b"WordPointers", "u1"))
        places = np.searchsorted(starts, offsets)
        self.require((self.pick(starts, places) == offsets).all(), "it points into the middle of a number")
        counts = numbers[places]
        self.require(counts.min() > 0 and counts.sum() <= len(numbers), "a word has no entries, or too many")
        steps = self.pick(numbers, ranges(places + 1, counts))
        totals = np.cumsum(steps)
        return totals - np.repeat((totals - steps)[np.cumsum(counts) - counts], counts), counts

    def _all_numbers(self, data: NDArray[np.uint8]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """`_read_number` for a whole block: the numbers, and where each starts."""
        ends = np.flatnonzero(data < 128) + 1
        sizes = np.diff(ends, prepend=0)
        self.require(0 < sizes.max(initial=0) <= 5, "a number is too long")
        starts = ends - sizes
        numbers = np.zeros(len(starts), np.int64)
        for place in range(sizes.max()):
            numbers[sizes > place] += (data[starts[sizes > place] + place] % 128).astype(np.int64) * 128**place
        return numbers, starts


def _string_places(pointers: NDArray[np.uint32]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The start and length of each string, in UTF-16 units. A pointer has 5 bits of length above 27 of start."""
    marker, rest = np.divmod(pointers.astype(np.int64), 2**27)
    extra_bits = np.maximum(marker - _LONGEST_PLAIN_STRING, 0)
    alignment = 2 ** np.maximum(extra_bits - 1, 0)
    more_length, start = np.divmod(rest, 2**27 // alignment)
    return start * alignment, marker - extra_bits + more_length + np.where(extra_bits > 0, alignment, 0)


class OldLexicon(Lexicon):
    """A header, and then each part after its size. An entry's id is its number. Nothing is aligned."""

    is_old = True

    def __init__(self, path: Path, data: mmap.mmap) -> None:
        super().__init__(path, data)
        self._position = _OLD_HEADER_BYTES
        self.tags = _in_sixes([self._read_string() for _ in range(TAGS * self._read_number("<u2"))])
        matrix_at = self._position
        cells = len(self._read("<i2", self._read_number("<u2") * self._read_number("<u2")))
        self._matrix = np.frombuffer(data, "<i2", 2 + cells, matrix_at)
        self._trie = self._read("<u4", self._read_number("<u4"))
        self._lists_at = self._position + 4
        self._read("u1", self._read_number("<u4"))
        self._entries = self._read(IDS_AND_COST, self._read_number("<u4"))
        self._descriptions = self._read("<u4", len(self._entries))

    def _read(self, dtype: str | np.dtype[np.void], count: int) -> Numbers:
        start, self._position = self._position, self._position + count * np.dtype(dtype).itemsize
        self.require(self._position <= len(self._data), "it is truncated")
        return np.frombuffer(self._data, dtype, count, start)

    def _read_number(self, dtype: str) -> int:
        return int(self._read(dtype, 1)[0])

    def _read_string(self) -> str:
        starts, lengths = self._after_lengths(np.array([self._position]))
        self._position = int(starts[0])
        return self._read("<u2", int(lengths[0])).tobytes().decode("utf-16-le", "replace")

    def _at(self, places: Numbers, size: int) -> Numbers:
        """The number of this many bytes at each of these places in the file."""
        return self.pick(np.ndarray(len(self._data) - size + 1, f"<u{size}", self._data, strides=1), places)

    def _items(self, starts: Numbers, counts: Numbers, size: int) -> Lists:
        return self._at(np.repeat(starts, counts) + size * ranges(np.zeros_like(starts), counts), size), counts

    def _after_lengths(self, places: Numbers) -> tuple[Numbers, Numbers]:
        """Where the lengths at these places end, and what they are. One of 128 or more has two bytes."""
        second, first = np.divmod(self._at(places, 2).astype(np.int64), 256)
        return places + 1 + (first >= 128), np.where(first >= 128, (first - 128) * 256 + second, first)

    def _find(self, name: str, ids: Numbers) -> tuple[Numbers, Numbers]:
        """Where the items of a field of these entries' descriptions start, and how many there are."""
        places = self.pick(self._descriptions, ids).astype(np.int64)
        for field, (prefix, size) in _DESCRIPTION.items():
            counts = np.ones(len(ids), np.int64)
            if prefix == "length":
                places, counts = self._after_lengths(places)
            elif prefix == "count":
                places, counts = places + 1, self._at(places, 1).astype(np.int64)
            if field == name:
                break
            places += size * counts
        return places, counts

    def numbers(self, name: str, ids: Numbers) -> Numbers:
        if name not in _DESCRIPTION:
            return self.pick(self._entries[name], ids)
        places, lengths = self._find(name, ids)
        return lengths if name == "surface_bytes" else self._at(places, _DESCRIPTION[name][1])

    def lists(self, name: str, ids: Numbers) -> Lists:
        places, counts = self._find(name, ids)
        if name == "dictionary":  # the id of a word of this file, whose headword it is
            others = self._at(places, 4).astype(np.int32)
            is_given = (others >= 0) & (others != ids)
            places, counts = self._find("headword", np.where(is_given, others, ids))
            return self._items(places, counts * is_given, 2)
        if name == "normalized":
            places, counts = np.where(counts > 0, (places, counts), self._find("headword", ids))
        return self._items(places, counts, _DESCRIPTION[name][1])

    def _listed_ids(self, offsets: Numbers) -> Lists:
        """At each offset is a count of one byte, and then the ids."""
        counts = self._at(self._lists_at + offsets, 1).astype(np.int64)
        self.require(counts.sum() <= len(self._entries), "a word has too many entries")
        return self._items(self._lists_at + offsets + 1, counts, 4)
