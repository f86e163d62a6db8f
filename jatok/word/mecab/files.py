"""Reads and checks MeCab's binary dictionary files. All numbers in them are little-endian."""

import mmap
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jatok.flat.text_buffers import code_points
from jatok.flat.trie import Ints
from jatok.system.forks import computed_once
from jatok.system.hashing import checksum_of_parts
from jatok.system.memory import forget_pages
from jatok.word.lattice.derive import IDS_AND_COST, Keys, spell_keys
from jatok.word.mecab.rules import info_field

_SIZE_MASK = 0xEF718F77
_VERSION = 102
_HEADER_BYTES = 72
_NAME_BYTES = 32
_CHAR_CODES = 0xFFFF
_MAX_KEY_BYTES = 0xFFFF
_BLOCK_ITEMS = 1 << 16
_ENTRY = np.dtype(
    [("left", "<u2"), ("right", "<u2"), ("pos", "<u2"), ("cost", "<i2"), ("feature", "<u4"), ("spare", "<u4")]
)


class MecabError(ValueError, RuntimeError):
    """MeCab cannot start. It is a RuntimeError too, because programs written for transformers catch that."""


class MecabFileNotFound(FileNotFoundError, RuntimeError):
    """MeCab cannot start, because a file is missing."""


def damaged(path: Path, problem: str) -> MecabError:
    return MecabError(f"The MeCab dictionary file {path} is damaged: {problem}. Reinstall or rebuild it.")


def _map(path: Path, size: int) -> mmap.mmap:
    """The start of a file. MeCab has all of it mapped already, and `ulimit -v` counts each mapping."""
    if not path.is_file():
        if "\r" in str(path):  # MeCab keeps the CR of a CRLF as part of a setting's value
            raise MecabFileNotFound(f"MeCab cannot find {str(path)!r}. Save mecabrc and dicrc with LF line ends.")
        raise MecabFileNotFound(
            f"The MeCab dictionary file {path} is missing. Check the path, and that the dictionary is a compiled one."
        )
    if path.stat().st_size < size:
        raise damaged(path, "it is truncated")
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)


