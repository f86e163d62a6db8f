"""Finds a user's terms among the words of a text. A term is made of whole words, so it never cuts one.

The exception is an unknown word, which is only the analyser's guess, and may have swallowed the sign or the
particle beside a term. ipadic takes the ++) of (C++) for one word, and ぴえんだ too.
"""

import unicodedata
from collections.abc import Mapping, Sequence

import cython

from jatok.flat.buffer import UNKNOWN_WORD, WORD
from jatok.flat.text_buffers import TextBuffers
from jatok.flat.trie import MISSING, ROOT, Trie, TrieTables
from jatok.word.splitters import Segment, Separators

# The particles and the like that often stand beside a noun.
_BEFORE_NOUNS = (*"がのをにへとでやはも", "から", "まで", "より")
_OF_EXTENT = ("しか", "さえ", "こそ", "ほど", "ばかり", "くらい", "ぐらい")
_AFTER_NOUNS = (*_BEFORE_NOUNS, *_OF_EXTENT, *"かだなねよ", "って", "じゃ")
_LONGEST_PARTICLE = max(map(len, _AFTER_NOUNS))


def _is_sign(char: str) -> bool:
    """Punctuation or a symbol, but none that belongs to the character before it, as an emoji's skin tone does."""
    category = unicodedata.category(char)
    return category[0] in "PS" and category != "Sk"


# The characters beside which a term might cut an unknown word.
_GAPS = Separators(lambda char: _is_sign(char) or char in "".join(_AFTER_NOUNS))


class TermFinder:
    """Finds terms in words as they stand in the text. Of terms that overlap, the leftmost wins, then the longest."""

    def __init__(self, tables: TrieTables) -> None:
        self.trie = Trie(tables)

    def cuts(self, buffers: TextBuffers) -> dict[int, list[int]]:
        """For each unknown word that a term starts or ends in, by its number: its begin, those edges, and its end."""
        edges: dict[int, list[int]] = {}
        first = 0
        has_gap = False
        for at in range(buffers.spans.size):
            span = buffers.spans.data[at]
            if span.kind == UNKNOWN_WORD and span.end - span.begin > 1:
                for position in range(span.begin, span.end):
                    has_gap |= _GAPS.has(buffers.chars.data[position])
            if span.kind > WORD or at == buffers.spans.size - 1:
                if has_gap:  # few texts have one
                    self._note_edges(edges, buffers, first, at + (span.kind <= WORD))
                first, has_gap = at + 1, False
        return edges

    def _note_edges(self, edges: dict[int, list[int]], buffers: TextBuffers, first: int, stop: int) -> None:
        done = 0
        for at in range(first, stop):
            span = buffers.spans.data[at]
            for begin in range(span.begin, span.end if span.kind == UNKNOWN_WORD else min(span.begin + 1, span.end)):
                if begin < done or self._step(ROOT, buffers, begin) == MISSING:
                    continue
                if begin != span.begin and begin != done and not _may_cut(buffers, at, begin, True):
                    continue
                end = self._term_end(buffers, at, begin, True)
                if end > begin:
                    _note_edge(edges, buffers, at, begin)
                    _note_edge(edges, buffers, _last_word(buffers, at, end), end)
                    done = end

    def join(self, buffers: TextBuffers) -> None:
        """Makes one word of each run of whole words that spells a term."""
        if buffers.is_worth_freeing_gil():
            with cython.nogil:
                self._join(buffers)
        else:
            self._join(buffers)

    def _join(self, buffers: TextBuffers) -> int:
        kept = 0
        first = 0
        while first < buffers.spans.size:
            span = buffers.spans.data[first]
            end = self._term_end(buffers, first, span.begin, False)
            last = first if end == span.begin else _last_word(buffers, first, end)
            buffers.spans.data[kept].begin = span.begin
            buffers.spans.data[kept].end = buffers.spans.data[last].end
            buffers.spans.data[kept].kind = span.kind if end == span.begin else WORD
            kept += 1
            first = last + 1
        buffers.spans.size = kept
        return 0

    def runs(self, buffers: TextBuffers) -> list[tuple[int, int, int]]:
        """What `join` would join: the number of each run's first and last word, and of its term."""
        found = []
        first = 0
        while first < buffers.spans.size:
            begin = buffers.spans.data[first].begin
            end = self._term_end(buffers, first, begin, False)
            last = first if end == begin else _last_word(buffers, first, end)
            if end > begin:
                found.append((first, last, self.trie.find_longest(ROOT, buffers.chars, begin, end)[1]))
            first = last + 1
        return found

    def _step(self, node: int, buffers: TextBuffers, position: int) -> int:
        child = self.trie.slot(node, buffers.chars.data[position])
        return child if self.trie.units[child].parent == node else MISSING

    def _term_end(self, buffers: TextBuffers, first: int, begin: int, may_cut: bool) -> int:
        """Where the longest term from `begin`, which is in the word `first`, ends. With no term, at `begin`."""
        end = position = begin
        node = ROOT
        for at in range(first, buffers.spans.size):
            span = buffers.spans.data[at]
            if span.kind > WORD or span.end == begin:  # an added token, the end of a text, or an empty first word
                break
            while position < span.end:  # also through the spaces between words, which a term may have
                node = self._step(node, buffers, position)
                if node == MISSING:
                    return end
                position += 1
                is_term = self.trie.units[node].value != MISSING
                if is_term and (position == span.end or (may_cut and _may_cut(buffers, at, position, False))):
                    end = position
        return end


