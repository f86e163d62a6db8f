"""Keeps derived tables on disk, so that processes build them once and share their memory.

A file is a checksum, the length of each table and then the tables. It is named after the dictionary's
content and the format, so it cannot be stale, and anything wrong with it only causes a rebuild.
"""

import contextlib
import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import platformdirs
from numpy.typing import NDArray

from jatok.storage.atomic import atomic_file
from jatok.system.forks import import_module
from jatok.system.hashing import checksum_of_parts
from jatok.word.lattice.tables import LatticeTables, Rules, continued

R = TypeVar("R", bound=Rules)

_FORMAT = 4  # raise it whenever the tables' layout or meaning changes
_ALIGNMENT = 64  # of the checksum and of every array
_SECONDS_TO_WAIT = 60


def cache_folder() -> Path:
    return Path(os.environ.get("JATOK_CACHE_DIR") or platformdirs.user_cache_dir("jatok", appauthor=False))


def _path(analyser: str, checksum: str) -> Path:
    return cache_folder() / f"{analyser}-{_FORMAT}-{checksum}.tables"


def can_store() -> bool:
    """Whether the cache folder can be written. It is made if need be."""
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        return os.access(cache_folder(), os.W_OK | os.X_OK)
    return False


def has_tables(analyser: str, checksum: Callable[[], str]) -> bool:
    """Whether the tables are on disk. The checksum reads the whole dictionary, so an empty cache does not ask."""
    with contextlib.suppress(OSError):
        return any(cache_folder().glob(_path(analyser, "*").name)) and _path(analyser, checksum()).is_file()
    return False


def cached_tables(
    analyser: str,
    checksum: str,
    kind: type[R],
    derive: Callable[[], tuple[LatticeTables, R]],
    system: tuple[LatticeTables, R] | None = None,
) -> tuple[LatticeTables, R]:
    """The tables of the dictionary with this checksum, derived and stored if they are not on disk yet.

    For user dictionaries, the result is their own tables after those of the `system` dictionary.
    """
    path = _path(analyser, checksum)
    if (tables := read_tables(path, kind, system)) is not None:
        return tables
    with _one_at_a_time(path):
        if (tables := read_tables(path, kind, system)) is not None:  # another process derived them meanwhile
            return tables
        import_module("numpy.ma")  # `np.unique` would import it, in a way that is not safe during a fork
        tables = derive()
        try:
            write_tables(path, *tables)
        except OSError:  # without a writable cache, this process keeps the tables in its own memory
            return _after(system, tables)
    del tables  # or the process would hold them twice
    return read_tables(path, kind, system) or _after(system, derive())


def _after(system: tuple[LatticeTables, R] | None, own: tuple[LatticeTables, R]) -> tuple[LatticeTables, R]:
    return (continued(system[0], own[0]), continued(system[1], own[1])) if system else own


@contextlib.contextmanager
def _one_at_a_time(path: Path) -> Iterator[None]:
    """Has workers that start together wait for the first, as deriving can take 1 GB. Nothing else rests on the lock."""
    lock_file = path.with_suffix(".lock")
    with contextlib.ExitStack() as stack:
        # A timeout, a cache that cannot be locked, or a slim install without filelock
        with contextlib.suppress(OSError, NotImplementedError, ImportError):
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(import_module("filelock").FileLock(lock_file, _SECONDS_TO_WAIT))
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                lock_file.unlink()


def write_tables(path: Path, tables: LatticeTables, rules: Rules) -> None:
    arrays: list[NDArray[np.generic]] = [*tables, *rules]
    parts: list[bytes | memoryview] = []
    for array in (np.array([len(table) for table in arrays], np.int64), *arrays):
        parts += array.data, bytes(-array.nbytes % _ALIGNMENT)
    with atomic_file(path) as file:
        file.writelines((_header(path, parts), *parts))


def _header(path: Path, parts: Iterable[bytes | memoryview]) -> bytes:
    """The checksum covers the name too, so that a file renamed for another dictionary fails."""
    return checksum_of_parts((path.name.encode(), *parts)).encode().ljust(_ALIGNMENT)


def read_tables(
    path: Path, kind: type[R], system: tuple[LatticeTables, R] | None = None
) -> tuple[LatticeTables, R] | None:
    """Maps a file's tables. None if it is missing or damaged, or if its indices would lead the search outside them."""
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if data[:_ALIGNMENT] != _header(path, [memoryview(data)[_ALIGNMENT:]]):
            return None
        at = _ALIGNMENT
        dtypes = [array.dtype for empty in (LatticeTables(), kind()) for array in empty]
        arrays: list[NDArray[Any]] = [np.frombuffer(data, np.int64, len(dtypes), at)]
        for dtype, length in zip(dtypes, arrays[0].tolist(), strict=True):
            at += arrays[-1].nbytes + -arrays[-1].nbytes % _ALIGNMENT
            arrays.append(np.frombuffer(data, dtype, min(length, len(data)), at))
    except (OSError, ValueError):
        return None
    rules_at = 1 + len(LatticeTables._fields)
    tables, rules = _after(system, (LatticeTables(*arrays[1:rules_at]), kind(*arrays[rules_at:])))
    return (tables, rules) if tables.are_safe_to_search() and rules.are_safe_with(tables) else None