def _refuse_source_file(path: Path, folder: Path) -> None:
    """Refuses a user dictionary that is still CSV. MeCab reads only the compiled form, whose header has zero bytes."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        start = file.read(_HEADER_BYTES)
    if start and b"\0" not in start:
        compiled = path.with_suffix(".compiled.dic" if path.suffix.lower() == ".dic" else ".dic")
        # The command joins its arguments and splits them again, so a path with a space needs two layers of quotes.
        arguments = shlex.join(shlex.quote(str(part)) for part in ("-d", folder, "-u", compiled, path))
        raise MecabError(
            f"{path} is text, and MeCab needs a compiled user dictionary. Save it as UTF-8 CSV with context ids and a "
            f"cost in each row, compile it, and pass {compiled} to -u. Run: fugashi-build-dict {arguments}"
        )


def _entry_ranges(bases: Ints) -> tuple[Ints, Ints]:
    """The first entry and the number of entries for each key, which MeCab packs into 24 bits and 8."""
    packed = ~bases
    return packed >> 8, packed & 255


class Lexicon:
    """sys.dic, unk.dic or a user dictionary: a double-array trie over UTF-8, and its entries."""

    def __init__(self, path: Path) -> None:
        self.path = path
        data = _map(path, _HEADER_BYTES)
        header = np.frombuffer(data, "<u4", 10).tolist()
        masked_size, version, _, _, *self.matrix_sizes, trie_bytes, entry_bytes, self._feature_bytes, _ = header
        self._features_at = _HEADER_BYTES + trie_bytes + entry_bytes
        if not masked_size ^ _SIZE_MASK == data.size() == self._features_at + self._feature_bytes:
            raise damaged(path, "its size is not the one in its header")
        if version != _VERSION or not trie_bytes or trie_bytes % 8 or entry_bytes % _ENTRY.itemsize:
            raise damaged(path, "its header is not that of MeCab 0.996")
        charset = data[40:_HEADER_BYTES].split(b"\0")[0].decode("ascii", "replace")
        if charset.lower().replace("-", "").replace("_", "") != "utf8":
            raise MecabError(f"The MeCab dictionary {path} is in {charset!r}. Rebuild it with -t utf-8.")
        self._data = data = _map(path, self._features_at)
        units = np.frombuffer(data, "<i4", trie_bytes // 4, _HEADER_BYTES)
        self._bases, self._checks = units[::2], units[1::2]
        self.entries = np.frombuffer(data, _ENTRY, entry_bytes // _ENTRY.itemsize, _HEADER_BYTES + trie_bytes)

    def without_features(self) -> memoryview:
        """The file's bytes before the features, which are most of it and never affect words."""
        return memoryview(self._data)

    def ids_and_costs(self) -> NDArray[np.void]:
        entries = self.entries[["left", "right", "cost"]].astype(IDS_AND_COST)
        forget_pages(self._data)
        return entries

    def check(self, connections: "Connections") -> None:
        """Refuses a file in which MeCab or the lattice would read out of bounds."""
        rights, lefts = connections.sizes
        with self.path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            is_terminated = file.read() == b"\0"
        for _, entries in self._blocks(self.entries):
            if entries["left"].max() >= lefts or entries["right"].max() >= rights:
                raise damaged(self.path, f"its context ids do not fit {connections.path}")
            if entries["feature"].max() >= self._feature_bytes or not is_terminated:
                raise damaged(self.path, "an entry's features are outside the file")
        # A slot whose check is its own index ends a key, and its base holds the key's entries, with the bits inverted.
        # Any other base is where the slot's children start: one for each of the 256 values of the next byte.
        for first, bases in self._blocks(self._bases):
            slots = np.arange(first, first + len(bases), dtype=np.int32)
            ends_key = (self._checks[first : first + len(bases)] == slots) & (slots > 0)
            inner, packed = bases[~ends_key], bases[ends_key]
            if (inner < 0).any() or (inner >= len(self._bases) - 256).any() or (packed >= 0).any():
                raise damaged(self.path, "its trie points outside itself")
            firsts, counts = _entry_ranges(packed)
            if (firsts + counts > len(self.entries)).any():
                raise damaged(self.path, "its trie points outside its entries")

    def _blocks(self, array: NDArray[Any]) -> Iterator[tuple[int, NDArray[Any]]]:
        """An array in parts, with each part's first index. Only one part at a time counts as this process's memory."""
        for first in range(0, len(array), _BLOCK_ITEMS):
            yield first, array[first : first + _BLOCK_ITEMS]
            forget_pages(self._data)

    def features(self, entry: int) -> str:
        """An entry's part of speech and the like, as a row of CSV. Call `check` first."""
        begin = self._features_at + int(self.entries["feature"][entry])
        return self._whole[begin : self._whole.find(b"\0", begin)].decode(errors="replace")

    @computed_once
    def _whole(self) -> mmap.mmap:
        return _map(self.path, self._features_at + self._feature_bytes)

    def keys(self) -> Keys:
        """Every surface, with its entries. Call `check` first."""
        spelled, packed = self._spell_keys()
        # Debian's jumandic has surfaces that are not UTF-8. As surrogates they match no text.
        codes = code_points(spelled.decode("utf-8", "surrogateescape"))
        return Keys.from_terminated(codes, *_entry_ranges(packed))

    def _spell_keys(self) -> tuple[bytes, Ints]:
        """The keys with a NUL after each, and the base that holds each one's entries."""
        # A node is known by its base. The step into it is in the slot `parent + 1 + byte`, whose check is the parent.
        parents, labels = np.full(len(self._bases), -1, np.int32), np.zeros(len(self._bases), np.uint8)
        root, key_ends, packed = int(self._bases[0]), [], []
        for first, bases in self._blocks(self._bases):
            slots, checks = (
                np.arange(first, first + len(bases), dtype=np.int32),
                self._checks[first : first + len(bases)],
            )
            byte = slots - 1 - checks
            is_step = (checks > 0) & (bases > 0) & (byte > 0) & (byte <= 255)
            parents[bases[is_step]], labels[bases[is_step]] = checks[is_step], byte[is_step]
            ends_key = (checks == slots) & (bases < 0) & (slots != root) & (_entry_ranges(bases)[1] > 0)
            key_ends.append(slots[ends_key])
            packed.append(bases[ends_key])
        spelled = spell_keys(parents, labels, root, np.concatenate(key_ends), min(len(parents), _MAX_KEY_BYTES))
        if spelled is None:
            raise damaged(self.path, "its trie is not a tree")
        return spelled, np.concatenate(packed)


