"""Keeps the cheapest paths through the words of a text while the text is read from left to right.

A path costs the sum of its words' costs, plus a cost for each two neighbours that depends on the first one's
right id and the second one's left id. A proposed word becomes a *node*, which continues the cheapest path to
its start and waits in the *bucket* for its end. When the search gets there, the nodes that could still be on
the best path become the *survivors*, which the next words connect to. The *history* has a step for each
survivor, to read the best path back from.

MeCab gives a tie to the word that was added last, and needs only the words' bounds. Sudachi gives it to the first,
and needs each word's entry. The methods with a `remembers` argument do either, and the compiler makes a copy for each.
"""

from typing import NamedTuple

import cython
import numpy as np
from numpy.typing import NDArray

from jatok.flat.buffer import UNKNOWN_WORD, WORD, Buffer, Spans, grown
from jatok.flat.records import record_rows, record_type, records
from jatok.flat.trie import PrefixSearch

ENTRY = record_type(left_id=np.uint16, right_id=np.uint16, biased_cost=np.uint16)
# `first_link` leads to the first survivor at the word's start, and `key` says how many further its own is.
# `word` is its right id or, where entries are remembered, its entry.
_NODE = record_type(key=np.int64, first_link=np.int32, word=np.int32)
_BUCKET = record_type(cheapest=np.int64, count=np.int64)  # its cheapest node's cost, tagged with its right id
_SURVIVOR = record_type(key=np.int64, costs_row=np.int64)  # where the costs for its right id start
_STEP = record_type(end=np.int32, link=np.int32)

_NO_PATH = 2**62  # dearer than any path


class Limits(NamedTuple):
    """The sizes that a dictionary's tables have, and that the search needs room for."""

    left_ids: int  # the length of a row of `costs`
    margin_side: int  # the number of rows of `margins`, and of columns
    longest_word: int  # in characters
    nodes_per_end: int  # the most words that can end at one position


