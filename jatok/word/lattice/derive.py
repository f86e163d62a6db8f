"""Derives the lattice's tables from any analyser's words and costs."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jatok.flat.cpython import NATIVE_UTF32
from jatok.flat.records import record_type
from jatok.flat.text_buffers import code_points
from jatok.flat.trie import Ints, build_trie, count_codes, grow_tree
from jatok.system.hashing import checksum_of
from jatok.system.memory import forget_pages
from jatok.word.lattice.paths import ENTRY, MAX_ENTRIES, MAX_RUN_ENTRIES, Limits, biased, pack_runs
from jatok.word.lattice.tables import MAX_NODES_PER_END, MAX_WORD_CHARS, LatticeTables

Numbers = NDArray[Any]  # whole numbers, of whichever width a file or NumPy gives
Ids = NDArray[np.uint16]
Costs = NDArray[np.int16]

IDS_AND_COST = record_type(left=np.uint16, right=np.uint16, cost=np.int16)  # an entry as an analyser's files have it
_RIGHT_IDS_WITH_MARGINS = 1024  # the most frequent; a node with a rarer id is never dropped
_BLOCK = 64  # rows handled together, to stay within the processor's cache
# Such phrases fill much of any text, which a dictionary does not show: です and を are just one word each there.
_COMMON_PHRASES = (
    "のは、のが、のを、には、では、とは、にも、でも、からの、までに、への、などを、として、について、によって、"
    "における、ということです。しています。していた。されている。させられる。することができる。となった。"
    "になりました。である。であった。があります。ではありませんでした。しなければならない。なかったので、"
    "でしょうか。だと思います。そうなんですね。それは、これも、その、この、ような、ために、したら、なら、なくて、"
    "たいけど、じゃないよ。いいですよね。やってみてください。行って見る。言われて来た。出してしまう。"
    "お二人さん。第三十年一月一日。的な。"
)


class NotModelled(Exception):
    """The dictionary does something that only the analyser's own library reproduces."""


class Keys(NamedTuple):
    """Surfaces as `codes[begins[i]:ends[i]]`, each with `counts[i]` entries from `firsts[i]`."""

    codes: Ints
    begins: Ints
    ends: Ints
    firsts: Ints
    counts: Ints

    @classmethod
    def from_terminated(cls, codes: Ints, firsts: Ints, counts: Ints) -> "Keys":
        """From surfaces that are each followed by a 0."""
        ends = np.flatnonzero(codes == 0).astype(np.int32)
        return cls(codes, np.concatenate(([0], ends + 1))[:-1].astype(np.int32), ends, firsts, counts)

    def texts(self) -> list[str]:
        chars = "".join(map(chr, self.codes.tolist()))
        return [chars[begin:end] for begin, end in zip(self.begins.tolist(), self.ends.tolist(), strict=True)]


class UnknownWords(NamedTuple):
    """Each kind of unknown word has `counts[i]` entries from `firsts[i]`."""

    firsts: Ints
    counts: Ints
    longest: int  # in characters
    nodes_per_end: int  # the most that can end at one position


def derive_lattice(
    keys: Keys, unknown: UnknownWords, entries: NDArray[np.void], costs: NDArray[np.int16]
) -> tuple[LatticeTables, Ints]:
    """The tables, and for each of their entries its place in `entries`.

    `entries` are `IDS_AND_COST`. `costs` is indexed by [left id, right id of the word before].
    """
    # A run is the entries of one surface, or those for one kind of unknown word.
    firsts = np.concatenate((keys.firsts, unknown.firsts))
    counts = np.concatenate((keys.counts, unknown.counts))
    weights = np.concatenate((_estimate_frequencies(keys), np.full(len(unknown.counts), 0.01, np.float32)))
    room = _room_for(keys, counts, 0, unknown.longest, unknown.nodes_per_end)
    costs, lefts, rights = _compact_costs(costs, entries[ranges(firsts, counts)], np.repeat(weights, counts))
    # Frequent surfaces go first, to lie together in the processor's cache.
    laid_out, runs, origins = _lay_out(entries, firsts, counts, np.argsort(-weights, kind="stable"), lefts, rights, 0)
    del firsts, counts, weights
    trie = build_trie(keys.codes, keys.begins, keys.ends, runs[: len(keys.counts)])
    margins = _derive_margins(costs)
    limits = np.array(Limits(costs.shape[1], len(margins), *room), np.int32)
    unknown_runs = runs[len(keys.counts) :].copy()
    return LatticeTables(*trie, laid_out, unknown_runs, costs.ravel(), margins.ravel(), limits, lefts, rights), origins