def _last_word(buffers: TextBuffers, at: int, end: int) -> int:
    """The last word that a term reaches. Where Sudachi makes several of one character, the later ones are empty."""
    while at + 1 < buffers.spans.size:
        following = buffers.spans.data[at + 1]
        if following.kind > WORD or (following.begin >= end and following.end > end):
            break
        at += 1
    return at


def _may_cut(buffers: TextBuffers, at: int, edge: int, starts_term: bool) -> bool:
    """Whether a term may start or end inside this word."""
    span = buffers.spans.data[at]
    if span.kind != UNKNOWN_WORD or edge <= span.begin:
        return False
    before = buffers.text(max(edge - _LONGEST_PARTICLE, span.begin), edge)
    after = buffers.text(edge, min(edge + _LONGEST_PARTICLE, span.end))
    if _is_sign(before[len(before) - 1 :] if starts_term else after[:1]):
        # Neither !! nor the point of Sudachi's 1.2 is a gap between words.
        return not before.endswith(after[0]) and not chr(buffers.chars.data[span.begin]).isnumeric()
    return before.endswith(_BEFORE_NOUNS) if starts_term else after.startswith(_AFTER_NOUNS)


def _note_edge(edges: dict[int, list[int]], buffers: TextBuffers, at: int, edge: int) -> None:
    span = buffers.spans.data[at]
    if span.begin < edge < span.end:
        noted = edges.setdefault(at, [span.begin, span.end])
        if noted[len(noted) - 2] != edge:
            noted.insert(len(noted) - 1, edge)


def replace_words(buffers: TextBuffers, pieces: Mapping[int, Sequence[Segment]]) -> None:
    """Puts pieces in the place of the words with these numbers."""
    buffers.spans, buffers.old_spans = buffers.old_spans, buffers.spans
    buffers.spans.size = 0
    for at in range(buffers.old_spans.size):
        span = buffers.old_spans.data[at]
        if span.kind == UNKNOWN_WORD and at in pieces:
            for begin, end, unknown, _ in pieces[at]:
                buffers.spans.push(begin, end, UNKNOWN_WORD if unknown else WORD)
        else:
            buffers.spans.push(span.begin, span.end, span.kind)


def respell(buffers: TextBuffers, spellings: list[str | None]) -> None:
    """Puts each spelling that is not None in the place of the span with its number."""
    for at in range(min(len(spellings), buffers.spans.size)):
        if (spelling := spellings[at]) is not None:
            spelled_at = buffers.chars.size
            buffers.append_in_place_of(spelling, buffers.spans.data[at].begin, buffers.spans.data[at].end)
            buffers.spans.data[at].begin = spelled_at
            buffers.spans.data[at].end = buffers.chars.size
