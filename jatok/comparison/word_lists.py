"""The words worth a user's attention: those that a dictionary lacks, and those that a model cuts up."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from jatok.comparison.alignment import Words
from jatok.comparison.scripts import possible_terms, with_letters
from jatok.corpus.counts import forget_rarest
from jatok.word.base import WordTokenizer
from jatok.word.user_words import with_usable_words

MOST_WORDS = 100_000  # distinct ones held in a list

CutWords = dict[int, Counter[str]]  # by their number of pieces


def unknown_words(words: Words) -> tuple[int, Counter[str]]:
    """How many unknown words are more than numerals and symbols, and those of them that could be user words."""
    counts = Counter(words.spell(words.unknown.copy().data))
    return sum(map(counts.__getitem__, with_letters(counts))), _terms(counts)


def _terms(counts: Counter[str]) -> Counter[str]:
    return Counter({word: counts[word] for word in possible_terms(counts)})


def usable_by_all(terms: list[str], word_tokenizers: Iterable[WordTokenizer]) -> list[str]:
    """One dictionary's unknown word may be a term that another refuses, as it cannot make one word of it."""
    for words in word_tokenizers:
        with suppress(ValueError):  # this side takes no user words at all
            _, terms = with_usable_words(words, terms)
    return terms


def most_cut_words(words: Words, top: int) -> CutWords:
    """The `top` words with the most pieces, and any that tie with the last, so that counts add up over shards."""
    pieces = words.pieces.copy()
    found: CutWords = {}
    for number in np.flatnonzero(np.bincount(pieces))[::-1].tolist():
        if number < 2 or top <= 0:
            break
        found[number] = _terms(Counter(words.spell(np.flatnonzero(pieces == number).astype(np.int32).data)))
        top -= len(found[number])
    return found


def add_cut_words(total: CutWords, more: CutWords, top: int) -> None:
    for number, counts in more.items():
        total.setdefault(number, Counter()).update(counts)
        forget_rarest(total[number], MOST_WORDS)
    for number in sorted(total, reverse=True):
        if top <= 0:
            del total[number]
        else:
            top -= len(total[number])
