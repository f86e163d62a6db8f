"""The terms of one word tokenizer, and the rows of text in which a folder keeps them.

The analyser does not search them. A search can only weigh a term against other words, and whichever cost the term had,
it would sometimes cut one. So `TermFinder` joins the words that the search gives without them.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from jatok.flat.trie import TrieTables, trie_of
from jatok.system.forks import computed_once
from jatok.word.terms.finder import TermFinder

NOT_GIVEN = "*"  # in a cell of either analyser's dictionary
_LAST_CASED = 0x1E943


class Term(NamedTuple):
    """A word of the user's own. Only a row of a MeCab or Sudachi dictionary gives more than its text."""

    text: str
    part_of_speech: tuple[str, ...] = ()
    reading: str = ""
    normalized: str = ""

    def is_described(self) -> bool:
        return bool(self.part_of_speech or self.reading or self.normalized)


def described(text: str, part_of_speech: Iterable[str], reading: str = "", normalized: str = "") -> Term:
    """A term from the cells of a dictionary, without those that say nothing."""
    tags = tuple(part_of_speech)
    return Term(
        text,
        tags if tags and tags[0].strip() not in ("", NOT_GIVEN) else (),
        "" if reading == NOT_GIVEN else reading,
        "" if normalized in (NOT_GIVEN, text) else normalized,
    )


@cache
def _case_folds() -> dict[int, int]:
    """For each letter that has one, the single letter that stands for all its cases."""
    lowered = ((code, chr(code).upper().lower()) for code in range(_LAST_CASED + 1))
    return {code: ord(lower) for code, lower in lowered if len(lower) == 1 and ord(lower) != code}


def _trie_for_any_case(terms: list[Term]) -> TrieTables:
    """A trie in which the cases of a letter share one label, so that the text need not be lower-cased."""
    folds = _case_folds()
    # İ lower-cases to two characters, which a model may have done before the words are cut.
    spellings = ((form, number) for number, term in enumerate(terms) for form in (term.text, term.text.lower()))
    labels, units = trie_of({form.translate(folds): number for form, number in spellings})
    labels = np.pad(labels, (0, max(0, _LAST_CASED + 2 - len(labels))))
    labels[list(folds)] = labels[list(folds.values())]
    return TrieTables(labels, units)


class TermSet:
    """Normalised terms, each once and in order. It never changes, so copies of a word tokenizer share it."""

    def __init__(self, terms: Iterable[Term]) -> None:
        by_text: dict[str, Term] = {}
        for term in terms:
            if term.is_described() or term.text not in by_text:
                by_text[term.text] = term
        self.terms = sorted(by_text.values())
        self.longest = max((len(term.text.lower()) for term in self.terms), default=0)
        self.spaced = next((term.text for term in self.terms if len(term.text.split()) != 1), None)

    @computed_once
    def rows(self) -> bytes:
        """A line for each term: its text, then any reading, normalised form and part of speech, with tabs between."""
        cells = ((term.text, term.reading, term.normalized, *term.part_of_speech) for term in self.terms)
        return "".join("\t".join(row).rstrip("\t") + "\n" for row in cells).encode()

    @staticmethod
    def from_rows(rows: bytes) -> "TermSet":
        lines = (line.split("\t") for line in rows.decode().split("\n") if line)
        return TermSet(Term(cells[0], tuple(cells[3:]), *cells[1:3]) for cells in lines)

    def __reduce__(self) -> tuple[object, ...]:
        return TermSet.from_rows, (self.rows,)

    def __deepcopy__(self, memo: object) -> "TermSet":
        return self

    @computed_once
    def exact_finder(self) -> TermFinder:
        return TermFinder(trie_of({term.text: number for number, term in enumerate(self.terms)}))

    @computed_once
    def any_case_finder(self) -> TermFinder:
        return TermFinder(_trie_for_any_case(self.terms))
