"""Work on a shard, and work on a unit."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import jatok
from jatok.corpus.plan import Unit
from jatok.corpus.shard import Shard
from jatok.word.base import WordTokenizer

R = TypeVar("R")
Result = TypeVar("Result", covariant=True)

RunTask = Callable[[Iterable[Shard]], Iterator[Any]]  # gives a task's result for each shard, in order
Job = Callable[[Unit, RunTask], R]  # it pickles, reads its unit, and gives a small result


class Task(Generic[Result]):
    """Work on one shard. It pickles, and gives the same result wherever `environment` is the same."""

    words: WordTokenizer

    def __call__(self, shard: Shard) -> Result:
        raise NotImplementedError


def environment(words: WordTokenizer) -> dict[str, str]:
    """Everything outside a tokenizer's own files that its ids depend on."""
    return {"dictionary": words.fingerprint(), "Unicode": unicodedata.unidata_version, "jatok": jatok.__version__}


def check_unchanged(unit: Unit) -> None:
    """Byte ranges, line numbers and checksums all belong to the files as they were listed."""
    for file in dict.fromkeys(piece.file for piece in unit.pieces if piece.file.size is not None):
        if not file.is_unchanged():
            raise OSError(
                f"{file.name} has changed since this run began, or a worker that joined later does not see it. "
                "Run this again when nothing is writing to it."
            )
