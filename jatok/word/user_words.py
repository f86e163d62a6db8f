"""Adds a user's own terms to a word tokenizer's dictionary."""

import copy
from typing import TypeGuard

from jatok.word.base import WordTokenizer
from jatok.word.mecab.tokenizer import MecabWordTokenizer
from jatok.word.snapshot import has_replaced_parts
from jatok.word.sudachi.tokenizer import SudachiWordTokenizer
from jatok.word.terms import MAX_TERM_CHARS, Term, UserWords, load_terms

__all__ = ["UserWords", "read_terms", "takes_terms", "with_usable_words", "with_user_words"]

_TERMS_SHOWN = 10


class UnusableTerms(ValueError):
    """Some terms cannot be made one word. `terms` has them all, as they were written."""

    terms: list[str]


def read_terms(user_words: UserWords) -> list[str]:
    """The terms as they are written, each once.

    >>> read_terms(["２型糖尿病", "", "主務省令 ", "主務省令"])
    ['２型糖尿病', '主務省令']
    """
    return [term.text for term in load_terms(user_words)]


def takes_terms(words: WordTokenizer) -> TypeGuard[MecabWordTokenizer | SudachiWordTokenizer]:
    return isinstance(words, MecabWordTokenizer | SudachiWordTokenizer) and not has_replaced_parts(words)


def with_user_words(words: WordTokenizer, user_words: UserWords | list[Term]) -> WordTokenizer:
    """A new word tokenizer, which has these terms on top of any that `words` has.

    >>> with_user_words(MecabWordTokenizer(), ["２型糖尿病", "京都"]).tokenize("東京都の2型糖尿病")
    ['東京', '都', 'の', '2型糖尿病']
    """
    written = load_terms(user_words)
    if not takes_terms(words):
        raise ValueError(
            "`user_words` needs the dictionary of MeCab or Sudachi, which this word tokenizer does not use. "
            "Choose one with `word=`."
        )
    spellings = {term.text: _spellings(words, term.text) for term in written}
    _refuse([text for text, found in spellings.items() if not all(0 < len(s) <= MAX_TERM_CHARS for s in found)])
    terms: dict[str, Term] = {}
    for term in sorted(written):  # in any order, the same terms give the same bytes
        for spelling in spellings[term.text]:
            terms.setdefault(spelling, term._replace(text=spelling))
    if not terms:
        return copy.copy(words)
    extended = words.with_terms(sorted(terms.values()))
    _refuse([text for text, found in spellings.items() if any(len(extended.segment(s)) != 1 for s in found)])
    return extended


def with_usable_words(words: WordTokenizer, terms: list[str]) -> tuple[WordTokenizer, list[str]]:
    """For terms that nobody asked for by name. It leaves out those that cannot be one word, and gives the others."""
    terms = read_terms(terms)  # spelled as the error will name them
    while True:
        try:
            return with_user_words(words, terms), terms
        except UnusableTerms as error:
            terms = [term for term in terms if term not in error.terms]


def _spellings(words: WordTokenizer, text: str) -> set[str]:
    """How a term can reach the analyser. A lower-casing model may lower the text before it is cut, or after."""
    return {words.normalizer().function(form).strip() for form in (text, text.lower() if words.do_lower_case else text)}


def _refuse(terms: list[str]) -> None:
    if terms:
        more = f" and {len(terms) - _TERMS_SHOWN:,} more" if len(terms) > _TERMS_SHOWN else ""
        error = UnusableTerms(
            f"This dictionary cannot make one word of {', '.join(map(repr, terms[:_TERMS_SHOWN]))}{more}. "
            "Take them out of `user_words`."
        )
        error.terms = terms
        raise error
