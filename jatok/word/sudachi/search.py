"""Cuts text into the words that SudachiPy would, using tables derived from its dictionary.

It searches a rewritten text, joins some words of the best path, and in modes A and B cuts others into their parts.
"""

from collections.abc import Callable, Sequence

import cython
import numpy as np

from jatok.flat.buffer import UNKNOWN_WORD, WORD
from jatok.flat.records import record_type, records
from jatok.flat.text_buffers import TextBuffers
from jatok.word.lattice.paths import Paths
from jatok.word.lattice.search import Lattice
from jatok.word.lattice.tables import LatticeTables
from jatok.word.splitters import Segment
from jatok.word.sudachi.joining import Joiner
from jatok.word.sudachi.rewriting import RewrittenText
from jatok.word.sudachi.rules import (
    CUTS_A,
    CUTS_B,
    HAS_PARTS,
    IN_ASCII,
    IS_UNKNOWN,
    JOINED_KNOWN,
    LAST_RESORT,
    LIST_KINDS,
    TRIMS,
    SudachiRules,
)
from jatok.word.sudachi.spelling import Speller

# A word's end and entry, the cost of the cheapest path that ends with it, and that path's step before.
_HELD_WORD = record_type(cost=np.int64, end=np.int32, entry=np.int32, previous=np.int32)
_CAPACITY = 128  # only the present run's end and the next boundary can be waited for, each by a few dozen entries


class SudachiLattice(Lattice):
    """Searches in one split mode."""

    def __init__(self, tables: LatticeTables, rules: SudachiRules, mode: str) -> None:
        super().__init__(tables, remembers_entries=True)
        self.text = RewrittenText(rules)
        self.long_words = LongWords(self.paths, tables.named_limits.longest_word)
        self.joiner = Joiner(tables, rules, self.text, self.paths)
        self.cut_trait = 0 if mode == "C" else HAS_PARTS
        self.cut_list = CUTS_A if mode == "A" else CUTS_B
        self.speller = Speller(rules, self.text, self.joiner)
        self.style = 0
        self.library: Callable[[str], Sequence[Segment]] | None = None
        self.spellings: list[str | None] | None = None

    def cut(
        self, buffers: TextBuffers, style: int, library: Callable[[str], Sequence[Segment]], keeps_written: bool
    ) -> list[str | None] | None:
        """`split` in a style. `library` takes any text with a NUL, as SudachiPy's trie can step over one by accident.

        With `keeps_written`, each word stays as it is written, and the result has the spelling of each span.
        """
        self.style, self.library = style, library
        spellings: list[str | None] | None = [] if keeps_written else None
        self.spellings = spellings
        self.split(buffers)
        self.library = self.spellings = None
        if spellings is not None:
            spellings += [None] * (buffers.spans.size - len(spellings))
        return spellings

    def _frees_gil(self) -> bool:
        return self.spellings is None

    def _split_span(self, buffers: TextBuffers, begin: int, end: int) -> int:
        if self.text.load(buffers, begin, end):
            return self._ask_library(buffers, begin, end)
        self.joiner.words.size = self.boundary = 0
        return self._search(buffers, self.text.chars, 0, self.text.size)

    def _propose_words(self, buffers: TextBuffers, position: int, stop: int, end: int) -> int:
        while position < stop:
            if self.long_words.count:
                self.long_words.release(position)
            has_word = self._add_dictionary_words(position)
            classes = self.text.unknown_classes(position, has_word)
            if classes:
                has_word = self._add_unknown_words(position, classes) or has_word
            if not has_word:
                self._add_unknown(position, self._next_boundary(position), LAST_RESORT)
            if self.long_words.count and not self.paths.has_words_after(position):
                position = self.long_words.nearest_end() - 1
                self.long_words.release(position)
            position = self.paths.move_on(position)
        return position

    def _add_dictionary_words(self, position: int) -> bool:
        has_word = False
        offset = position - self.block_begin
        for nth in range(self.prefixes.counts[offset]):
            match = self.prefixes.matches[nth][offset]
            if self.text.is_boundary(match.end):
                self.paths.add_entries(match.end, match.value)
                has_word = True
        return has_word

    def _add_unknown_words(self, position: int, classes: int) -> bool:
        has_word = False
        for word_class in range(LAST_RESORT):
            if classes & (1 << word_class):
                if self.text.class_rules[word_class].group:
                    self._add_unknown(position, self.text.run_ends.data[position], word_class)
                    has_word = True
                for end in range(position + 1, self.text.last_short_end(position, word_class) + 1):
                    self._add_unknown(position, end, word_class)
                    has_word = True
        return has_word

    def _add_unknown(self, position: int, end: int, kind: int) -> None:
        if end - position <= self.long_words.reach:
            self.paths.add_entries(end, self.unknown_runs[kind])
        else:
            self.long_words.hold(end, self.unknown_runs[kind])

    def _next_boundary(self, position: int) -> int:
        """The next place where a word may end. It is kept, so that a long stretch without one is read only once."""
        while self.boundary <= position or not self.text.is_boundary(self.boundary):
            self.boundary = max(self.boundary, position) + 1
        return self.boundary

    def _write_words(self, buffers: TextBuffers, is_last: bool) -> int:
        self.paths.take_words(self.joiner.words, is_last)
        if is_last or self.joiner.can_stop():
            if self.speller.has_forms:
                self.speller.note_words_before_joining()
            self.joiner.join()
            for at in range(self.joiner.words.size):
                word = self.joiner.words.data[at]
                self._write_parts(buffers, word.begin, word.end, word.kind)
            self.joiner.words.size = 0
        return 0

    def _write_parts(self, buffers: TextBuffers, begin: int, end: int, entry: int) -> int:
        traits = self.joiner.traits[entry] if entry >= 0 else 0 if entry == JOINED_KNOWN else IS_UNKNOWN
        first = stop = 0
        if traits & self.cut_trait:
            first = self.joiner.list_starts[LIST_KINDS * entry + self.cut_list]
            stop = self.joiner.list_starts[LIST_KINDS * entry + self.cut_list + 1]
        if first >= stop:
            is_spelled = self.speller.has_forms and self.speller.spell_word(begin, end, entry, self.style)
            return self._write(buffers, begin, end, UNKNOWN_WORD if traits & IS_UNKNOWN else WORD, is_spelled)
        part_begin = begin
        for place in range(first, stop):
            cut = max(part_begin, min(begin + self.joiner.lists[place], end))  # damaged tables may say anything
            is_spelled = self.speller.has_forms and self.speller.spell_part(place, self.style)
            self._write(buffers, part_begin, cut, WORD, is_spelled)
            part_begin = cut
        return 0

    def _write(self, buffers: TextBuffers, begin: int, end: int, kind: int, is_spelled: bool) -> int:
        """Pushes the characters of the buffers that `begin:end` of the rewritten text came from, which may be none."""
        begin, end = self.text.sources.data[begin], self.text.sources.data[end]
        if (is_spelled or self.style & IN_ASCII) and self.speller.differs(buffers, begin, end, is_spelled, self.style):
            if self.style & TRIMS and not self.speller.trim():
                return 0
            return self._push_spelled(buffers, begin, end, kind)
        if self.style & TRIMS:
            while begin < end and buffers.is_space(begin):
                begin += 1
            while begin < end and buffers.is_space(end - 1):
                end -= 1
            if begin == end:
                return 0
        return buffers.spans.push(begin, end, kind)

    def _push_spelled(self, buffers: TextBuffers, begin: int, end: int, kind: int) -> int:
        if self.spellings is None:
            return self.speller.push_in_place_of(buffers, begin, end, kind)
        with cython.gil:
            self.spellings += [None] * (buffers.spans.size - len(self.spellings))
            self.spellings.append(self.speller.spelling())
        return buffers.spans.push(begin, end, kind)

    def _ask_library(self, buffers: TextBuffers, begin: int, end: int) -> int:
        assert self.library is not None
        for word_begin, word_end, unknown, spelling in self.library(buffers.text(begin, end)):
            kind = UNKNOWN_WORD if unknown else WORD
            if spelling is None:
                buffers.spans.push(begin + word_begin, begin + word_end, kind)
            else:
                self.speller.spell_as(spelling)
                self._push_spelled(buffers, begin + word_begin, begin + word_end, kind)
        return 0