class Paths:
    """The paths so far. It knows nothing of characters: its caller says which words there are.

    `LatticeTables` explains the three arrays.
    """

    def __init__(
        self, entries: NDArray[np.uint16], costs: memoryview, margins: memoryview, limits: Limits, remembers: bool
    ) -> None:
        self.remembers_entries = remembers
        self.step_entries = Buffer()  # the entry of each step in the history
        self.entries = records(entries.view(ENTRY))
        self.costs = costs
        self.left_ids = limits.left_ids
        self.margins = margins
        self.margin_side = limits.margin_side
        self.rare_id = limits.margin_side - 1
        # No word ends further ahead than the longest is long, so that many buckets, used in turn, are enough.
        buckets = np.zeros(2 ** limits.longest_word.bit_length(), _BUCKET)
        buckets["cheapest"] = _NO_PATH
        self.buckets = records(buckets)
        self.last_bucket = len(buckets) - 1
        self.bucket_size = limits.nodes_per_end
        self.nodes = record_rows(np.empty((len(buckets), self.bucket_size), _NODE))
        self.survivors = records(np.empty(self.bucket_size, _SURVIVOR))
        self._adopt_history(np.empty(256, _STEP))

    def _adopt_history(self, array: NDArray[np.void]) -> None:
        self.history_array = array
        self.history = records(array)
        self.history_capacity = len(array)
        if self.remembers_entries:
            self.step_entries.size = self.step_entries.capacity  # so that growing keeps them all
            self.step_entries.reserve(len(array) - self.step_entries.size)

    def _grow_history(self, needed: int) -> int:
        with cython.gil:
            self._adopt_history(grown(self.history_array, self.history_size, needed))
        return 0

    def start(self, position: int) -> None:
        """Begins a text. Its start is a survivor that costs nothing and has the right id 0."""
        self.survivors[0].key = _with_rank(0, 0)
        self.survivors[0].costs_row = 0
        self._restart_history(position)
        self.furthest_end = position

    def _restart_history(self, position: int) -> None:
        self.history[0].end = position
        self.history_size = 1
        self.first_survivor = 0  # its place in the history, where the other survivors follow it
        self.survivor_count = 1

    def _bucket_at(self, position: int) -> int:
        return position & self.last_bucket  # a quick remainder, as the number of buckets is a power of two

    def drop_words_ending_at(self, position: int) -> None:
        self.buckets[self._bucket_at(position)].count = 0
        self.buckets[self._bucket_at(position)].cheapest = _NO_PATH

    def add_words(self, end: int, run: int, unknown: bool) -> None:
        """Makes a node for each of a run of entries, as a word from the survivors' position to `end`."""
        self._add_nodes(end, run, unknown, False)

    def add_entries(self, end: int, run: int) -> None:
        """`add_words`, where entries are remembered."""
        self._add_nodes(end, run, False, True)

    def _add_nodes(self, end: int, run: int, unknown: bool, remembers: bool) -> None:
        bucket = self._bucket_at(end)
        waiting = self.buckets[bucket].count
        cheapest = self.buckets[bucket].cheapest
        # Sound tables never overfill a bucket. This keeps damaged ones from writing past it.
        count = min(_run_count(run), self.bucket_size - waiting)
        first_link = _link(self.first_survivor, unknown)
        for nth in range(count):
            index = _run_first(run) + (count - 1 - nth if remembers else nth)
            entry = self.entries[index]
            key = _plus(self._cheapest_key(entry.left_id), _word_cost(entry.biased_cost))
            self.nodes[bucket][waiting + nth].key = key
            self.nodes[bucket][waiting + nth].first_link = first_link
            self.nodes[bucket][waiting + nth].word = index if remembers else entry.right_id
            cheapest = min(cheapest, _tagged(_cost_of(key), entry.right_id))
        self.buckets[bucket].count = waiting + count
        self.buckets[bucket].cheapest = cheapest
        self.furthest_end = max(self.furthest_end, end)

    def entries_of(self, run: int) -> tuple[int, int]:
        """The first and the last entry of a run."""
        return _run_first(run), _run_first(run) + _run_count(run) - 1

    def best_path_to(self, entry: int) -> tuple[int, int]:
        """For a word that starts here: the cost of the cheapest path that ends with it, and its step before."""
        key = self._cheapest_key(self.entries[entry].left_id)
        return _cost_of(key) + _word_cost(self.entries[entry].biased_cost), self.first_survivor + _rank_of(key)

    def add_node(self, end: int, entry: int, cost: int, previous: int) -> None:
        """Makes a node from what `best_path_to` said at an earlier position."""
        bucket = self._bucket_at(end)
        waiting = self.buckets[bucket].count
        if waiting == self.bucket_size:  # only with damaged tables
            return
        self.nodes[bucket][waiting].key = _with_rank(_tagged(cost, 0), 0)
        self.nodes[bucket][waiting].first_link = _link(previous, False)
        self.nodes[bucket][waiting].word = entry
        self.buckets[bucket].count = waiting + 1
        self.buckets[bucket].cheapest = min(self.buckets[bucket].cheapest, _tagged(cost, self.entries[entry].right_id))

    def _cheapest_key(self, left_id: int) -> int:
        """The cheapest way to connect a word with this left id to a survivor."""
        best = _NO_PATH
        for rank in range(self.survivor_count):
            survivor = self.survivors[rank]
            best = min(best, _plus(survivor.key, self.costs[survivor.costs_row + left_id]))
        return best

    def advance(self, position: int, prefixes: PrefixSearch, offset: int) -> int:
        """Adds the words that `prefixes` found at `offset`, then moves to the next place where any word ends."""
        for nth in range(prefixes.counts[offset]):
            match = prefixes.matches[nth][offset]
            self._add_nodes(match.end, match.value, False, False)
        return self._move_on(position, False)

    def has_words_after(self, position: int) -> bool:
        ahead = 1
        while ahead <= self.last_bucket and self.buckets[self._bucket_at(position + ahead)].count == 0:
            ahead += 1
        return ahead <= self.last_bucket

    def move_on(self, position: int) -> int:
        """Moves to the next place where any word ends, where entries are remembered."""
        return self._move_on(position, True)

    def _move_on(self, position: int, remembers: bool) -> int:
        position += 1
        while self.buckets[self._bucket_at(position)].count == 0:
            position += 1
        self._choose_survivors(position, remembers)
        return position

    def _choose_survivors(self, position: int, remembers: bool) -> int:
        """Empties a bucket. A node survives unless it trails the cheapest by more than a next word could make up."""
        bucket = self._bucket_at(position)
        count = self.buckets[bucket].count
        best_cost = _cost_of(self.buckets[bucket].cheapest)
        margins_row = min(_tag_of(self.buckets[bucket].cheapest), self.rare_id) * self.margin_side
        self.drop_words_ending_at(position)
        first = self.history_size
        if first + count > self.history_capacity:
            self._grow_history(first + count)
        kept = 0
        for nth in range(count):
            node = self.nodes[bucket][count - 1 - nth if remembers else nth]
            right_id = self.entries[node.word].right_id if remembers else node.word
            # Every node is written, and the next overwrites it unless `kept` rises. An `if` would be slower.
            self.survivors[kept].key = _with_rank(node.key, kept)
            self.survivors[kept].costs_row = right_id * self.left_ids
            self.history[first + kept].end = position
            self.history[first + kept].link = _moved_on(node.first_link, _rank_of(node.key))
            if remembers:
                self.step_entries.data[first + kept] = node.word
            kept += _cost_of(node.key) - best_cost <= self.margins[margins_row + min(right_id, self.rare_id)]
        self.first_survivor = first
        self.survivor_count = kept
        self.history_size = first + kept
        return 0

    def can_settle(self, position: int) -> bool:
        """Whether every path goes through one word, so that no later text can change the words up to it."""
        return self.survivor_count == 1 and self.furthest_end <= position

    def take_words(self, spans: Spans, is_last: bool) -> int:
        """Pushes the best path, at the end of the text or where it can settle, and forgets it.

        Where entries are remembered, a span's kind is its entry.
        """
        # The end of a text connects like a word with the left id 0.
        last = self.first_survivor + (_rank_of(self._cheapest_key(0)) if is_last else 0)
        self._push_path(spans, last)
        if self.remembers_entries:
            self._note_entries(spans, last)
        self._restart_history(self.history[last].end)
        return 0

    def _note_entries(self, spans: Spans, place: int) -> None:
        at = spans.size
        while place > 0:
            at -= 1
            spans.data[at].kind = self.step_entries.data[place]
            place = _previous(self.history[place].link)

    def _push_path(self, spans: Spans, last: int) -> int:
        """Pushes a path's words. The history leads backwards, so it counts them, and then fills them from the last."""
        words = 0
        place = last
        while place > 0:
            words += 1
            place = _previous(self.history[place].link)
        spans.reserve(words)
        spans.size += words
        at = spans.size
        place = last
        while place > 0:
            step = self.history[place]
            place = _previous(step.link)
            at -= 1
            spans.data[at].begin = self.history[place].end
            spans.data[at].end = step.end
            spans.data[at].kind = UNKNOWN_WORD if _is_unknown(step.link) else WORD
        return 0


