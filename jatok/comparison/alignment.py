"""The words of a segmentation, and where two segmentations of the same texts differ.

Positions count characters in the texts laid end to end.
"""

from collections.abc import Sequence

import cython
import numpy as np
from numpy.typing import NDArray

from jatok.flat.buffer import END_OF_SEQUENCE, UNKNOWN_WORD, Buffer
from jatok.flat.text_buffers import TextBuffers, text_of

KINDS = ("split", "merge", "crossing")

_SPLIT, _MERGE, _CROSSING = range(len(KINDS))

# Separators in a spelled-out disagreement. Unicode sets these code points aside for a program's own use.
_AFTER_WORD = 0xFDD0
_AFTER_SIDE = 0xFDD1
_AFTER_REGION = 0xFDD2
_REPLACEMENT = 0xFFFD  # spells one of those three where a text holds it anyway

_UNK = -1  # where the characters of an [UNK] token begin, which sets it apart from a real token

_MULTIPLIER = 0x9E3779B97F4A7C15  # odd, and with its bits well mixed
_ALL_BITS = 2**64 - 1


class Words:
    """Each word's start and end and, if a tokenizer found it, its normalised characters."""

    def __init__(self) -> None:
        self.starts = Buffer()
        self.ends = Buffer()
        self.lengths = Buffer()
        self.begins = Buffer()  # in `chars`
        self.chars = Buffer()
        self.counts_by_text = Buffer()
        self.unknown = Buffer()  # the numbers of the words that the dictionary lacks
        self.pieces = Buffer()  # if the words were cut into tokens, how many each word became

    def add(self, start: int, end: int) -> None:
        self._reserve(1)
        self._push(start, end, 0, 0)

    def _reserve(self, extra: int) -> None:
        for buffer in (self.starts, self.ends, self.begins, self.lengths):
            buffer.reserve(extra)

    def _push(self, start: int, end: int, begin: int, length: int) -> None:
        """Into room that `_reserve` has made, which saves four calls for each word."""
        word = self.starts.size
        self.starts.data[word] = start
        self.ends.data[word] = end
        self.begins.data[word] = begin
        self.lengths.data[word] = length
        self.starts.size = self.ends.size = self.begins.size = self.lengths.size = word + 1

    def read(self, buffers: TextBuffers, shifts: memoryview) -> None:
        """Adds the words of the next chunk, which is aligned, but not whitespace. `shifts` is `text_starts` for all."""
        chars_before = self.chars.size
        self.chars.reserve(buffers.chars.size)
        self.chars.size += buffers.chars.size
        self.chars.array[chars_before : self.chars.size] = buffers.chars.array[: buffers.chars.size]
        words_before = self.starts.size
        self._reserve(buffers.spans.size)
        has_tokens = buffers.sequence_ends.size > 0
        sequence = token = 0
        with cython.nogil:
            for at in range(buffers.spans.size):
                span = buffers.spans.data[at]
                text_number = self.counts_by_text.size
                if span.kind == END_OF_SEQUENCE:
                    self.counts_by_text.push(self.starts.size - words_before)
                    words_before = self.starts.size
                    if has_tokens:
                        token = buffers.sequence_ends.data[sequence]
                    sequence += 1
                elif text_number < len(shifts) and not _is_blank(buffers, span.begin, span.end):
                    start = buffers.source_start(span.begin, span.end)
                    end = buffers.source_end(span.begin, span.end)
                    if span.kind == UNKNOWN_WORD:
                        self.unknown.push(self.starts.size)
                    shift = shifts[text_number]
                    self._push(shift + start, shift + end, chars_before + span.begin, span.end - span.begin)
                    if has_tokens:
                        token = self._count_pieces(buffers, start, end, token, buffers.sequence_ends.data[sequence])

    def _count_pieces(self, buffers: TextBuffers, start: int, end: int, token: int, stop: int) -> int:
        """Finds the tokens of the word at `start:end` among `token:stop`, and returns where the next word's may be."""
        while token < stop and buffers.token_starts.data[token] < start:
            token += 1  # of whitespace
        first = token
        if first < stop and buffers.token_starts.data[first] < end:
            while token < stop and buffers.token_words.data[token] == buffers.token_words.data[first]:
                token += 1
        self.pieces.push(token - first)
        return token

    def read_tokens(self, buffers: TextBuffers, shifts: memoryview, unk_id: int) -> None:
        """Like `read`, and takes each token for a word, without its characters."""
        self._reserve(buffers.ids.size)
        first = 0
        with cython.nogil:
            for sequence in range(buffers.sequence_ends.size):
                shift = shifts[self.counts_by_text.size]
                for token in range(first, buffers.sequence_ends.data[sequence]):
                    start = shift + buffers.token_starts.data[token]
                    begin = _UNK if buffers.ids.data[token] == unk_id else 0
                    self._push(start, shift + buffers.token_ends.data[token], begin, 0)
                self.counts_by_text.push(buffers.sequence_ends.data[sequence] - first)
                first = buffers.sequence_ends.data[sequence]

    def spell(self, numbers: memoryview) -> list[str]:
        out = Buffer()
        for index in range(len(numbers)):
            self._spell(numbers[index], numbers[index] + 1, out)
        return text_of(out, 0, out.size).split(chr(_AFTER_WORD))[: len(numbers)]

    def hashes(self) -> NDArray[np.uint64]:
        """A 64-bit hash of each distinct word. A small table of recent hashes keeps out most repeats, but not all."""
        array = np.empty(self.starts.size, np.ulonglong)
        found, recent, size = array.data, np.zeros(1 << 15, np.ulonglong).data, 0
        with cython.nogil:
            for word in range(self.starts.size):
                mixed = _MULTIPLIER
                for position in range(self.begins.data[word], self.begins.data[word] + self.lengths.data[word]):
                    mixed = (mixed ^ self.chars.data[position]) * _MULTIPLIER & _ALL_BITS
                    mixed ^= mixed >> 32
                if recent[mixed >> 49] != mixed:
                    recent[mixed >> 49] = found[size] = mixed
                    size += 1
        return array[:size].astype(np.uint64)

    def _starts_before(self, word: int, position: int) -> bool:
        return word < self.starts.size and self.starts.data[word] < position

    def _spell(self, first: int, end: int, out: Buffer) -> int:
        """Pushes the characters of the words `first:end`, with a separator after each."""
        for word in range(first, end):
            for position in range(self.begins.data[word], self.begins.data[word] + self.lengths.data[word]):
                code = self.chars.data[position]
                out.push(_REPLACEMENT if _AFTER_WORD <= code <= _AFTER_REGION else code)
            out.push(_AFTER_WORD)
        return 0