class Connections:
    """matrix.bin: `costs[left id of a word, right id of the word before]`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        data = _map(path, 6)
        self.sizes: list[int] = np.frombuffer(data, "<u2", 2).tolist()
        rights, lefts = self.sizes
        if data.size() != 4 + 2 * rights * lefts:
            raise damaged(path, "its size is not the one in its header")
        self.cost_bytes: int = 2 * rights * lefts

    @property
    def costs(self) -> NDArray[np.int16]:
        return np.frombuffer(_map(self.path, 4 + self.cost_bytes), "<i2", offset=4).reshape(self.sizes[::-1])


class CharClasses:
    """char.bin: class names, and for each code point, from the low bit: its set of classes (18 bits),
    default class (8), unknown-word length (4), `group` (1) and `invoke` (1).
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        data = _map(path, 4)
        table_at = 4 + _NAME_BYTES * int.from_bytes(data[:4], "little")
        if data.size() != table_at + 4 * _CHAR_CODES:
            raise damaged(path, "its size is not the one in its header")
        data = _map(path, data.size())
        self.names = [
            data[at : at + _NAME_BYTES].split(b"\0")[0].decode("utf-8", "surrogateescape")
            for at in range(4, table_at, _NAME_BYTES)
        ]
        stored = np.frombuffer(data, "<u4", offset=table_at)
        # For U+FFFF MeCab reads zeros past the table; every higher code point shares entry 0.
        self.infos = np.append(stored, np.array([0, stored[0]], np.uint32))
        if info_field(self.infos, "main_class").max() >= len(self.names):
            raise damaged(path, "a character has a class that it does not name")


class Dictionary:
    """A dictionary folder with any user dictionaries, checked as far as MeCab needs to open it."""

    def __init__(self, folder: Path, user_files: tuple[Path, ...] = ()) -> None:
        self.folder = folder
        for path in user_files:
            _refuse_source_file(path, folder)
        self.lexicons = [Lexicon(path) for path in (folder / "sys.dic", *user_files)]
        self.unknown = Lexicon(folder / "unk.dic")
        self.connections = Connections(folder / "matrix.bin")
        self.classes = CharClasses(folder / "char.bin")
        for lexicon in (*self.lexicons, self.unknown):
            if lexicon.matrix_sizes != self.connections.sizes:
                raise MecabError(
                    f"{lexicon.path} was not built for {self.connections.path}. Rebuild it with that dictionary."
                )
        self.unknown.check(self.connections)
        self.unknown_entries = self._unknown_entries()

    def _unknown_entries(self) -> list[tuple[int, int]]:
        """The first entry and the number of entries in unk.dic for each character class."""
        keys = self.unknown.keys()
        by_name = dict(zip(keys.texts(), zip(keys.firsts.tolist(), keys.counts.tolist(), strict=True), strict=True))
        for name in self.classes.names:
            if name not in by_name:
                raise damaged(self.unknown.path, f"it lacks the class {name!r} of {self.classes.path}")
        return [by_name[name] for name in self.classes.names]

    def check_lexicons(self) -> None:
        for lexicon in self.lexicons:
            lexicon.check(self.connections)

    def memory_to_derive(self) -> int:
        """A little more than the bytes that deriving took with ipadic, jumandic, two UniDics and millions of names."""
        system = self.lexicons[0]
        return (
            40_000_000
            + self.connections.cost_bytes
            + len(system.without_features()) * 3 // 2
            + 60 * len(system.entries)
        )

    def checksum(self) -> str:
        lexicons = (lexicon.without_features() for lexicon in (*self.lexicons, self.unknown))
        names = repr(self.classes.names).encode()
        return checksum_of_parts((*lexicons, self.connections.costs.data, self.classes.infos.data, names))
