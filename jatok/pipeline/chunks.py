"""Cuts a batch into chunks, which are runs of samples that one thread encodes in one go, and loads their texts.

A sample is a text or a pair of texts. Loading is the first stage: added tokens, then normalisation.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import cython
import numpy as np
from numpy.typing import NDArray

from jatok.flat.buffer import END_OF_GIVEN_WORD, END_OF_SEQUENCE, Buffer
from jatok.flat.cpython import append_item, text_of
from jatok.flat.text_buffers import TextBuffers
from jatok.pipeline.options import EncodeOptions
from jatok.subword.vocabulary import Vocabulary
from jatok.text.added_tokens import AddedTokens
from jatok.text.limits import MAX_TEXT_CHARS, as_plain_text, text_too_long
from jatok.text.normalize import Normalizer
from jatok.word.snapshot import WordTokenizerSnapshot

_CHARS_PER_SAMPLE = 8  # what a sample costs beyond its characters
_BYTES_PER_CHAR = 3  # for Japanese in UTF-8
_FEWEST_WITHOUT_GIL = 4096  # characters whose loading is worth letting go of the GIL for
_MOST_RETURNS_TO_GIL = 8  # in one chunk, as each may have to wait for another thread


class JoinedTexts:
    """Texts that lie end to end as UTF-8, as Arrow holds them, so that each need not become a Python string.

    Text `i` is `data[offsets[i]:offsets[i + 1]]`. The caller has checked that each is valid UTF-8.
    """

    def __init__(self, data: memoryview, offsets: NDArray[np.int64]) -> None:
        self.data = data
        self.offsets = offsets

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def size(self) -> int:
        """About how much work these are, in characters."""
        return int(self.offsets[len(self)] - self.offsets[0]) // _BYTES_PER_CHAR

    def part(self, first: int, size: int) -> "JoinedTexts":
        """The texts from `first` on, up to the one that reaches this size. Many tiny texts count as that too."""
        last = int(self.offsets.searchsorted(self.offsets[first] + _BYTES_PER_CHAR * size))
        return JoinedTexts(self.data, self.offsets[first : min(last, first + size // _CHARS_PER_SAMPLE) + 1])


BatchTexts = Sequence[object] | JoinedTexts


class RawTexts:
    """The code points of several texts as they were passed, end to end, so that loading them needs no GIL."""

    def __init__(self) -> None:
        self.chars = Buffer()
        self.ends = Buffer()

    def add_plain(self, texts: tuple[object, ...], pairs: tuple[object, ...] | None, count: int) -> bool:
        """Adds each text, followed by its pair. False unless all are plain strings within the limit."""
        for index in range(count):
            if not (self._add_item(texts, index) and (pairs is None or self._add_item(pairs, index))):
                self.chars.size = self.ends.size = 0
                return False
        return True

    def _add_item(self, items: tuple[object, ...], index: int) -> bool:
        is_added = append_item(self.chars, items, index, MAX_TEXT_CHARS)
        self.ends.push(self.chars.size)
        return is_added

    def decode(self, data: memoryview, offsets: memoryview) -> int:
        """Adds the texts of a `JoinedTexts`."""
        for index in range(len(offsets) - 1):
            at, end = offsets[index], offsets[index + 1]
            self.chars.reserve(min(end - at, MAX_TEXT_CHARS + 1))
            size = self.chars.size
            too_many = size + MAX_TEXT_CHARS + 1  # which is enough for the text to be refused
            while at < end and size < too_many:
                # A character's first byte says how many follow, and each of those gives six bits.
                code = data[at]
                if 0xE0 <= code < 0xF0:  # as in nearly all of Japanese
                    code = (code & 0x0F) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F
                    at += 2
                elif code >= 0x80:
                    following = 1 if code < 0xE0 else 3
                    code &= 0x3F >> following
                    for _ in range(following):
                        at += 1
                        code = code << 6 | data[at] & 0x3F
                self.chars.data[size] = code
                size += 1
                at += 1
            self.chars.size = size
            self.ends.push(size)
        return 0

    def load(self, buffers: TextBuffers, normalizer: Normalizer, added: AddedTokens | None) -> None:
        """Writes the texts onto the buffers. Only one with an added token or a character to expand needs the GIL."""
        index = 0
        returns_left = _MOST_RETURNS_TO_GIL if self.chars.size >= _FEWEST_WITHOUT_GIL else 0
        while index < self.ends.size:
            if returns_left > 0:
                returns_left -= 1
                with cython.nogil:
                    index = self._load_simple(buffers, index, normalizer, added)
            else:
                index = self._load_simple(buffers, index, normalizer, added)
            if index < self.ends.size:
                _load_sequence(
                    buffers, text_of(self.chars, self._begin(index), self.ends.data[index]), normalizer, added
                )
                index += 1

    def _begin(self, index: int) -> int:
        return self.ends.data[index - 1] if index else 0

    def _load_simple(self, buffers: TextBuffers, first: int, normalizer: Normalizer, added: AddedTokens | None) -> int:
        """Loads texts from the `first` on, and returns the index of one that needs the GIL, or else their number."""
        for index in range(first, self.ends.size):
            begin, end = self._begin(index), self.ends.data[index]
            if not 0 < end - begin <= MAX_TEXT_CHARS or (added is not None and added.may_be_in(self.chars, begin, end)):
                return index
            if not normalizer.load_if_simple(buffers, self.chars, begin, end):
                return index
            buffers.push_mark(END_OF_SEQUENCE)
        return self.ends.size


class Encoder(Protocol):
    """What a result needs of the `Pipeline` that made it."""

    vocabulary: Vocabulary
    expects_details: bool

    def encode_again(self, read: Callable[[Any], None], chunk: "Chunk") -> None: ...


class Chunk:
    """Some samples, with all that their tokens depend on.

    It shares nothing that the caller can change, so encoding it again later gives the same tokens.
    The exception is a word tokenizer that is someone else's code; `snapshot.is_repeatable` is then false.
    """

    pipeline: Encoder
    snapshot: WordTokenizerSnapshot
    options: EncodeOptions
    first_sample: int  # its place in the batch
    texts: tuple[Any, ...]
    pairs: tuple[object, ...] | None
    joined: JoinedTexts | None  # in place of `texts`
    size: int  # about how much work it is, in characters
    width: int  # that its rows are padded to

    def take(self, texts: BatchTexts, pairs: Sequence[object] | None, first_sample: int, wanted: int) -> int:
        """Copies samples from `first_sample` on until it has the `wanted` size. Returns where the next chunk starts."""
        self.first_sample = first_sample
        self.width = 0
        self.joined = None
        if isinstance(texts, JoinedTexts):  # these cannot change, so they need no copy
            self.joined = texts.part(first_sample, wanted)
            self.size = self.joined.size()
            return first_sample + len(self.joined)
        size = 0
        end = first_sample
        count = len(texts)
        while end < count and size < wanted:
            size += _CHARS_PER_SAMPLE + _chars_in(texts[end], 2) + (0 if pairs is None else _chars_in(pairs[end], 1))
            end += 1
        self.texts = _copied(texts, first_sample, end, 2)
        self.pairs = None if pairs is None else _copied(pairs, first_sample, end, 1)
        self.size = size
        return end

    def load(
        self, buffers: TextBuffers, raw: RawTexts, counts: Buffer, normalizer: Normalizer, added: AddedTokens | None
    ) -> None:
        """Writes the texts onto the buffers, and each sample's number of texts into `counts`. `raw` is scratch memory.

        A sample is `texts[i]` with `pairs[i]`, or an item of `texts` that is itself a pair.
        """
        raw.chars.size = raw.ends.size = 0
        is_raw = self.joined is not None
        if self.joined is not None:
            data, offsets = self.joined.data, self.joined.offsets.data
            with cython.nogil:
                raw.decode(data, offsets)
                for _ in range(raw.ends.size):
                    counts.push(1)
        elif self.size >= _FEWEST_WITHOUT_GIL and not buffers.words_are_given and len(self.texts) > 1:
            count = len(self.texts)  # a lone text may be too long to copy twice
            with cython.nogil:
                is_raw = raw.add_plain(self.texts, self.pairs, count)
                for _ in range(count if is_raw else 0):
                    counts.push(1 if self.pairs is None else 2)
        if is_raw:
            raw.load(buffers, normalizer, added)
            return
        for index in range(len(self.texts)):
            text = self.texts[index]
            pair = None if self.pairs is None else self.pairs[index]
            if pair is None and type(text) is not str and _is_pair(text, buffers.words_are_given):
                text, pair = text
            counts.push(1 if pair is None else 2)
            _load_sequence(buffers, text, normalizer, added)
            if pair is not None:
                _load_sequence(buffers, pair, normalizer, added)


def _chars_in(text: object, depth: int) -> int:
    """The characters of a text or, down to a depth, of a pair, a list of words or a pair of those."""
    if isinstance(text, str):
        return len(text)
    size = 0
    if depth and isinstance(text, (list, tuple)):  # anything else is not text, which the next stage will say
        for part in text:
            size += _chars_in(part, depth - 1)
    return size


def _copied(items: Sequence[object], begin: int, end: int, depth: int) -> tuple[object, ...]:
    """Some items, with copies of the lists and tuples in them, down to a depth."""
    some = tuple(items[begin:end])
    for item in some:
        if depth and type(item) is not str and item is not None:
            return tuple([_copy_of(each, depth) for each in some])
    return some


def _copy_of(item: object, depth: int) -> object:
    if not isinstance(item, (list, tuple)):
        return item
    parts = _copied(item, 0, len(item), depth - 1)
    return parts if isinstance(item, tuple) else list(parts)


def _is_pair(item: object, words_are_given: bool) -> bool:
    return isinstance(item, tuple if words_are_given else (tuple, list)) and len(item) == 2


def _load_sequence(buffers: TextBuffers, text: object, normalizer: Normalizer, added: AddedTokens | None) -> None:
    if buffers.words_are_given and isinstance(text, (list, tuple)):
        for word in text:
            _load_text(buffers, word, normalizer, added)
            buffers.push_mark(END_OF_GIVEN_WORD)
    else:
        _load_text(buffers, text, normalizer, added)
    buffers.push_mark(END_OF_SEQUENCE)


def _load_text(buffers: TextBuffers, text: object, normalizer: Normalizer, added: AddedTokens | None) -> None:
    """Appends a span for each added token in a text, and one for each normalised stretch around them."""
    plain = text if type(text) is str else as_plain_text(text)
    if len(plain) > MAX_TEXT_CHARS:
        raise text_too_long()
    parts = None if added is None else added.cut(plain)
    if parts is None:
        if plain or added is None:
            normalizer.load(buffers, plain)
        return
    for part, spans, token_id in parts:
        if token_id is not None:
            buffers.append_added_token(part, token_id, spans[0][0], spans[len(spans) - 1][1])
            continue
        first_char = buffers.chars.size
        normalizer.load(buffers, part)
        previous_end = 0  # positions so far count from the part's start, and must count from the text's
        for begin, end in spans:
            buffers.shift_sources(first_char, previous_end, begin - previous_end)
            previous_end = end
