"""Runs jobs on a Dask cluster: whole units if the workers see the files, and otherwise shards that the driver reads."""

import logging
import pickle
import socket
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from jatok.corpus.files import InputFile
from jatok.corpus.plan import Unit, has_files_only
from jatok.corpus.reader import Progress
from jatok.corpus.session import Session
from jatok.corpus.shard import Shard
from jatok.corpus.tasks import Job, Task, check_unchanged, environment
from jatok.system.extras import require
from jatok.system.threads import map_ahead

if TYPE_CHECKING:
    from distributed import Client, Future


R = TypeVar("R")

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 120
_UNITS_PER_THREAD = 3  # in a batch
_BATCHES_AHEAD = 3
_MERGED_AT_ONCE = 8
_THREADS_THAT_A_DRIVER_FEEDS = 5


@lru_cache(maxsize=2)
def _checked_task(payload: bytes) -> Task[object]:
    """Unpickles the task once on each worker, and makes sure that it will give the same ids there."""
    expected, pickled_task = pickle.loads(payload)
    worker = f"A worker on {socket.gethostname()}"
    try:
        task: Task[object] = pickle.loads(pickled_task)
    except (ValueError, OSError, ImportError) as error:
        raise ValueError(f"{worker} cannot open the tokenizer's dictionary: {error}") from error
    for name, found in environment(task.words).items():
        if found != expected[name]:
            raise ValueError(
                f"{worker} has a different {name} ({found}, not {expected[name]}), and could give different ids. "
                "Install the same versions on every machine."
            )
    return task


def _do_shard(payload: bytes, shard: Shard) -> object:
    return _checked_task(payload)(shard)


def _do_unit(work: bytes, payload: bytes) -> object:
    job, unit = pickle.loads(work)

    def run(shards: Iterable[Shard]) -> Iterator[object]:
        yield from map(_checked_task(payload), shards)
        check_unchanged(unit)

    check_unchanged(unit)
    return job(unit, run)


def _merge(merge: Callable[[Iterable[R]], R], *results: R) -> R:
    return merge(results)


def _are_unchanged(files: list[InputFile]) -> bool:
    return all(file.is_unchanged() for file in files)


def _holds(is_seen: Callable[[], bool]) -> bool:
    try:
        return is_seen()
    except (OSError, ImportError):  # such as a worker without credentials, or without the storage's library
        return False


class ClusterSession(Session):
    def __init__(self, client: "Client", threads: int, progress: Progress | None, total_bytes: int | None) -> None:
        super().__init__(threads, progress, total_bytes)
        self._client = client
        self._remote_threads = sum(client.nthreads().values())
        self._payloads: dict[Task[object] | None, Future | bytes] = {None: b""}
        self.shares_units = True

    def decide_who_reads(self, units: Sequence[Unit]) -> None:
        is_narrow = len(units) < min(self._remote_threads, _THREADS_THAT_A_DRIVER_FEEDS)
        # One worker would be left alone with a file that cannot be divided.
        self.shares_units = has_files_only(units[0].corpus) and not (is_narrow and any(u.is_long for u in units))
        files = {piece.file.url or piece.file.path: piece.file for unit in units for piece in unit.pieces}
        self.share_only_if(partial(_are_unchanged, list(files.values())), "input")  # one file for each URL

    def share_only_if(self, is_seen: Callable[[], bool], what: str) -> None:
        if not self.shares_units:
            return
        answers = self._client.run(_holds, is_seen, on_error="return")
        if blind := [address for address, answer in answers.items() if answer is not True]:
            self.shares_units = False
            logging.getLogger("jatok").warning(
                f"jatok: {len(blind)} worker(s), such as {blind[0]}, do not see the same {what}, so all text passes "
                "through this process. Shared storage or a URL would feed more workers."
            )

    def map(self, job: Job[R], units: Sequence[Unit], task: Task[object] | None = None) -> Iterator[R]:
        if not self.shares_units:
            return super().map(job, units, task)
        return chain.from_iterable(map(self._client.gather, self._finished(job, units, task)))

    def merged(self, job: Job[R], units: Sequence[Unit], task: Task[object], merge: Callable[[Iterable[R]], R]) -> R:
        """The workers merge neighbours into a tree, and only its root comes here."""
        if not self.shares_units:
            return super().merged(job, units, task, merge)
        waiting: list[tuple[int, Future]] = []  # each with its height in the tree

        def merge_last(count: int) -> None:
            heights, futures = zip(*waiting[-count:], strict=True)
            waiting[-count:] = [(heights[0] + 1, self._client.submit(_merge, merge, *futures, pure=False, priority=1))]

        for future in chain.from_iterable(self._finished(job, units, task)):
            waiting.append((0, future))
            while len(waiting) >= _MERGED_AT_ONCE and waiting[-_MERGED_AT_ONCE][0] == waiting[-1][0]:
                merge_last(_MERGED_AT_ONCE)
        merge_last(len(waiting))
        total: R = waiting[0][1].result()
        return total

    def _payload(self, task: Task[object] | None) -> "Future | bytes":
        with self._changed:
            if task is not None and task not in self._payloads:
                # A task and not scattered data, so that the scheduler can make it again when a worker dies.
                payload = pickle.dumps((environment(task.words), pickle.dumps(task)))
                self._payloads[task] = self._client.submit(bytes, payload, pure=False)
            return self._payloads[task]

    def _finished(self, job: Job[R], units: Sequence[Unit], task: Task[object] | None) -> Iterator[list["Future"]]:
        """The futures of a few units at a time, once they are done. Results stay on the workers until somebody asks.

        Each message costs the driver and the scheduler more than a unit's planning does, so units go in batches.
        """
        pending: deque[tuple[list[Unit], list[Future]]] = deque()
        payload, wait = self._payload(task), require("distributed", "cluster").wait

        def oldest() -> list["Future"]:
            batch, futures = pending.popleft()
            for unit, future in zip(batch, futures, strict=True):
                with self._client.as_current():
                    wait([future])
                if future.status == "error":
                    future.result()
                if task:
                    self.advance(unit.corpus.total_bytes() or 0)
            return futures

        rest = iter(units)
        while batch := list(islice(rest, _UNITS_PER_THREAD * self._remote_threads)):
            # Already pickled, or Dask would search each unit for futures, and rebuild its tuples.
            works = [pickle.dumps((job, unit)) for unit in batch]
            pending.append((batch, self._client.map(_do_unit, works, payload=payload, pure=False)))
            if len(pending) == _BATCHES_AHEAD:
                yield oldest()
                self._remote_threads = sum(self._client.nthreads().values()) or 1  # workers come and go
        while pending:
            yield oldest()

    def _results(self, task: Task[R], shards: Iterator[Shard]) -> Generator[R, None, None]:
        executor, payload = self._client.get_executor(pure=False), self._payload(task)
        ahead = 2 * self._remote_threads // max(self._reading, 1) + 2
        yield from map_ahead(lambda shard: executor.submit(_do_shard, payload, shard), shards, ahead)


@contextmanager
def connected(address: str) -> Iterator["Client"]:
    """A client of a scheduler that has workers."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"No Dask scheduler answers at {address}. Check `cluster`. ({error})") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except distributed.TimeoutError as error:  # not the built-in one on Python 3.10
            raise ConnectionError(f"The Dask scheduler at {address} has no workers. Start some.") from error
        try:
            yield client
        except (distributed.KilledWorker, CancelledError) as error:
            raise ConnectionError(f"The cluster at {address} could not finish its work: {error}") from error
