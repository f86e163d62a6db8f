"""Reads the context ids and costs in Sudachi's files, which SudachiPy does not show. Numbers are little-endian."""

import mmap
import struct
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jatok.word.sudachi.files import NEW_FORMAT, read_blocks
from jatok.word.sudachi.opening import OLD_USER_FORMAT_1, Sudachi
from jatok.word.sudachi.settings import read_class_ranges, read_rows
from jatok.word.sudachi.trie import SurfaceTrie
from jatok.word.term_costs import Entry
from jatok.word.unknown_words import CharRule, unknown_ends

if TYPE_CHECKING:
    from sudachipy import Morpheme


_WORD_BITS = 28  # of a word id; the bits above them number the dictionary
_OLD_HEADER_BYTES = 272
_SPELLED_OUT = {"ALPHA", "GREEK", "CYRILLIC"}  # no word starts inside a run of these


class _Layout(NamedTuple):
    matrix_at: int
    entries_at: int  # an entry starts with its left id, right id and cost
    entry_step: int
    trie: tuple[int, int]  # its start and size


def _new_layout(data: mmap.mmap) -> _Layout:
    """SudachiPy 0.7: named blocks."""
    blocks = read_blocks(data)
    return _Layout(blocks.get(b"ConnMatrix", (0, 0))[0], blocks[b"Entries"][0], 8, blocks[b"TrieIndex"])


def _old_layout(data: mmap.mmap) -> _Layout:
    """SudachiPy 0.6: parts of speech, the matrix, the trie, its table of word ids, and the entries."""

    def number(size: int) -> int:
        return int.from_bytes(data.read(size), "little")

    data.seek(matrix_at := _OLD_HEADER_BYTES)
    if data[:8] != OLD_USER_FORMAT_1:
        for _ in range(6 * number(2)):
            length = number(1)
            data.read(2 * (length if length < 128 else (length - 128) * 256 + number(1)))
        matrix_at = data.tell()
        data.seek(2 * number(2) * number(2), 1)
    trie_size = 4 * number(4)
    trie = data.tell(), trie_size
    data.seek(trie_size, 1)
    data.seek(number(4), 1)
    return _Layout(matrix_at, data.tell() + 4, 6, trie)


def _map(path: Path) -> tuple[mmap.mmap, _Layout]:
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return data, _new_layout(data) if data[: len(NEW_FORMAT)] == NEW_FORMAT else _old_layout(data)


class SudachiCosts:
    """The words that Sudachi considers at each position of a text that it has rewritten."""

    def __init__(self, sudachi: Sudachi) -> None:
        settings = sudachi.settings
        sudachi.files.refuse_if_changed()
        self._look_up = sudachi.dictionary.lookup
        self._paths = settings.system_dictionary, *settings.user_dictionaries
        self._files = list(map(_map, self._paths))
        data, layout = self._files[0]
        rights, lefts = struct.unpack_from("<2H", data, layout.matrix_at)
        self.connections = np.frombuffer(data, "<i2", lefts * rights, layout.matrix_at + 4).reshape(lefts, rights)
        self._ranges = read_class_ranges(settings.character_classes)
        self._classes: dict[str, set[str]] = {}
        self._rules: dict[str, CharRule] = {}
        self._unknown: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self._last_resort: list[tuple[int, int, int]] = []
        for plugin in settings.plugins["oovProviderPlugin"]:
            if "unkDef" in plugin:
                rules = (row for row in read_rows(plugin["charDef"]) if not row[0].startswith("0x"))
                self._rules |= {name: CharRule(*map(int, numbers[:3])) for name, *numbers in rules}
                for name, left, right, cost, *_ in read_rows(plugin["unkDef"], ","):
                    self._unknown[name].append((int(left), int(right), int(cost)))
            elif plugin["class"].endswith("SimpleOovPlugin"):
                self._last_resort = [(plugin["leftId"], plugin["rightId"], plugin["cost"])]

    def classes_of(self, char: str) -> set[str]:
        if char not in self._classes:
            found = {name for first, last, names in self._ranges if first <= ord(char) <= last for name in names}
            self._classes[char] = found or {"DEFAULT"}
        return self._classes[char]

    def _entry(self, word_id: int) -> tuple[int, int, int]:
        data, layout = self._files[word_id >> _WORD_BITS]
        return struct.unpack_from("<3h", data, layout.entries_at + layout.entry_step * (word_id % 2**_WORD_BITS))

    def entry_of(self, word: "Morpheme") -> Entry:
        return Entry(*self._entry(word.word_id()))

    def surfaces(self) -> str:
        """Those of every word in every dictionary, with a NUL after each."""
        tries = (
            SurfaceTrie(path, np.frombuffer(data, "<u4", layout.trie[1] // 4, layout.trie[0]))
            for path, (data, layout) in zip(self._paths, self._files, strict=True)
        )
        return "".join(trie.keys()[0] for trie in tries)

    def entries_of(self, text: str, part_of_speech: tuple[str, ...]) -> list[Entry]:
        return [self.entry_of(word) for word in self._look_up(text) if word.part_of_speech() == part_of_speech]

    def words_at(self, text: str, begin: int) -> list[tuple[int, int, int, int]]:
        classes = [self.classes_of(char) for char in text]
        ends = [end for end in range(begin + 1, len(text)) if not classes[end] & classes[end - 1] & _SPELLED_OUT]
        ends.append(len(text))
        words = [(end, *self._entry(word.word_id())) for end in ends for word in self._look_up(text[begin:end])]
        has_word = bool(words)
        is_small_kana = classes[begin] & {"NOOOVBOW", "NOOOVBOW2"}  # only the last resort starts with one
        for name in [] if is_small_kana else sorted(classes[begin] & self._rules.keys()):
            alike = [int(name in names or "ALL" in names) for names in classes]
            for end in unknown_ends(alike, begin, self._rules[name], has_word, len(text)):
                words += [(end, *entry) for entry in self._unknown[name]]
        return words or [(ends[0], *entry) for entry in self._last_resort]