# The functions below pack and unpack numbers. They are here because Cython inlines only within a module.

# A run is the entries of one surface, which lie together. It is one number, to be a value in the trie.
MAX_ENTRIES = 2**23 - 1
MAX_RUN_ENTRIES = 2**8 - 1


def pack_runs(firsts: NDArray[np.intp], counts: NDArray[np.intp]) -> NDArray[np.intp]:
    return firsts << 8 | counts


def _run_first(run: int) -> int:
    return run >> 8


def _run_count(run: int) -> int:
    return run & 0xFF


def runs_fit(runs: memoryview, entry_count: int) -> bool:
    """Whether each run has at least one entry, and none outside the table. A negative number is no run."""
    for at in range(len(runs)):
        count = _run_count(runs[at])
        if (runs[at] >= 0) & ((count == 0) | (_run_first(runs[at]) + count > entry_count)):
            return False
    return True


def biased(costs: NDArray[np.int16]) -> NDArray[np.int32]:
    """Word costs as an entry stores them, which is never negative."""
    return costs.astype(np.int32) + 0x8000


def _word_cost(biased_cost: int) -> int:
    return biased_cost - 0x8000


def _tagged(cost: int, tag: int) -> int:
    """A cost with a 16-bit tag below it, so that one `min` finds both the lowest cost and whose it is."""
    return cost * 0x10000 + tag


def _cost_of(tagged: int) -> int:
    return tagged >> 16


def _tag_of(tagged: int) -> int:
    return tagged & 0xFFFF


def _plus(tagged: int, cost: int) -> int:
    return tagged + _tagged(cost, 0)


def _with_rank(tagged: int, rank: int) -> int:
    """A key: a path's cost, tagged with which survivor it goes through. Tags count down, so the last wins a tie."""
    return (tagged | 0xFFFF) - rank


def _rank_of(key: int) -> int:
    return 0xFFFF - _tag_of(key)


def _link(previous: int, unknown: int) -> int:
    """The place of the step before and whether this word is unknown, in one number to keep the history small."""
    return 2 * previous + unknown


def _moved_on(link: int, places: int) -> int:
    return link + _link(places, 0)


def _previous(link: int) -> int:
    return link >> 1


def _is_unknown(link: int) -> bool:
    return link & 1 != 0
