"""The tables that the lattice searches."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from jatok.flat.records import holds_whole
from jatok.flat.trie import UNIT, TrieTables
from jatok.word.lattice.paths import ENTRY, Limits, runs_fit

A = TypeVar("A", bound="LatticeTables | Rules")

MAX_NODES_PER_END = 2**16 - 1  # a path's key has 16 bits to say which of them it goes through
MAX_WORD_CHARS = 4096


class LatticeTables(NamedTuple):
    """Flat arrays of plain numbers, as the cache stores them. A surface is a word's spelling.

    labels, units: the trie of surfaces. Its values are runs of entries; see `pack_runs`.
    entries:       an `ENTRY` for each way to read a surface. Within a run, the one that wins a tie comes last.
    unknown:       a run of entries for each kind of unknown word that the analyser has.
    costs:         [right id, next left id], with frequent ids first and 0 for either end of the text.
    margins:       [a, b] is the most by which right id b can connect more cheaply than right id a.
                   The last row and column stand for all rarer ids.
    limits:        the numbers of `Limits`. Only the last ones count.
    new_lefts, new_rights: what each id of the analyser's files is in `entries` and `costs`.
    user_labels, user_units: the trie of the user dictionaries' surfaces, if there are any.

    User dictionaries have tables and rules of their own, in which each array continues the system dictionary's array,
    and most are empty. So they are derived and stored apart, and `continued` joins the two.
    """

    labels: NDArray[np.int32] = np.empty(0, np.int32)
    units: NDArray[np.int32] = np.empty(0, np.int32)
    entries: NDArray[np.uint16] = np.empty(0, np.uint16)
    unknown: NDArray[np.int32] = np.empty(0, np.int32)
    costs: NDArray[np.int16] = np.empty(0, np.int16)
    margins: NDArray[np.uint16] = np.empty(0, np.uint16)
    limits: NDArray[np.int32] = np.empty(0, np.int32)
    new_lefts: NDArray[np.uint16] = np.empty(0, np.uint16)
    new_rights: NDArray[np.uint16] = np.empty(0, np.uint16)
    user_labels: NDArray[np.int32] = np.empty(0, np.int32)
    user_units: NDArray[np.int32] = np.empty(0, np.int32)

    @property
    def trie(self) -> TrieTables:
        return TrieTables(self.labels, self.units)

    @property
    def user_trie(self) -> TrieTables:
        return TrieTables(self.user_labels, self.user_units)

    @property
    def named_limits(self) -> Limits:
        return Limits(*self.limits[-len(Limits._fields) :].tolist())

    def are_safe_to_search(self) -> bool:
        """Whether every index in the tables is in bounds, which the lattice does not check again."""
        if len(self.limits) < len(Limits._fields) or not holds_whole(self.entries, ENTRY):
            return False
        limits = self.named_limits
        entries = self.entries.view(ENTRY)
        tries = (self.trie, self.user_trie) if len(self.user_units) else (self.trie,)
        return bool(
            min(limits.left_ids, limits.margin_side) > 0
            and 0 < limits.longest_word <= MAX_WORD_CHARS
            and 0 < limits.nodes_per_end <= MAX_NODES_PER_END
            and len(self.margins) == limits.margin_side**2
            and all(trie.is_safe_to_walk() for trie in tries)
            and all(runs_fit(trie.units.view(UNIT)["value"].data, len(entries)) for trie in tries)
            and self.unknown.min(initial=0) >= 0
            and runs_fit(self.unknown.data, len(entries))
            and max(entries["left_id"].max(), self.new_lefts.max(initial=0)).item() < limits.left_ids
            and max(entries["right_id"].max(), self.new_rights.max(initial=0)).item()
            < len(self.costs) // limits.left_ids
        )


class Rules(Protocol):
    """A named tuple of the further arrays that one analyser needs. By default each is empty, and has its type."""

    def __init__(self, *arrays: NDArray[np.generic]) -> None: ...

    def __iter__(self) -> Iterator[NDArray[np.generic]]: ...

    def are_safe_with(self, tables: LatticeTables) -> bool:
        """Whether every index in these arrays is in bounds. `tables` have been checked."""


def continued(system: A, user: A) -> A:
    """The system dictionary's tables or rules, with the user dictionaries' after them."""
    pairs: Iterator[Any] = zip(system, user, strict=True)
    arrays = [np.concatenate(pair) if all(map(len, pair)) else max(pair, key=len) for pair in pairs]
    return type(system)(*arrays)
