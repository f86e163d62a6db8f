"""Ways to cut spans of text into smaller ones, such as words."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import cython

from jatok.flat.buffer import UNKNOWN_WORD, WORD
from jatok.flat.text_buffers import IDLE_BUFFERS, TextBuffers, code_point_table
from jatok.text.limits import as_plain_text

# A word within a text: begin, end, whether the dictionary lacks it, and a spelling to use instead.
Segment = tuple[int, int, bool, str | None]

# What `Separators` knows of a character.
_NOT_SEEN = 0
_ORDINARY = 1
_SEPARATOR = 2


def words_of(tokenizer: Any, text: str, special_tokens: Iterable[str], kind: type[Any] | None) -> list[Any]:
    """Runs a `WordTokenizer` on one text. The words are strings, or else named tuples of a `kind` with their places."""
    buffers = IDLE_BUFFERS.take()
    buffers.reset(kind is not None)
    tokenizer.normalizer().load(buffers, text if type(text) is str else as_plain_text(text))
    tokenizer.split(buffers, special_tokens)
    words = buffers.span_texts() if kind is None else buffers.located_words(kind)
    buffers.give_back()
    return words


class Splitter:
    """Replaces each span of text by smaller ones.

    A subclass pushes them in `_split_with_gil` or, if it needs no Python objects, in `_split_span`.
    """

    def split(self, buffers: TextBuffers) -> None:
        buffers.spans, buffers.old_spans = buffers.old_spans, buffers.spans
        buffers.spans.size = 0
        # Prose has fewer than two words in three characters. Reserving that saves copying a long text's spans.
        buffers.spans.reserve(2 * buffers.chars.size // 3)
        if self._frees_gil() and buffers.is_worth_freeing_gil():
            with cython.nogil:
                self._split_spans(buffers)
        else:
            self._split_spans(buffers)

    def _split_spans(self, buffers: TextBuffers) -> int:
        for at in range(buffers.old_spans.size):
            span = buffers.old_spans.data[at]
            if span.kind <= WORD:
                self._split_span(buffers, span.begin, span.end)
            else:  # an added token or a mark
                buffers.spans.push(span.begin, span.end, span.kind)
        return 0

    def _frees_gil(self) -> bool:
        return False

    def _split_span(self, buffers: TextBuffers, begin: int, end: int) -> int:
        with cython.gil:
            self._split_with_gil(buffers, begin, end)
        return 0

    def _split_with_gil(self, buffers: TextBuffers, begin: int, end: int) -> None:
        raise NotImplementedError


class FunctionSplitter(Splitter):
    """Asks a Python function for the words of each span."""

    def __init__(self, segment: Callable[[str], Sequence[Segment]]) -> None:
        self.segment = segment

    def _split_with_gil(self, buffers: TextBuffers, begin: int, end: int) -> None:
        for word_begin, word_end, unknown, spelling in self.segment(buffers.text(begin, end)):
            if not 0 <= word_begin <= word_end <= end - begin:
                raise ValueError(
                    f"A word tokenizer gave the span {word_begin}:{word_end} for {end - begin} characters."
                )
            kind = UNKNOWN_WORD if unknown else WORD
            if spelling is None:
                buffers.spans.push(begin + word_begin, begin + word_end, kind)
            else:
                spelled_at = buffers.chars.size
                buffers.append_in_place_of(spelling, begin + word_begin, begin + word_end, word_end == 0)
                buffers.spans.push(spelled_at, buffers.chars.size, kind)


class Separators:
    """The characters for which a test is true, each tested when it is first seen."""

    def __init__(self, test: Callable[[str], bool]) -> None:
        self.test = test
        self.table = code_point_table()

    def has(self, code: int) -> bool:
        if self.table[code] == _NOT_SEEN:
            self.table[code] = _SEPARATOR if self.test(chr(code)) else _ORDINARY
        return self.table[code] == _SEPARATOR


class SeparatorSplitter(Splitter):
    """Cuts at separators, which are dropped or kept as words. `protected` spans stay whole."""

    def __init__(self, separators: Separators, keep: bool = False, protected: Collection[str] = ()) -> None:
        self.separators = separators
        self.keep = keep
        self.protected = protected
        self.longest_protected = max(map(len, protected)) if protected else 0

    def _split_with_gil(self, buffers: TextBuffers, begin: int, end: int) -> None:
        if 0 < end - begin <= self.longest_protected and buffers.text(begin, end) in self.protected:
            buffers.spans.push(begin, end, WORD)
            return
        word_begin = begin
        for position in range(begin, end):
            if self.separators.has(buffers.chars.data[position]):
                if word_begin < position:
                    buffers.spans.push(word_begin, position, WORD)
                if self.keep:
                    buffers.spans.push(position, position + 1, WORD)
                word_begin = position + 1
        if word_begin < end:
            buffers.spans.push(word_begin, end, WORD)
