"""What MeCab and Sudachi share: words from a dictionary, with a user's terms joined on top."""

import copy
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from jatok.flat.buffer import UNKNOWN_WORD
from jatok.flat.text_buffers import IDLE_BUFFERS, TextBuffers
from jatok.system.hashing import checksum_of
from jatok.system.json_object import JsonObject
from jatok.text.normalize import UNCHANGED
from jatok.word.engines import EngineChoice
from jatok.word.lattice.search import Lattice
from jatok.word.library import LibraryWordTokenizer
from jatok.word.splitters import FunctionSplitter, Segment
from jatok.word.store import Content
from jatok.word.terms.finder import TermFinder, replace_words, respell
from jatok.word.terms.term_set import Term, TermSet

A = TypeVar("A", bound="AnalyserWordTokenizer")
T = TypeVar("T")
Spellings = list[str | None]  # what stands in the place of each span, or None for its own characters

_NOUN = "名詞"
_LARGEST_KEPT_TEXT = 2**20  # a lattice that has held a longer one is dropped, to free its memory


class AnalyserWordTokenizer(LibraryWordTokenizer):
    """Finds words with the lattice or with the analyser's library, and then joins those that spell a term."""

    _engine: EngineChoice
    _terms: TermSet | None = None  # the constructor must not set it, so that it pickles as one of the `_additions`

    # A subclass writes these, and none of them heeds the terms.

    def _analyse(self, text: str) -> list[Segment]:
        """The library's words."""
        raise NotImplementedError

    def _is_overridden(self) -> bool:
        """Whether a program has put in code of its own, which the lattice would bypass."""
        raise NotImplementedError

    def _tags(self, text: str) -> list[str]:
        """The part of speech of each word that `_analyse` gives."""
        raise NotImplementedError

    def packed(self) -> tuple[JsonObject, dict[str, Content]]:
        """`options` without a path in them, and the files that they name instead."""
        raise NotImplementedError

    def _dictionary_fingerprint(self) -> str:
        raise NotImplementedError

    # A subclass may replace these.

    # Where there are terms to join, it leaves the words as they are written, and returns any `Spellings`.
    _search = staticmethod(Lattice.split)  # as it is, since a method around it would slow a short text by 2%

    def _ignores_case(self) -> bool:
        return bool(self.do_lower_case)

    def _term_spelling(self, term: Term, text: str, parts: Sequence[Segment]) -> str | None:
        """What stands in the place of the words that spell a term, or None for the text's own characters."""
        return None

    # The engine

    @property
    def engine(self) -> str:
        """The engine in use: "lattice", or the library, which is "fugashi" or "sudachipy"."""
        return "lattice" if self._engine.uses_lattice() and not self._is_overridden() else self._engine.library

    def _segment_buffers(self, buffers: TextBuffers) -> None:
        lattices = None if self._is_overridden() else self._engine.lattices or self._engine.lattices_if_due(buffers)
        if lattices is None:
            super()._segment_buffers(buffers)
            return
        if self._terms and buffers.words_wanted:  # a joined word may use up as many words as a term has characters
            buffers.words_wanted = min((buffers.words_wanted + 1) * self._terms.longest, 1 << 30)
        lattice = lattices.take()
        spellings: Spellings | None = self._search(lattice, buffers)
        if self._terms is not None and spellings is not None:
            respell(buffers, self._join_described(self._terms, buffers, spellings, [])[0])
        elif self._terms is not None:
            self._join_terms(self._terms, buffers)
        if buffers.chars.size <= _LARGEST_KEPT_TEXT:
            lattices.give_back(lattice)

    def _arguments(self) -> JsonObject:
        return super()._arguments() | {"engine": self._engine.requested}

    # The terms

    @property
    def terms(self) -> TermSet | None:
        """The user's terms that it joins."""
        return self._terms

    def with_terms(self: A, terms: TermSet | None) -> A:
        """A copy that joins these terms in place of its own. Programs pass `user_words`, which checks them."""
        other = copy.copy(self)
        other._terms = terms if terms and terms.terms else None
        return other

    def _finder(self, terms: TermSet) -> TermFinder:
        return terms.any_case_finder if self._ignores_case() else terms.exact_finder

    def _join_terms(self, terms: TermSet, buffers: TextBuffers) -> None:
        """Cuts the unknown words that have swallowed a term's edge, and then joins the words of each term."""
        finder = self._finder(terms)
        if cuts := finder.cuts(buffers):
            replace_words(buffers, {at: self._pieces(buffers, edges, False)[0] for at, edges in cuts.items()})
        finder.join(buffers)

    def _pieces(self, buffers: TextBuffers, edges: list[int], with_tags: bool) -> tuple[list[Segment], list[str]]:
        """The words between the edges in an unknown word, and their tags."""
        segments: list[Segment] = []
        tags: list[str] = []
        for start, stop in pairwise(edges):
            piece = buffers.text(start, stop)
            segments += ((start + b, start + e, unknown, spelling) for b, e, unknown, spelling in self._analyse(piece))
            tags += self._tags(piece) if with_tags else ()
        return segments, tags

    def _join_described(
        self, terms: TermSet, buffers: TextBuffers, spellings: Spellings, tags: list[str]
    ) -> tuple[Spellings, list[str]]:
        """`_join_terms` for words that have spellings, and maybe tags. It returns those of the joined words."""
        finder = self._finder(terms)
        if pieces := {at: self._pieces(buffers, edges, bool(tags)) for at, edges in finder.cuts(buffers).items()}:
            replace_words(buffers, {at: found[0] for at, found in pieces.items()})
            spellings = _replaced(spellings, [(at, at, [word[3] for word in found[0]]) for at, found in pieces.items()])
            tags = _replaced(tags, [(at, at, found[1]) for at, found in pieces.items()])
        text, spans = buffers.text(0, buffers.chars.size), buffers.spans.copy()
        their_spellings, their_tags = [], []
        for first, last, number in finder.runs(buffers):
            term, parts = terms.terms[number], _segments(spans[first : last + 1], spellings[first : last + 1])
            # A word that the dictionary has already stays as it is described there, unless the user describes it.
            if first < last or parts[0][2] or term.is_described():
                their_spellings.append((first, last, [self._term_spelling(term, text, parts)]))
                their_tags.append((first, last, [(*term.part_of_speech, _NOUN)[0]]))
        finder.join(buffers)
        return _replaced(spellings, their_spellings), _replaced(tags, their_tags)

    def _with_terms_joined(self, terms: TermSet, text: str, tags: list[str]) -> tuple[list[Segment], list[str]]:
        """The library's words with the terms joined, and what becomes of their tags."""
        segments = self._analyse(text)
        buffers = _buffers_of(text, segments)
        spellings, tags = self._join_described(terms, buffers, [word[3] for word in segments], tags)
        segments = _segments(buffers.spans.copy(), spellings)
        buffers.give_back()
        return segments, tags

    def segment(self, text: str) -> list[Segment]:
        return self._with_terms_joined(self._terms, text, [])[0] if self._terms else self._analyse(text)

    def parts_of_speech(self, text: str) -> list[str]:
        normalised = self.normalizer().function(text)
        tags = self._tags(normalised)
        return self._with_terms_joined(self._terms, normalised, tags)[1] if self._terms else tags

    def fingerprint(self) -> str:
        own = self._dictionary_fingerprint()
        return f"{own} terms {checksum_of(self._terms.rows)}" if self._terms else own


def _buffers_of(text: str, segments: Sequence[Segment]) -> TextBuffers:
    """Borrowed buffers that hold these words, as they stand in the text."""
    buffers = IDLE_BUFFERS.take()
    buffers.reset(False)
    UNCHANGED.load(buffers, text)
    as_written = [(begin, end, unknown, None) for begin, end, unknown, _ in segments]
    FunctionSplitter(lambda _: as_written).split(buffers)
    return buffers


def _segments(spans: NDArray[np.void], spellings: Spellings) -> list[Segment]:
    pairs = zip(spans.tolist(), spellings, strict=True)
    return [(begin, end, kind == UNKNOWN_WORD, spelling) for (begin, end, kind), spelling in pairs]


def _replaced(items: list[T], runs: Iterable[tuple[int, int, list[T]]]) -> list[T]:
    """The items, with others in the place of each run from a first to a last one. The runs are in order."""
    replaced: list[T] = []
    done = 0
    for first, last, others in runs:
        replaced += items[done:first] + others
        done = last + 1
    return replaced + items[done:]