class Differences:
    """The shortest runs of words that cover the same text differently.

    東北大学 / へ against 東北 / 大学 / へ has one such region, and one shared word.
    """

    def __init__(self, a: Words, b: Words) -> None:
        self.shared_words = 0
        self.kinds = Buffer()
        self.starts = Buffer()
        self.ends = Buffer()
        self.spelled = Buffer()
        self._compare(a, b)

    def _compare(self, a: Words, b: Words) -> None:
        """Goes through the words a region at a time: `first_a:end_a` of one, `first_b:end_b` of the other."""
        end_a = end_b = 0
        with cython.nogil:
            while end_a < a.starts.size or end_b < b.starts.size:
                first_a = end_a
                first_b = end_b
                # The region starts with the earlier of the two next words.
                a_leads = end_b == b.starts.size or a._starts_before(end_a, b.starts.data[end_b])
                start = a.starts.data[end_a] if a_leads else b.starts.data[end_b]
                # It takes in each word that starts inside it, and grows to that word's end.
                reach = start + 1
                while a._starts_before(end_a, reach) or b._starts_before(end_b, reach):
                    if a._starts_before(end_a, reach):
                        reach = max(reach, a.ends.data[end_a])
                        end_a += 1
                    else:
                        reach = max(reach, b.ends.data[end_b])
                        end_b += 1
                if end_a - first_a == end_b - first_b and _same_spans(a, first_a, b, first_b, end_a - first_a):
                    self.shared_words += end_a - first_a
                    continue
                self.kinds.push(kind_of(end_a - first_a, end_b - first_b))
                self.starts.push(start)
                self.ends.push(reach)
                a._spell(first_a, end_a, self.spelled)
                self.spelled.push(_AFTER_SIDE)
                b._spell(first_b, end_b, self.spelled)
                self.spelled.push(_AFTER_REGION)

    def keys(self) -> list[str]:
        """For each region, a string that stands for both sides' words. `words_in` reads it."""
        keys = text_of(self.spelled, 0, self.spelled.size).split(chr(_AFTER_REGION))
        keys.pop()
        return keys


def kind_of(words_a: int, words_b: int) -> int:
    """What the second side does to the first side's words, as an index into KINDS."""
    if words_a == 1 and words_b > 1:
        return _SPLIT
    return _MERGE if words_b == 1 and words_a > 1 else _CROSSING


def _is_blank(buffers: TextBuffers, begin: int, end: int) -> bool:
    while begin < end and buffers.is_space(begin):
        begin += 1
    return begin == end


def _same_spans(a: Words, first_a: int, b: Words, first_b: int, count: int) -> bool:
    for step in range(count):
        if a.starts.data[first_a + step] != b.starts.data[first_b + step]:
            return False
        if a.ends.data[first_a + step] != b.ends.data[first_b + step]:
            return False
        if (a.begins.data[first_a + step] == _UNK) != (b.begins.data[first_b + step] == _UNK):
            return False
    return True


def words_in(key: str) -> list[list[str]]:
    """The words of each side, from one of `Differences.keys`."""
    return [side.split(chr(_AFTER_WORD))[: side.count(chr(_AFTER_WORD))] for side in key.split(chr(_AFTER_SIDE))]


def text_starts(texts: Sequence[str]) -> NDArray[np.int32]:
    """Where each text starts, and where the last one ends."""
    return np.cumsum([0, *map(len, texts)], dtype=np.int32)
