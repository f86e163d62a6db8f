"""The working state of one call: the characters, spans and tokens of a few texts."""

import mmap
import sys
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from jatok.flat.buffer import UNKNOWN_WORD, Buffer, Spans
from jatok.flat.cpython import NATIVE_UTF32, untracked
from jatok.flat.cpython import text_of as text_of
from jatok.flat.pool import Pool

T = TypeVar("T", bound=tuple[object, ...])

_LARGEST_KEPT = 1 << 16
_LAST_SPACE = 0x3000
_new_tuple = tuple.__new__  # makes a named tuple at a third of the cost of calling its class
_CHARACTERS: list[str | None] = [None] * 0x10000  # each made on first use
_IS_SPACE = bytes(map(str.isspace, map(chr, range(_LAST_SPACE + 1))))


def code_points(text: str) -> NDArray[np.int32]:
    return np.frombuffer(text.encode(NATIVE_UTF32, "surrogatepass"), np.int32)


def code_point_table() -> memoryview:
    """An int32 zero for each code point. Only the pages that get written to take memory."""
    return memoryview(mmap.mmap(-1, 4 * (sys.maxunicode + 1), access=mmap.ACCESS_COPY)).cast("i")


def _character(code: int) -> str:
    """`chr`, with shared strings. Half of all words are one character, and this saves making and freeing each."""
    if code >= len(_CHARACTERS):
        return chr(code)
    character = _CHARACTERS[code]
    if character is None:
        character = _CHARACTERS[code] = chr(code)
    return character


class TextBuffers:
    """What the stages read and write, in the order they do.

    chars   normalised code points. A rewritten word is appended, and its span moved there.
    spans   stretches of `chars` in text order. At first each is a whole text; splitters cut them into words.
    ids     the tokens; `sequence_ends` says where each sequence's tokens stop.

    Only when `aligned`: each character's and token's source, which is its start and end in the caller's
    text. Only with `has_word_ends`: each token's word number.
    """

    def __init__(self) -> None:
        self.chars = Buffer()
        self.char_starts = Buffer()
        self.char_ends = Buffer()
        self.spans = Spans()
        self.old_spans = Spans()  # what a splitter reads while it writes `spans`
        self.ids = Buffer()
        self.sequence_ends = Buffer()
        self.token_starts = Buffer()
        self.token_ends = Buffer()
        self.token_words = Buffer()
        self.reset(False)

    def reset(self, aligned: bool) -> None:
        self.aligned = aligned
        self.words_are_given = False
        self.has_word_ends = True  # false after a rough split, whose spans may hold several words
        self.words_wanted = 0  # for truncation: if not 0, a splitter may stop after this many visible words of a span
        self.spellings: dict[int, str] | None = None  # by token position, for tokens that the vocabulary lacks
        self.chars.size = self.char_starts.size = self.char_ends.size = self.spans.size = 0
        self.ids.size = self.sequence_ends.size = 0
        self.token_starts.size = self.token_ends.size = self.token_words.size = 0

    def give_back(self) -> None:
        """Returns these buffers to `IDLE_BUFFERS`, unless a long text has made them large."""
        if self.chars.capacity <= _LARGEST_KEPT:
            IDLE_BUFFERS.give_back(self)

    def is_worth_freeing_gil(self) -> bool:
        """Whether there is enough text. Getting the GIL back can take milliseconds, and a sentence microseconds."""
        return self.chars.size >= 256

    def push_mark(self, kind: int) -> int:
        """Adds a span without characters, such as the end of a sequence."""
        return self.spans.push(0, 0, kind)

    def append_text(self, text: str, start: int, end: int) -> None:
        """Appends characters that all came from `start:end` of the caller's text."""
        for char in text:
            self.chars.push(ord(char))
            if self.aligned:
                self.char_starts.push(start)
                self.char_ends.push(end)

    def append_added_token(self, token: str, token_id: int, start: int, end: int) -> None:
        begin = self.chars.size
        self.append_text(token, start, end)
        self.spans.push(begin, self.chars.size, token_id)

    def append_in_place_of(self, text: str, begin: int, end: int, starts_text: bool = False) -> None:
        """Appends characters that came from wherever the word `chars[begin:end]` did."""
        start = stop = 0
        if self.aligned:
            start, stop = self.word_source(begin, end, starts_text)
        self.append_text(text, start, stop)

    def push_token(self, token_id: int, begin: int, end: int) -> int:
        """Adds the token for `chars[begin:end]`."""
        if self.ids.size == self.ids.capacity:  # `ids.push`, written out to save a call for each token
            self.ids.reserve(1)
        self.ids.data[self.ids.size] = token_id
        self.ids.size += 1
        if self.aligned:
            self.token_starts.push(self.source_start(begin, end))
            self.token_ends.push(self.source_end(begin, end))
        return 0

    def drop_tokens_from(self, position: int) -> None:
        self.ids.size = position
        self.token_starts.size = self.token_ends.size = position if self.aligned else 0

    def shift_sources(self, first_char: int, source: int, distance: int) -> None:
        """From `first_char` on, moves every position from `source` on by `distance`."""
        for at in range(first_char, self.char_starts.size):
            if self.char_starts.data[at] >= source:
                self.char_starts.data[at] += distance
            if self.char_ends.data[at] > source:
                self.char_ends.data[at] += distance

    def source_start(self, begin: int, end: int) -> int:
        """Where `chars[begin:end]` starts in the caller's text. If it is empty, where the next character does."""
        return self.char_starts.data[begin] if begin < self.char_starts.size else self.source_end(begin - 1, begin)

    def source_end(self, begin: int, end: int) -> int:
        if end <= 0:
            return 0
        return self.char_ends.data[end - 1] if begin < end else self.source_start(begin, end)

    def word_source(self, begin: int, end: int, starts_text: bool) -> tuple[int, int]:
        """A word's start and end in the caller's text. An empty one, as Sudachi makes of …, follows the one before."""
        if 0 < begin == end and not starts_text:  # the next character may belong to another text
            return self.char_ends.data[begin - 1], self.char_ends.data[begin - 1]
        return self.source_start(begin, end), self.source_end(begin, end)

    def is_space(self, position: int) -> bool:
        code = self.chars.data[position]
        return code <= _LAST_SPACE and _IS_SPACE[code] != 0

    def has_space(self, begin: int, end: int) -> bool:
        while begin < end and not self.is_space(begin):
            begin += 1
        return begin < end

    def text(self, begin: int, end: int) -> str:
        return text_of(self.chars, begin, end)

    def span_texts(self) -> list[str]:
        """The characters of each span. Once a text is split, these are its words."""
        texts = [""] * self.spans.size
        for at in range(self.spans.size):
            texts[at] = self._word(self.spans.data[at].begin, self.spans.data[at].end)
        return untracked(texts)

    def _word(self, begin: int, end: int) -> str:
        return _character(self.chars.data[begin]) if end - begin == 1 else text_of(self.chars, begin, end)

    def located_words(self, kind: type[T]) -> list[T]:
        """A named tuple for each span: its characters, its source, and whether it is unknown. Needs `aligned`."""
        words = []
        for at in range(self.spans.size):
            span = self.spans.data[at]
            start, end = self.word_source(span.begin, span.end, False)
            fields = (self._word(span.begin, span.end), start, end, span.kind == UNKNOWN_WORD)
            words.append(untracked(_new_tuple(kind, fields)))
        return words


IDLE_BUFFERS = Pool(TextBuffers)  # for a stage that is called by itself; making them takes longer than a sentence