def derive_user_lattice(
    system: LatticeTables, lexicons: Sequence[tuple[Keys, NDArray[np.void]]]
) -> tuple[LatticeTables, Numbers]:
    """The tables of user dictionaries, each given as its keys and entries. Among them, an earlier one wins a tie.

    The second result has, for each entry of the tables, its place among all the given entries.
    """
    keys, places = _merged([own for own, _ in lexicons], [len(entries) for _, entries in lexicons])
    entries = np.concatenate([entries for _, entries in lexicons])[places]
    limits, entries_before = system.named_limits, len(system.entries.view(ENTRY))
    room = _room_for(keys, keys.counts, entries_before, limits.longest_word, limits.nodes_per_end)
    order = np.arange(len(keys.counts))
    laid_out, runs, origins = _lay_out(
        entries, keys.firsts, keys.counts, order, system.new_lefts, system.new_rights, entries_before
    )
    labels, units = build_trie(keys.codes, keys.begins, keys.ends, runs)
    wider = np.array(Limits(limits.left_ids, limits.margin_side, *room), np.int32)
    return LatticeTables(entries=laid_out, limits=wider, user_labels=labels, user_units=units), places[origins]


def _merged(lexicons: Sequence[Keys], entry_counts: Sequence[int]) -> tuple[Keys, Numbers]:
    """Distinct surfaces, and the order of all the lexicons' entries in which those of each surface lie together."""
    entries_before = np.cumsum([0, *entry_counts], dtype=np.int32)
    keys = Keys.from_terminated(
        np.concatenate([own.codes for own in lexicons]),
        np.concatenate([own.firsts + before for own, before in zip(lexicons, entries_before, strict=False)]),
        np.concatenate([own.counts for own in lexicons]),
    )
    as_labels = np.arange(keys.codes.max(initial=0) + 1, dtype=np.int32)
    nodes = grow_tree(as_labels, keys.codes, keys.begins, keys.ends)[2]  # equal surfaces end at the same node
    _, distinct, surfaces = np.unique(nodes, return_index=True, return_inverse=True)
    counts = np.bincount(surfaces, keys.counts).astype(np.int32)
    order = np.argsort(surfaces, kind="stable")
    firsts = np.cumsum(counts, dtype=np.int32) - counts
    merged = Keys(keys.codes, keys.begins[distinct], keys.ends[distinct], firsts, counts)
    return merged, ranges(keys.firsts[order], keys.counts[order])


def _room_for(keys: Keys, counts: Ints, other_entries: int, other_longest: int, other_nodes: int) -> tuple[int, int]:
    """The longest word and the most nodes at one end, with those of other words. Raises if they are too many."""
    # The words that end at one position differ in length, so at worst each length brings its largest run.
    lengths = keys.ends - keys.begins
    most_by_length = np.zeros(int(lengths.max(initial=other_longest)) + 1, np.int32)
    np.maximum.at(most_by_length, lengths, keys.counts)
    longest_word, nodes_per_end = len(most_by_length) - 1, int(most_by_length.sum()) + other_nodes
    too_many = counts.max(initial=0) > MAX_RUN_ENTRIES or other_entries + counts.sum() > MAX_ENTRIES
    if too_many or nodes_per_end > MAX_NODES_PER_END or longest_word > MAX_WORD_CHARS:
        raise NotModelled("its dictionary has too many entries, or a word that is too long")
    return longest_word, nodes_per_end


def _lay_out(
    entries: NDArray[np.void], firsts: Ints, counts: Ints, order: Numbers, lefts: Ids, rights: Ids, entries_before: int
) -> tuple[NDArray[np.uint16], Ints, Ints]:
    """The useful entries with their new ids and their runs in this order, each run packed, and each entry's origin."""
    # Each run is reversed, because the analysers give a tie to the earlier entry and the tables to the later.
    origins = ranges(firsts[order[::-1]], counts[order[::-1]])[::-1].astype(np.int32)
    laid_out = np.empty(len(origins), ENTRY)
    laid_out["left_id"], laid_out["right_id"] = lefts[entries["left"][origins]], rights[entries["right"][origins]]
    laid_out["biased_cost"] = biased(entries["cost"][origins])
    run_of_entry = np.repeat(np.arange(len(order), dtype=np.int32), counts[order])
    useful = _unbeaten(run_of_entry, laid_out)
    sizes = np.bincount(run_of_entry[useful])
    runs = np.empty(len(order), np.int32)
    runs[order] = pack_runs(entries_before + np.cumsum(sizes) - sizes, sizes)
    return laid_out.compress(useful).view(np.uint16), runs, origins[useful]


