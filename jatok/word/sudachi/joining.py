"""Joins words of the best path as Sudachi does: first numerals, and then katakana."""

from jatok.flat.buffer import Buffer, Spans
from jatok.flat.trie import ROOT, Trie
from jatok.word.lattice.paths import Paths
from jatok.word.lattice.tables import LatticeTables
from jatok.word.sudachi.numbers import NumberReader
from jatok.word.sudachi.rewriting import RewrittenText
from jatok.word.sudachi.rules import (
    IS_COMMA,
    IS_NUMERAL,
    IS_PLAIN_NUMBER,
    IS_POINT,
    IS_UNKNOWN,
    JOINED_KNOWN,
    JOINED_NUMBER,
    JOINED_UNKNOWN,
    KATAKANA,
    LAST_RESORT,
    LIST_KINDS,
    NO_UNKNOWN_FROM,
    NUMBER,
    NUMERALS,
    SudachiRules,
)

_COMMA, _POINT = ord(","), ord(".")
_SHORTEST_KATAKANA_WORD = 3  # a shorter one is joined to its neighbours
_NOWHERE = -1
_SWALLOWED = -1  # in place of the entry of a word that has become part of an earlier one


class Joiner:
    """Joins some of `words`, which are spans of the rewritten text, whose kinds are their entries."""

    def __init__(self, tables: LatticeTables, rules: SudachiRules, text: RewrittenText, paths: Paths) -> None:
        self.words = Spans()
        self.text = text
        self.paths = paths
        self.number = NumberReader()
        self.numbers = Buffer()  # the normalised form of each joined number, with a 0 after it
        self.surfaces = Trie(tables.trie)
        self.user_surfaces = Trie(tables.user_trie) if len(tables.user_units) else None
        self.unknown_runs = tables.unknown.data
        self.traits = rules.traits.data
        self.list_starts = rules.list_starts.data
        self.lists = rules.lists.data

    def can_stop(self) -> bool:
        """Whether no later word can change how these words are joined."""
        last = self.words.size - 1
        return last >= 0 and not (self._is_all(last, NUMERALS | KATAKANA) or self._separator(last))

    def join(self) -> int:
        self.numbers.size = 0
        self.has_gaps = False
        self._join_numerals()
        self._close_gaps()
        self._join_katakana()
        self._close_gaps()
        return 0

    def _is_all(self, at: int, classes: int) -> bool:
        word = self.words.data[at]
        return self.text.classes.data[word.begin] & classes != 0 and self.text.is_all(word.begin, word.end, classes)

    def _traits_of(self, at: int) -> int:
        entry = self.words.data[at].kind
        return self.traits[entry] if entry >= 0 else IS_UNKNOWN  # a joined number

    def _merge(self, first: int, stop: int, entry: int) -> None:
        self.words.data[first].end = self.words.data[stop - 1].end
        self.words.data[first].kind = entry
        for at in range(first + 1, stop):
            self.words.data[at].kind = _SWALLOWED
            self.has_gaps = True

    def _close_gaps(self) -> None:
        if not self.has_gaps:
            return
        kept = 0
        for at in range(self.words.size):
            self.words.data[kept] = self.words.data[at]  # type: ignore[index]
            kept += self.words.data[at].kind != _SWALLOWED
        self.words.size = kept
        self.has_gaps = False

    # Numerals

    def _separator(self, at: int) -> int:
        """IS_COMMA, IS_POINT or 0. An unknown word's normalised form is its text."""
        if not self._traits_of(at) & IS_UNKNOWN:
            return self._traits_of(at) & (IS_COMMA | IS_POINT)
        word = self.words.data[at]
        code = self.text.chars.data[word.begin] if word.end - word.begin == 1 else 0
        return IS_COMMA if code == _COMMA else IS_POINT if code == _POINT else 0

    def _join_numerals(self) -> int:
        """Makes one word of each run of words that reads as a number.

        Where a separator spoils a number, that is read again with such separators barred, until other text comes.
        """
        first = _NOWHERE
        barred = at = 0
        while at < self.words.size:
            separator = self._separator(at)
            if separator & ~barred or self._is_all(at, NUMERALS):
                if first == _NOWHERE:
                    first = at
                    self.number.start()
                at += 1
                if not self._read_form(at - 1):
                    if self.number.bad_separator & ~barred:
                        barred |= self.number.bad_separator
                        at = first
                    first = _NOWHERE
            else:
                at = at + 1 if first == _NOWHERE else self._end_number(first, at)
                first = _NOWHERE
                barred &= separator
        if first != _NOWHERE:
            self._end_number(first, at)
        return 0

    def _read_form(self, at: int) -> bool:
        word = self.words.data[at]
        if self._traits_of(at) & IS_UNKNOWN:
            place = word.begin
            while place < word.end and self.number.read(self.text.chars.data[place]):
                place += 1
            return place == word.end
        place = self.list_starts[LIST_KINDS * word.kind + NUMBER]
        stop = self.list_starts[LIST_KINDS * word.kind + NUMBER + 1]
        while place < stop and self.number.read(self.lists[place]):
            place += 1
        return place >= stop

    def _end_number(self, first: int, stop: int) -> int:
        """Joins the words `first:stop`, less a separator at their end. Returns the word to go on from."""
        left_over = 0
        if not self.number.finish():
            if stop - first < 2 or not self.number.bad_separator & self._separator(stop - 1):
                return stop + 1
            left_over = 1
        if not self._traits_of(first) & IS_NUMERAL:
            return first + left_over + 2  # Sudachi goes on as if it had joined them, and so reads some again
        # Even one word becomes an unknown word, if the number is written otherwise than its normalised form.
        if stop - left_over - first > 1 or not self._traits_of(first) & IS_PLAIN_NUMBER:
            self._merge(first, stop - left_over, JOINED_NUMBER - self.numbers.size)
            self.number.write_normalized(self.numbers)
            self.numbers.push(0)
        return stop + 1

    # Katakana

    def _join_katakana(self) -> None:
        """Makes one word of neighbouring katakana words, if any of them is unknown or short."""
        first = 0
        while first < self.words.size:
            stop = first
            is_doubtful = False
            while stop < self.words.size and self._is_all(stop, KATAKANA):
                word = self.words.data[stop]
                if word.end - word.begin < _SHORTEST_KATAKANA_WORD or self._traits_of(stop) & IS_UNKNOWN:
                    is_doubtful = True
                stop += 1
            while first < stop and self.text.classes.data[self.words.data[first].begin] & NO_UNKNOWN_FROM:
                first += 1
            if is_doubtful and stop - first > 1:
                self._merge(first, stop, self._entry_for(first, stop))
            first = stop + 1

    def _cheapest_of(self, run: int) -> int:
        best, last = self.paths.entries_of(run)
        for entry in range(best + 1, last + 1):
            if self._cost_of(entry) <= self._cost_of(best):
                best = entry
        return best

    def _cost_of(self, entry: int) -> int:
        return self.paths.entries[entry].biased_cost

    def _cheaper(self, entry: int, later: int) -> int:
        return later if entry < 0 or self._cost_of(later) < self._cost_of(entry) else entry

    def _cheapest_in(self, surfaces: Trie, begin: int, end: int, rival: int) -> int:
        found_end, run = surfaces.find_longest(ROOT, self.text.chars, begin, end)
        return self._cheaper(rival, self._cheapest_of(run)) if found_end == end else rival

    def _entry_for(self, first: int, stop: int) -> int:
        """What the words `first:stop` become: the cheapest that the search proposed for just their characters, if any.

        SudachiPy 0.6 looks for none, and calls the result unknown only if one of the words is.
        """
        if self.text.is_old:
            while first < stop and not self._traits_of(first) & IS_UNKNOWN:
                first += 1
            return JOINED_UNKNOWN if first < stop else JOINED_KNOWN
        begin, end = self.words.data[first].begin, self.words.data[stop - 1].end
        entry = JOINED_UNKNOWN
        if self.text.is_boundary(end):
            if self.user_surfaces is not None:
                entry = self._cheapest_in(self.user_surfaces, begin, end, entry)
            entry = self._cheapest_in(self.surfaces, begin, end, entry)
        classes = self.text.unknown_classes(begin, True)
        for word_class in range(LAST_RESORT):
            is_whole_run = self.text.class_rules[word_class].group != 0 and end == self.text.run_ends.data[begin]
            is_proposed = is_whole_run or end <= self.text.last_short_end(begin, word_class)
            if classes & (1 << word_class) and is_proposed:
                entry = self._cheaper(entry, self._cheapest_of(self.unknown_runs[word_class]))
        return entry
