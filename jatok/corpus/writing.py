"""Reads a unit, has it encoded, and writes its parts. This runs on whichever machine has the unit."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from jatok.corpus.bad_records import BadRecords
from jatok.corpus.folders import Claim
from jatok.corpus.parts import Part, part_name, write_part
from jatok.corpus.plan import Unit
from jatok.corpus.shard import SHARD_CHARS, Shard
from jatok.corpus.tasks import RunTask
from jatok.pipeline.arrow import Schema, Table


class Written(NamedTuple):
    texts: int  # of the whole unit
    parts: list[Part]  # the new ones
    bad: BadRecords


def shard_chars(part_chars: int) -> int:
    return min(part_chars, SHARD_CHARS)


@dataclass(frozen=True)
class WriteUnit:
    """A unit gives one part, unless it is long. Then a part is a fixed number of shards."""

    claim: Claim
    schema: Schema
    part_chars: int

    def __call__(self, unit: Unit, run: RunTask) -> Written:
        self.claim.check()
        size = shard_chars(self.part_chars)
        per_part = self.part_chars // size if unit.is_long else None
        bad, texts, has_ended = BadRecords(unit.corpus.options.skip_bad), 0, False
        numbers: deque[int] = deque()  # of the part that each shard under way belongs to

        def unwritten() -> Iterator[Shard]:
            nonlocal texts
            for at, shard in enumerate(unit.corpus.shards(size, bad)):
                shard.first_text = unit.first_text + texts
                texts += len(shard.texts)
                if (number := at // per_part if per_part else 0) not in unit.written:
                    numbers.append(number)
                    yield shard

        def rest_of_part() -> Iterator[tuple[Table, int]]:
            """Never waits for a shard of the next part, which a pipe may be slow to give."""
            nonlocal has_ended
            taken = 1
            for result in islice(results, per_part and per_part - 1):
                numbers.popleft()
                taken += 1
                yield result
            has_ended = taken != per_part

        def unit_texts() -> int | None:
            """Without this count, a run that resumes reads the unit again, and so can list its bad records."""
            return texts if has_ended and not bad.count else None

        parts, results = [], run(unwritten())
        for result in results:
            name = part_name(unit.number, numbers.popleft())
            filled = (shard for shard in chain([result], rest_of_part()) if shard[0].num_rows)
            if first := next(filled, None):  # blank documents have no passages, and readers trip over an empty file
                parts.append(write_part(self.claim, name, self.schema, chain([first], filled), unit_texts))
        return Written(texts, parts, bad)


def resumed(units: list[Unit], parts: dict[str, Part]) -> tuple[list[Unit], int]:
    """The units that are not known to be finished, and how many texts the others have."""
    written: dict[int, set[int]] = {}
    for name in parts:
        _, unit_number, number = name.removesuffix(".parquet").split("-")
        written.setdefault(int(unit_number), set()).add(int(number))
    unfinished, texts = [], 0
    for unit in units:
        own = written.get(unit.number, set())
        last = parts[part_name(unit.number, max(own))] if own and len(own) == max(own) + 1 else None
        if last and last.unit_texts is not None:
            texts += last.unit_texts
        else:
            unfinished.append(unit._replace(written=frozenset(own)))
    return unfinished, texts
