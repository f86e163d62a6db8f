"""Applies a string function such as NFKC to text, and keeps track of positions."""

import unicodedata
from collections.abc import Callable, Collection

from jatok.flat.buffer import WORD, Buffer
from jatok.flat.text_buffers import TextBuffers, code_point_table
from jatok.text.limits import MAX_COMBINING_MARKS, MAX_TEXT_CHARS, text_too_long, too_many_marks

# What a normaliser's table says of a character. Most are simple: they become one character whatever
# stands before them, and have a positive entry from `_simple_entry`. The others have one of these.
_NOT_SEEN = 0
_EXPANDS = -1  # becomes several characters
_JOINS = -2  # may combine with what precedes it

_LONGEST_PIECE = 32  # how far `align` looks for the characters that produce one piece of output

# Letters that compose with the one before: Hangul vowels and finals, and a Kirat Rai vowel sign.
_JOINING_LETTERS = frozenset(map(chr, (*range(0x1161, 0x1176), *range(0x11A8, 0x11C3), 0x16D67)))


def _simple_entry(code: int) -> int:
    """The entry for a character that becomes this code point. It is one more, as 0 means not seen."""
    return code + 1


def _code_in(simple_entry: int) -> int:
    return simple_entry - 1


def nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _leading_part(char: str) -> str:
    return unicodedata.normalize("NFKD", char)[0]


def may_join(char: str) -> bool:
    """Whether normalisation can merge or reorder a character with those before it."""
    leading = _leading_part(char)
    return unicodedata.category(leading).startswith("M") or leading in _JOINING_LETTERS


def align(function: Callable[[str], str], text: str, result: str) -> list[tuple[str, int, int]]:
    """Cuts `result` into the smallest pieces that parts of `text` produce by themselves.

    >>> align(nfkc, "ｶﾞ㍿", "ガ株式会社")
    [('ガ', 0, 2), ('株式会社', 2, 3)]
    """
    pieces = []
    begin = produced = 0
    end = 1
    while end <= min(len(text), begin + _LONGEST_PIECE):
        piece = function(text[begin:end])
        if result.startswith(piece, produced):
            pieces.append((piece, begin, end))
            produced += len(piece)
            begin = end
        end += 1
    rest = result[produced:]
    if len(rest) == len(text) - begin:  # the context chose a form, as with a final sigma
        return pieces + [(char, at, at + 1) for at, char in enumerate(rest, begin)]
    return [*pieces, (rest, min(begin, len(text) - 1), len(text))]


