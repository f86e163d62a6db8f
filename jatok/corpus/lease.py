"""Keeps a second run out of a folder in object storage, which has no locks.

A run rewrites a small file every few seconds. Whoever finds that file watches it: if it changes, its run is alive, and
otherwise that run was killed. So no two clocks have to agree.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from jatok.system.atomic import LOCK_FILE, another_writer

if TYPE_CHECKING:
    from jatok.corpus.folders import Folder

_SECONDS_BETWEEN_WRITES = 4.0
_MISSED_WRITES = 3  # after which a run counts as killed
_LOOKS_PER_WRITE = 4


def _refuse_if_held(folder: "Folder") -> None:
    with suppress(FileNotFoundError):
        first = folder.read(LOCK_FILE)
        for _ in range(_MISSED_WRITES * _LOOKS_PER_WRITE):
            time.sleep(_SECONDS_BETWEEN_WRITES / _LOOKS_PER_WRITE)
            if folder.read(LOCK_FILE) != first:
                raise another_writer(folder)


@contextmanager
def leased(folder: "Folder") -> Iterator[None]:
    has_ended = threading.Event()

    def renew() -> None:
        folder.write(LOCK_FILE, os.urandom(16).hex().encode())

    def keep_renewing() -> None:
        while not has_ended.wait(_SECONDS_BETWEEN_WRITES):
            with suppress(OSError):  # if the storage stays away, the run's own writes will say so
                renew()

    _refuse_if_held(folder)
    renew()
    renewing = threading.Thread(target=keep_renewing, name="jatok-lease", daemon=True)
    renewing.start()
    try:
        yield
    finally:
        has_ended.set()
        renewing.join()
        with suppress(OSError):
            folder.delete(LOCK_FILE)
