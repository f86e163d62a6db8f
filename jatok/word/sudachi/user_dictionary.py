"""Compiles terms into a Sudachi user dictionary."""

import csv
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from jatok.system.extras import require
from jatok.text.normalize import nfkc
from jatok.word.sudachi.costs import SudachiCosts
from jatok.word.sudachi.files import NEW_FORMAT
from jatok.word.sudachi.longer_words import Part, longer_words
from jatok.word.sudachi.numerals import number_entries
from jatok.word.sudachi.opening import Sudachi
from jatok.word.sudachi.rules import NUMERAL
from jatok.word.sudachi.settings import is_sudachipy_06
from jatok.word.term_costs import Analyser, Entry, TermCosts
from jatok.word.terms import Term

if TYPE_CHECKING:
    from sudachipy import Morpheme


_NOUN = ("名詞", "普通名詞", "一般", "*", "*", "*")
_MOST_USER_DICTIONARIES = 14
_NEVER_FOUND = Entry(-1, -1, 0)
_LONG_SOUNDS = re.compile("[-ー⁓〜〰]{2,}")


def _key(sudachi: Sudachi, text: str) -> str:
    """Sudachi rewrites a text before it looks words up. 0.6 does not show how, so there this takes the usual steps."""
    if hasattr(sudachi.dictionary, "text_normalizer"):
        return str(sudachi.dictionary.text_normalizer().normalize(text))
    return _LONG_SOUNDS.sub("ー", nfkc(text.lower()))


def _escaped(cell: str) -> str:
    """The builder reads \\u0041 as A, and some columns as lists with commas."""
    return re.sub(r'[\\,"]', lambda found: f"\\u{ord(found[0]):04x}", cell)


def _described(key: str, word: "Morpheme") -> Term:
    return Term(key, word.part_of_speech(), word.reading_form(), word.normalized_form())


class _Source:
    """The rows of the builder's CSV. One refers to another by its number, after a U."""

    def __init__(self) -> None:
        self.rows: list[tuple[str | int, ...]] = []
        self._hidden: dict[tuple[str, Term, str], int] = {}

    def add(
        self, key: str, entry: Entry, term: Term, form: str = "*", parts: Sequence[Sequence[int]] = ((), ())
    ) -> None:
        """`form` is its dictionary form. Without `parts` for modes A and B, it stays whole in each."""
        tags = (*term.part_of_speech, *"******")[:6]
        described = [_escaped(cell or "*") for cell in (term.text, *tags, term.reading, term.normalized)]
        splits = ["/".join(f"U{number}" for number in numbers) or "*" for numbers in parts]
        self.rows.append((_escaped(key), *entry, *described, form, "C" if any(parts) else "A", *splits, "*"))

    def hidden(self, key: str, term: Term, form: str = "*") -> int:
        """The number of a row that the search never finds, for others to refer to."""
        if (key, term, form) not in self._hidden:
            self._hidden[key, term, form] = len(self.rows)
            self.add(key, _NEVER_FOUND, term, form)
        return self._hidden[key, term, form]

    def form_of(self, key: str, word: "Morpheme") -> str:
        """Refers to a word's dictionary form. SudachiPy 0.6 takes no U here."""
        if (form := word.dictionary_form()) == key:
            return "*"
        return f"{'' if is_sudachipy_06() else 'U'}{self.hidden(form, _described(form, word))}"


def _rows(sudachi: Sudachi, terms: Iterable[Term], gives_parts: bool) -> list[tuple[str | int, ...]]:
    files, source = SudachiCosts(sudachi), _Source()
    costs = TermCosts(Analyser(files.words_at, files.connections, skips_spaces=False, prefers_longer=True))
    analyser = sudachi.new_analyser("C", None, None)
    by_key = {_key(sudachi, term.text): term for term in terms}
    for number, entries in number_entries(by_key, files, analyser):
        costs.added[number] = entries
        described = Term(number, NUMERAL, analyser.tokenize(number)[0].reading_form(), number)
        for entry in entries:
            source.add(number, entry, described)
    costs.add(by_key)
    for key, term in by_key.items():
        by_key[key] = _filled_in(term, list(analyser.tokenize(term.text)))
        for entry in costs.added[key]:
            source.add(key, entry, by_key[key])

    def number_of(part: Part) -> int:
        if part.word is None:
            return source.hidden(part.key, by_key[part.key])
        return source.hidden(part.key, _described(part.key, part.word), source.form_of(part.key, part.word))

    for key, word, by_mode in longer_words(sudachi, files.surfaces(), by_key) if gives_parts else ():
        parts = [list(map(number_of, parts)) for parts in by_mode]
        source.add(key, files.entry_of(word), _described(key, word), source.form_of(key, word), parts)
    return source.rows


def _filled_in(term: Term, parts: list["Morpheme"]) -> Term:
    """A term that is a word already keeps what the dictionary says of it."""
    whole = parts[0] if len(parts) == 1 and not parts[0].is_oov() else None
    return Term(
        term.text,
        term.part_of_speech or (whole.part_of_speech() if whole else _NOUN),
        term.reading or "".join(part.reading_form() for part in parts),
        term.normalized or (whole.normalized_form() if whole and whole.part_of_speech() != NUMERAL else term.text),
    )


def compile_terms(sudachi: Sudachi, terms: Iterable[Term], gives_parts: bool) -> bytes:
    """The terms must be normalised already. `gives_parts` is for modes A and B."""
    if len(sudachi.settings.user_dictionaries) >= _MOST_USER_DICTIONARIES:
        raise ValueError(
            f"Sudachi takes at most {_MOST_USER_DICTIONARIES} user dictionaries, and each use of `user_words` adds "
            "one. Start from a tokenizer that has fewer, and give the terms in one list."
        )
    build = require("sudachipy", "sudachi").sudachipy.build_user_dic
    with tempfile.TemporaryDirectory(prefix="jatok-") as folder:
        source, output = Path(folder, "terms.csv"), Path(folder, "terms.dic")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(_rows(sudachi, terms, gives_parts))
        try:
            build(system=sudachi.settings.system_dictionary, lex=[source], output=output, description="")
        except sudachi.error as error:
            raise ValueError(f"Sudachi could not compile `user_words`: {error}") from error
        data = output.read_bytes()
    time_at = 24 if data.startswith(NEW_FORMAT) else 8  # without its time of making, the bytes are always the same
    return data[:time_at] + bytes(8) + data[time_at + 8 :]