class Normalizer:
    """Gives the same result as `function`, but looks most characters up in a table that it fills as it goes.

    It calls `function` only for a cluster: a character that is not simple, with those that it combines with.
    """

    def __init__(self, function: Callable[[str], str]) -> None:
        self.function = function
        self.table = code_point_table()

    def _entry(self, code: int) -> int:
        if self.table[code] == _NOT_SEEN:
            self.table[code] = self._classify(chr(code))
        return self.table[code]

    def _classify(self, character: str) -> int:
        result = self.function(character)
        if not result or may_join(character):  # deleting a character lets its neighbours meet
            return _JOINS
        return _simple_entry(ord(result)) if len(result) == 1 else _EXPANDS

    def load(self, buffers: TextBuffers, text: str) -> None:
        """Appends the normalised text as one span."""
        if len(text) > MAX_TEXT_CHARS:
            raise text_too_long()
        begin = buffers.chars.size
        position = self._copy_simple(buffers, text, 0)
        while position < len(text):
            try:
                position = self._load_cluster(buffers, text, position)
            except UnicodeEncodeError as error:  # a lone surrogate: report its place in the text, not in the cluster
                start = text.index(error.object[error.start])
                raise UnicodeEncodeError(error.encoding, text, start, start + 1, error.reason) from None
            position = self._copy_simple(buffers, text, position)
            if buffers.chars.size - begin > MAX_TEXT_CHARS:
                raise text_too_long()
        buffers.spans.push(begin, buffers.chars.size, WORD)

    def load_if_simple(self, buffers: TextBuffers, raw: Buffer, begin: int, end: int) -> bool:
        """`load` for the text `raw[begin:end]`, if the table knows all its characters to be simple. Needs no GIL."""
        first_char = buffers.chars.size
        buffers.chars.reserve(end - begin)
        for position in range(begin, end):
            entry = self.table[raw.data[position]]
            if entry <= 0:
                return False
            buffers.chars.data[first_char + position - begin] = _code_in(entry)
        _keep_written(buffers, 0, end - begin)
        buffers.spans.push(first_char, buffers.chars.size, WORD)
        return True

    def _copy_simple(self, buffers: TextBuffers, text: str, begin: int) -> int:
        """Copies characters for as long as the table knows them to be simple, and returns where it stopped."""
        chars, stop = buffers.chars, len(text)
        chars.reserve(stop - begin)
        shift = chars.size - begin  # from a position in the text to its place in `chars`
        end = begin
        while end < stop:
            entry = self.table[ord(text[end])]
            if entry <= 0:
                break
            chars.data[shift + end] = _code_in(entry)
            end += 1
        _keep_written(buffers, begin, end)
        return end

    def _load_cluster(self, buffers: TextBuffers, text: str, begin: int) -> int:
        """Normalises a character together with those that join it, and returns where to go on."""
        entry = self._entry(ord(text[begin]))
        if entry > 0:  # simple after all, and only seen for the first time
            return begin
        end = begin + 1
        while end < len(text) and self._entry(ord(text[end])) == _JOINS:
            end += 1
        if entry == _JOINS and begin > 0:  # take back the simple character that it joins
            begin -= 1
            buffers.chars.size -= 1
            buffers.char_starts.size = buffers.char_ends.size = buffers.chars.size if buffers.aligned else 0
        cluster = text[begin:end]
        if len(cluster) > MAX_COMBINING_MARKS and _has_too_many_marks(cluster):
            raise too_many_marks(begin)
        result = self.function(cluster)
        if buffers.aligned and len(cluster) > 1:
            for piece, piece_begin, piece_end in align(self.function, cluster, result):
                buffers.append_text(piece, begin + piece_begin, begin + piece_end)
        else:
            buffers.append_text(result, begin, end)
        return end

    def rewrite_words(self, buffers: TextBuffers, protected: Collection[str]) -> None:
        """Applies the function to each word by itself, except to those in `protected`."""
        spans = buffers.spans
        for at in range(spans.size):
            begin = spans.data[at].begin
            end = spans.data[at].end
            if spans.data[at].kind > WORD or self.leaves_alone(buffers, begin, end):
                continue
            word = buffers.text(begin, end)
            result = self.function(word)
            if result == word or word in protected:
                continue
            # The new spelling may be longer, so it goes after all other characters and the span moves there.
            spans.data[at].begin = buffers.chars.size
            if buffers.aligned:
                for piece, piece_begin, piece_end in align(self.function, word, result):
                    buffers.append_in_place_of(piece, begin + piece_begin, begin + piece_end)
            else:
                buffers.append_in_place_of(result, begin, end)
            spans.data[at].end = buffers.chars.size

    def leaves_alone(self, buffers: TextBuffers, begin: int, end: int) -> bool:
        """Whether each of these characters simply becomes itself."""
        while begin < end and self._entry(buffers.chars.data[begin]) == _simple_entry(buffers.chars.data[begin]):
            begin += 1
        return begin == end


def _keep_written(buffers: TextBuffers, begin: int, end: int) -> int:
    """Counts the characters that were written after the last ones, one for each of `begin:end` of a text."""
    shift = buffers.chars.size - begin
    buffers.chars.size = shift + end
    if buffers.aligned:
        buffers.char_starts.reserve(end - begin)
        buffers.char_ends.reserve(end - begin)
        for position in range(begin, end):
            buffers.char_starts.data[shift + position] = position
            buffers.char_ends.data[shift + position] = position + 1
        buffers.char_starts.size = buffers.char_ends.size = shift + end
    return 0


def _has_too_many_marks(cluster: str) -> bool:
    marks = 0
    for char in cluster:
        marks += unicodedata.combining(_leading_part(char)) != 0
        if marks > MAX_COMBINING_MARKS:
            return True
    return False


UNCHANGED = Normalizer(str)
NFKC = Normalizer(nfkc)
LOWER_CASE = Normalizer(str.lower)
