"""Keeps a term from taking digits out of a longer number, as 第1 would in 第12条.

Sudachi's search sees each digit as a word, and a plugin joins them afterwards. So a user dictionary also gets entries
for two and three digits, which are a little cheaper than their parts. Any longer number is made of those, and a cut
that leaves one digit alone then costs more. A cut such as 10 / 24時間 leaves none alone, so the numbers that cross a
term's edge, as 1024 does, get entries too, which are cheaper still.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import product

from jatok.word.sudachi.costs import SudachiCosts
from jatok.word.sudachi.opening import Analyser
from jatok.word.sudachi.rules import NUMERAL
from jatok.word.term_costs import HIGHEST_COST, Entry

_DIGITS = ("0123456789", "〇一二三四五六七八九十百千万億兆")
# Costs are in thousands, so these decide only near ties.
_SAVING_PER_DIGIT = 8
_SAVING_PER_DIGIT_ACROSS_EDGE = 9


def _cheapest(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for each pair of ids."""
    return list({entry[:2]: entry for entry in sorted(entries, reverse=True)}.values())


def _numbers(digits: str, *lengths: int) -> list[str]:
    return ["".join(chosen) for length in lengths for chosen in product(digits, repeat=length)]


def _savings(terms: Collection[str], digits: str) -> dict[str, int]:
    """By how much each number must be cheaper than its digits."""
    leading, trailing = (
        {found[0] for term in terms if (found := re.search(pattern, term))}
        for pattern in (f"^[{digits}]+", f"[{digits}]+$")
    )
    if not leading and not trailing:
        return {}
    crossing = {more + run for run in leading if len(run) > 1 for more in _numbers(digits, 1, 2)}
    crossing |= {run + more for run in trailing if len(run) > 1 for more in _numbers(digits, 1, 2)}
    return {
        number: len(number) * (_SAVING_PER_DIGIT_ACROSS_EDGE if number in crossing else _SAVING_PER_DIGIT)
        for number in sorted({*_numbers(digits, 2, 3), *crossing})
    }


def _is_one_number(digits: str, analyser: Analyser) -> bool:
    """Asked inside a phrase, as some numbers are names when they stand alone."""
    return [word.part_of_speech() for word in analyser.tokenize(f"第{digits}号")][1:-1] == [NUMERAL]


def number_entries(
    terms: Collection[str], files: SudachiCosts, analyser: Analyser
) -> Iterator[tuple[str, list[Entry]]]:
    @cache
    def digit_by_digit(number: str) -> list[Entry]:
        if len(number) == 1:
            return _cheapest(files.entries_of(number, NUMERAL))
        return _cheapest(
            Entry(a.left_id, b.right_id, a.cost + files.connections.item(b.left_id, a.right_id) + b.cost)
            for a, b in product(digit_by_digit(number[:-1]), digit_by_digit(number[-1]))
        )

    for digits in _DIGITS:
        for number, saving in _savings(terms, digits).items():
            if _is_one_number(number, analyser):
                entries = (entry._replace(cost=entry.cost - saving) for entry in digit_by_digit(number))
                yield number, [entry for entry in entries if abs(entry.cost) <= HIGHEST_COST]
