"""Runs jobs on units in this process's threads."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from functools import partial
from itertools import chain
from typing import TypeVar, cast

from jatok.corpus.plan import Unit
from jatok.corpus.reader import Progress
from jatok.corpus.shard import Shard
from jatok.corpus.tasks import Job, Task, check_unchanged
from jatok.system.threads import map_in_threads

R = TypeVar("R")


class Session:
    """Each thread reads a unit of its own. Where units are fewer than threads, the others help with the shards."""

    def __init__(self, threads: int, progress: Progress | None, total_bytes: int | None) -> None:
        self.threads = threads
        self.bytes_done = 0
        self._progress, self._total_bytes = progress, total_bytes
        self._changed = threading.Condition()
        self._reading = 0  # how many units are under way
        self._has_ended = False

    def share_only_if(self, is_seen: Callable[[], bool], what: str) -> None:
        """Other machines may take whole units only if this holds on each of them."""

    def map(self, job: Job[R], units: Sequence[Unit], task: Task[object] | None = None) -> Iterator[R]:
        """The job's result for each unit, in order."""
        return map_in_threads(partial(self._do, job, task), units, self.threads)

    def merged(self, job: Job[R], units: Sequence[Unit], task: Task[object], merge: Callable[[Iterable[R]], R]) -> R:
        """`merge` joins results in order, without changing them. It may be given results of its own."""
        return merge(self.map(job, units, task))

    def close(self) -> None:
        """After an error or Ctrl-C, no thread may go on writing."""
        with self._changed:
            self._has_ended = True
            self._changed.wait_for(lambda: not self._reading)

    def advance(self, more_bytes: int) -> None:
        with self._changed:
            self.bytes_done += more_bytes
            if self._progress:
                self._progress(self.bytes_done, self._total_bytes)

    def _do(self, job: Job[R], task: Task[object] | None, unit: Unit) -> R:
        with self._changed:
            self._stop_if_ended()
            self._reading += 1
        try:
            check_unchanged(unit)
            return job(unit, partial(self._run, cast(Task[object], task), unit))
        finally:
            with self._changed:
                self._reading -= 1
                self._changed.notify_all()

    def _stop_if_ended(self) -> None:
        if self._has_ended:
            raise CancelledError

    def _run(self, task: Task[R], unit: Unit, shards: Iterable[Shard]) -> Iterator[R]:
        positions = [0]  # of the last shard that is done, and of those under way

        def noted(shard: Shard) -> Shard:
            self._stop_if_ended()
            positions.append(shard.bytes_read)
            return shard

        with closing(self._results(task, map(noted, shards))) as results:
            for result in results:
                yield result
                self._stop_if_ended()
                self.advance(positions[1] - positions.pop(0))
        check_unchanged(unit)
        if (rest := (unit.corpus.total_bytes() or 0) - positions[0]) > 0:
            self.advance(rest)

    def _share(self) -> int:
        return -(-self.threads // max(self._reading, 1))

    def _results(self, task: Task[R], shards: Iterator[Shard]) -> Generator[R, None, None]:
        def while_share_is(share: int) -> Iterator[Shard]:
            while self._share() == share and (shard := next(shards, None)):
                yield shard

        for first in shards:
            share = self._share()
            yield from map_in_threads(task, chain([first], while_share_is(share)), share)
