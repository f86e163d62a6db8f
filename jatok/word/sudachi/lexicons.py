"""Reads the words of Sudachi's dictionaries in either format, and checks each index in them before following it."""

import mmap
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from jatok.flat.text_buffers import code_points
from jatok.flat.trie import Ints
from jatok.system.memory import forget_pages
from jatok.word.lattice.derive import IDS_AND_COST, Keys, NotModelled, Numbers, spell_keys
from jatok.word.lattice.tables import MAX_WORD_CHARS

Lists = tuple[Numbers, Numbers]  # the items of a list for each word, end to end, and the length of each

TAGS = 6  # in a part of speech
WORDS_PER_LEXICON = 2**28
# The bits of a unit of the trie. The lowest eight are its byte, and those from _OFFSET on lead to its base.
_HAS_VALUE, _OFFSET_IS_SCALED, _OFFSET, _IS_VALUE = 8, 9, 10, 31
_UNITS_AT_ONCE = 1 << 20


class DamagedDictionary(ValueError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"The Sudachi dictionary {self.path} is damaged: {self.reason}. Install it again."


class Lexicon:
    """One dictionary file. A subclass for each format sets the attributes, and writes the first three methods."""

    is_old: ClassVar[bool]  # whether it is for SudachiPy 0.6
    tags: list[tuple[str, ...]]  # its parts of speech. Those of a user dictionary continue the system dictionary's.
    _matrix: Numbers  # two sizes, and then the costs
    _trie: NDArray[np.uint32]  # of its surfaces: a double array over UTF-8, whose values lead to their entries

    def __init__(self, path: Path, data: mmap.mmap) -> None:
        self.path = path
        self._data = data

    def numbers(self, name: str, ids: Numbers) -> Numbers:
        """One field of the entries with these ids: left, right, cost, part_of_speech or surface_bytes."""
        raise NotImplementedError

    def lists(self, name: str, ids: Numbers) -> Lists:
        """The UTF-16 of the headword, normalized, dictionary or reading form, or the parts in mode A or B."""
        raise NotImplementedError

    def _listed_ids(self, offsets: Numbers) -> Lists:
        """The ids of the entries that these values of the trie lead to."""
        raise NotImplementedError

    def require(self, condition: object, reason: str) -> None:
        if not condition:
            raise DamagedDictionary(self.path, reason)

    def pick(self, items: Numbers, places: Numbers) -> Numbers:
        self.require(not len(places) or 0 <= places.min() <= places.max() < len(items), "it points outside itself")
        picked: Numbers = items[places]
        return picked

    def forget_pages(self) -> None:
        forget_pages(self._data)

    def costs(self) -> NDArray[np.int16]:
        """A system dictionary's costs, by [left id, right id of the word before]."""
        self.require(len(self._matrix) > 2 and self._matrix[:2].min() > 0, "it has no matrix")
        rights, lefts = self._matrix[:2].tolist()
        self.require(len(self._matrix) >= 2 + lefts * rights, "its matrix is truncated")
        return self._matrix[2 : 2 + lefts * rights].reshape(lefts, rights)

    def ids_and_costs(self, ids: Numbers) -> NDArray[np.void]:
        entries = np.empty(len(ids), IDS_AND_COST)
        for name in ("left", "right", "cost"):
            entries[name] = self.numbers(name, ids)
        self.forget_pages()
        return entries

    def keys(self) -> tuple[Keys, Numbers]:
        """The surfaces, and the ids of their entries."""
        spelled, offsets = self._spell_keys()
        try:
            codes = code_points(spelled.decode())
        except UnicodeDecodeError as error:
            raise DamagedDictionary(self.path, "a word is not UTF-8") from error
        ids, counts = self._listed_ids(offsets.astype(np.int64))
        self.require(counts.min() > 0 and ids.max() < WORDS_PER_LEXICON, "a word has no entries, or wrong ones")
        counts = counts.astype(np.int32)
        return Keys.from_terminated(codes, np.cumsum(counts, dtype=np.int32) - counts, counts), ids.astype(np.uint32)

    def _spell_keys(self) -> tuple[bytes, Numbers]:
        """All the trie's keys with a NUL after each, and each key's value.

        A node's child for a byte is at `base ^ byte`, and its value at `base`.
        """
        self.require(len(self._trie) and len(self._trie) % 256 == 0, "its trie is truncated")
        owners = np.full(len(self._trie), -1, np.int32)  # the node that has each base
        key_ends, values = [], []
        for nodes, bases in self._nodes():
            # An unused unit looks like a node that is its own base, so it gives way to the other nodes.
            is_free, moves = self.pick(owners, bases) < 0, bases != nodes
            owners[bases[is_free]] = nodes[is_free]
            owners[bases[moves]] = nodes[moves]
            ends_key = _bit(self._trie[nodes], _HAS_VALUE)
            key_ends.append(nodes[ends_key])
            values.append(self._trie[bases[ends_key]] % 2**_IS_VALUE)
        parents = np.full(len(owners), -1, np.int32)
        labels = self._trie.astype(np.uint8)
        for nodes, bases in self._nodes():
            if ((owners[bases] != nodes) & (bases != nodes)).any():
                raise NotModelled("its dictionary's trie shares nodes between words")
            parents[nodes] = owners[nodes ^ labels[nodes]]
        del owners
        self.require(any(map(len, key_ends)) and 0 not in key_ends[0], "it has no words, or an empty one")
        if (spelled := spell_keys(parents, labels, 0, np.concatenate(key_ends), MAX_WORD_CHARS - 1)) is None:
            raise DamagedDictionary(self.path, "its trie is not a tree")
        return spelled, np.concatenate(values)

    def _nodes(self) -> Iterator[tuple[Ints, Ints]]:
        """The slots of the trie's nodes, and their bases. They come some at a time, to save memory."""
        for first in range(0, len(self._trie), _UNITS_AT_ONCE):
            units = self._trie[first : first + _UNITS_AT_ONCE]
            slots = np.arange(first, first + len(units), dtype=np.int32)
            is_node = (~_bit(units, _IS_VALUE) & (units.astype(np.uint8) != 0)) | (slots == 0)
            offsets = (units >> np.uint32(_OFFSET)).astype(np.int32)
            offsets[_bit(units, _OFFSET_IS_SCALED)] *= 256
            yield slots[is_node], (slots ^ offsets)[is_node]
            self.forget_pages()


def _bit(units: NDArray[np.uint32], place: int) -> NDArray[np.bool_]:
    is_set: NDArray[np.bool_] = units & np.uint32(2**place) != 0
    return is_set


def strings_of(lists: Lists) -> list[str]:
    units, lengths = lists
    data, ends = units.astype("<u2").tobytes(), (2 * np.cumsum(lengths)).tolist()
    return [data[begin:end].decode("utf-16-le", "replace") for begin, end in zip([0, *ends], ends, strict=False)]


class Lexicons:
    """A system dictionary and then user dictionaries, whose words may refer to the system dictionary's.

    A word is a number: its dictionary's place in the list times `WORDS_PER_LEXICON`, plus its id.
    """

    def __init__(self, files: Sequence[Lexicon]) -> None:
        self.files = files
        self.system = files[0]
        self.tags = [tags for file in files for tags in file.tags]
        self._other_users_tags = np.array([0, *accumulate((len(file.tags) for file in files[1:]), initial=0)])

    def _by_file(self, words: Numbers) -> Iterator[tuple[Lexicon, NDArray[np.bool_], Numbers]]:
        owners, ids = np.divmod(words, WORDS_PER_LEXICON)
        return ((file, owners == number, ids[owners == number]) for number, file in enumerate(self.files))

    def numbers(self, name: str, words: Numbers) -> Numbers:
        numbers = np.zeros(len(words), np.int64)
        for file, is_its, ids in self._by_file(words):
            numbers[is_its] = file.numbers(name, ids)
        return numbers

    def parts_of_speech(self, words: Numbers) -> Numbers:
        """Each word's place in `tags`."""
        ids = self.numbers("part_of_speech", words)
        places = np.where(ids < len(self.system.tags), ids, ids + self._other_users_tags[words // WORDS_PER_LEXICON])
        self.files[-1].require(places.max(initial=0) < len(self.tags), "a word has no part of speech")
        return places

    def _lists(self, name: str, words: Numbers) -> Lists:
        found = [(is_its, *file.lists(name, ids)) for file, is_its, ids in self._by_file(words)]
        lengths = np.zeros(len(words), np.int64)
        for is_its, _, own_lengths in found:
            lengths[is_its] = own_lengths
        items = np.zeros(lengths.sum(), found[0][1].dtype)
        for is_its, own_items, _ in found:
            items[np.repeat(is_its, lengths)] = own_items
        return items, lengths

    def forms(self, name: str, words: Numbers) -> Lists:
        """The UTF-16 of a form. For SudachiPy 0.6, an empty dictionary form or reading stands for the headword."""
        if name in ("normalized", "dictionary") and not self.system.is_old:  # each is another word's headword
            name, words = "headword", _referred_to(self.numbers(name, words), words)
        return self._lists(name, words)

    def parts(self, mode: str, words: Numbers) -> Lists:
        references, counts = self._lists(mode, words)
        return _referred_to(references, np.repeat(words, counts)), counts


def _referred_to(references: Numbers, by: Numbers) -> Numbers:
    """A reference is to the system dictionary or, if a bit above its id is set, to its own file."""
    is_own, ids = np.divmod(references, WORDS_PER_LEXICON)
    return np.where(is_own, by - by % WORDS_PER_LEXICON + ids, ids)
