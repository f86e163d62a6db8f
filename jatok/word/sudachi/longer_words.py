"""Finds the dictionary's words whose parts would cut a term, as mode A cuts 参議院議員 into 参議 / 院 / 議員.

The search never sees the term there: it takes the longer word, which then lists its own parts. So a user dictionary
also gets that word again, with the term as one of its parts. At the same cost, Sudachi prefers a user's word.
"""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from jatok.text.added_tokens import AddedToken, AddedTokens
from jatok.word.sudachi.opening import Sudachi

if TYPE_CHECKING:
    from sudachipy import Morpheme


class Part(NamedTuple):
    key: str
    word: "Morpheme | None"  # None for a term


def _surfaces_with(terms: Collection[str], surfaces: str) -> set[str]:
    finder = AddedTokens(dict(enumerate(map(AddedToken, terms))), lower_case=False)
    places = (stretches[0][0] for _, stretches, number in finder.cut(surfaces) or () if number is not None)
    return {surfaces[surfaces.rfind("\0", 0, at) + 1 : surfaces.index("\0", at)] for at in places}


def _with_terms_joined(key: str, words: list["Morpheme"], terms: Collection[str]) -> list[Part]:
    """Of terms that overlap, the leftmost and then the longest wins."""
    parts, first = [], 0
    while first < len(words):
        begin = words[first].begin()
        lasts = (at for at in reversed(range(first + 1, len(words))) if key[begin : words[at].end()] in terms)
        last = next(lasts, first)
        parts.append(Part(key[begin : words[last].end()], words[first] if last == first else None))
        first = last + 1
    return parts


def longer_words(
    sudachi: Sudachi, surfaces: str, terms: Collection[str]
) -> Iterator[tuple[str, "Morpheme", list[list[Part]]]]:
    """Each word's key, the word, and its new parts in modes A and B. `terms` are keys too."""
    for key in sorted(_surfaces_with(terms, surfaces).difference(terms)):
        for word in sudachi.dictionary.lookup(key):
            by_mode = [_with_terms_joined(key, list(word.split(mode)), terms) for mode in "AB"]
            parts = [part for mode in by_mode for part in mode]
            if any(part.word is None for part in parts) and all(part.key for part in parts):
                yield key, word, by_mode