def ranges(firsts: Numbers, counts: Numbers) -> Numbers:
    """`range(first, first + count)` for each pair, end to end."""
    indices: Numbers = np.repeat(firsts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    return indices


def spell_keys(parents: Ints, labels: NDArray[np.uint8], root: int, key_ends: Ints, longest: int) -> bytes | None:
    """The keys of an analyser's trie, each with a NUL after it, found by climbing from where they end to the root.

    Each node has a parent, or -1, and the byte that leads to it. None if a key has no way to the root within `longest`.
    """
    sizes = np.zeros(len(key_ends), np.int32)
    keys, nodes = np.arange(len(key_ends), dtype=np.int32), key_ends
    depth = 0
    while len(nodes):
        nodes, depth = parents[nodes], depth + 1
        if nodes.min() < 0 or depth > longest:
            return None
        sizes[keys] = depth
        keys, nodes = keys[nodes != root], nodes[nodes != root]
    spelled = np.zeros(int(sizes.sum()) + len(sizes), np.uint8)
    places, nodes = np.cumsum(sizes + 1) - 2, key_ends
    while len(nodes):  # now that the sizes give each key its place, climb again and write it backwards
        spelled[places] = labels[nodes]
        nodes = parents[nodes]
        places, nodes = places[nodes != root] - 1, nodes[nodes != root]
    return spelled.tobytes()


def _estimate_frequencies(keys: Keys) -> NDArray[np.float32]:
    """Roughly how often each surface occurs in text, by its characters and by a sample. Only speed depends on it."""
    counts = count_codes(keys.codes)
    counts[0] = 0
    shares = ((counts + 1) / (counts.sum() + 1)).astype(np.float32)
    shares[0] = 1  # for the 0 after each surface
    frequencies: NDArray[np.float32] = np.multiply.reduceat(shares[keys.codes], keys.begins)
    in_sample = np.isin(np.arange(len(counts)), code_points(f"{_COMMON_PHRASES}\0"))
    short = np.flatnonzero(np.logical_and.reduceat(in_sample[keys.codes], keys.begins) & (keys.ends - keys.begins <= 3))
    surfaces = (keys.codes[keys.begins[key] : keys.ends[key]].tobytes().decode(NATIVE_UTF32) for key in short)
    frequencies[short] += np.fromiter(map(_COMMON_PHRASES.count, surfaces), np.float32) / (3 * len(_COMMON_PHRASES))
    return frequencies


def _unbeaten(runs: Numbers, entries: NDArray[np.void]) -> NDArray[np.bool_]:
    """Of a surface's entries with the same ids, such as one word's readings, only the cheapest can win."""
    columns = (runs, entries["left_id"], entries["right_id"])
    groups = np.ravel_multi_index(columns, [int(column.max(initial=0)) + 1 for column in columns])  # three in one
    order = np.lexsort((~entries["biased_cost"], groups))  # each group ends with its winner
    groups.sort()
    unbeaten = np.ones(len(order), np.bool_)
    unbeaten[order[:-1]] = groups[:-1] != groups[1:]
    return unbeaten


def _compact_costs(costs: Costs, entries: NDArray[np.void], weights: NDArray[np.float32]) -> tuple[Costs, Ids, Ids]:
    """A smaller matrix whose busy part lies together, and the new number of each left id and of each right id.

    `costs` is indexed by [left id, right id of the word before], and the result the other way round. Ids that no entry
    has are kept, as a user dictionary may have them.
    """
    # A surface's entries are weighed at one time. So a left id goes beside the others of its most frequent surface.
    left_weights = np.zeros(len(costs), np.float32)
    np.maximum.at(left_weights, entries["left"], weights)
    new_lefts, lefts = _renumber(_rows(costs), left_weights)
    new_rights, rights = _renumber(_rows(costs.T), np.bincount(entries["right"], weights, costs.shape[1]))
    compact = np.empty((len(rights), len(lefts)), np.int16)
    for first in range(0, len(lefts), _BLOCK):
        forget_pages(costs)
        compact[:, first : first + _BLOCK] = costs[lefts[first : first + _BLOCK]].T[rights]
    return compact, new_lefts, new_rights


def _rows(matrix: Costs) -> Iterator[Costs]:
    for first in range(0, len(matrix), _BLOCK):
        # The first copy reads a transposed matrix in the order of its memory, which is many times quicker.
        yield from np.ascontiguousarray(matrix[first : first + _BLOCK].copy("K"))


def _renumber(rows: Iterator[Costs], weights: NDArray[np.generic]) -> tuple[Ids, NDArray[np.intp]]:
    """The new number of each row, and the rows that are kept. Equal rows merge; 0 stays first, then the heaviest."""
    seen: dict[str, int] = {}
    first_equal = np.array([seen.setdefault(checksum_of(row.tobytes()), at) for at, row in enumerate(rows)])
    totals = np.bincount(first_equal, weights.astype(np.float64))
    kept = np.array(sorted(seen.values(), key=lambda row: (row != 0, -totals[row])))
    numbers = np.zeros(len(first_equal), np.uint16)
    numbers[kept] = np.arange(len(kept))
    return numbers[first_equal], kept


def _derive_margins(costs: Costs) -> NDArray[np.uint16]:
    """For each two rows, the most by which the second is cheaper in any column. Rarer ids get the largest margin."""
    rows = costs[:_RIGHT_IDS_WITH_MARGINS]
    margins = np.full((len(rows) + 1, len(rows) + 1), np.iinfo(np.uint16).max, np.uint16)
    differences_fit = int(rows.max()) - int(rows.min()) <= np.iinfo(np.int16).max
    wide = rows if differences_fit else rows.astype(np.int32)
    for begin in range(0, len(rows), _BLOCK):
        block = wide[begin : begin + _BLOCK]
        end = begin + len(block)
        for row in range(end):
            differences = wide[row] - block
            margins[row, begin:end] = differences.max(axis=1, initial=0)
            margins[begin:end, row] = -differences.min(axis=1, initial=0)
    return margins