class LongWords:
    """Holds unknown words that end further ahead than `Paths` has buckets, as Sudachi does not limit their length.

    They stay in the order in which they were proposed, as that decides ties.
    """

    def __init__(self, paths: Paths, reach: int) -> None:
        self.paths = paths
        self.reach = reach
        self.held = records(np.empty(_CAPACITY, _HELD_WORD))
        self.count = 0

    def hold(self, end: int, run: int) -> None:
        """Keeps a word for each entry of a run. Of those with one end and entry, only the first cheapest can win."""
        self.paths.furthest_end = max(self.paths.furthest_end, end)
        first, entry = self.paths.entries_of(run)
        while entry >= first:
            cost, previous = self.paths.best_path_to(entry)
            rival = self._find(end, entry)
            if rival < self.count and cost < self.held[rival].cost:
                self._remove(rival)
                rival = self.count
            if rival == self.count and self.count < _CAPACITY:
                self.held[rival].cost = cost
                self.held[rival].end = end
                self.held[rival].entry = entry
                self.held[rival].previous = previous
                self.count += 1
            entry -= 1

    def _find(self, end: int, entry: int) -> int:
        at = 0
        while at < self.count and (self.held[at].end != end or self.held[at].entry != entry):
            at += 1
        return at

    def _remove(self, place: int) -> None:
        self.count -= 1
        for at in range(place, self.count):
            self.held[at] = self.held[at + 1]  # type: ignore[index]

    def nearest_end(self) -> int:
        end = self.held[0].end
        for at in range(1, self.count):
            end = min(end, self.held[at].end)
        return end

    def release(self, position: int) -> None:
        """Hands `paths` the words whose ends are within reach of a position."""
        at = 0
        while at < self.count:
            word = self.held[at]
            if word.end - position <= self.reach:
                self.paths.add_node(word.end, word.entry, word.cost, word.previous)
                self._remove(at)
            else:
                at += 1
