"""Keeps a term from taking a digit out of a longer number, as 第1 would in 第12条.

Sudachi's search sees each digit as a word, and a plugin joins them afterwards. So a user dictionary also gets entries
for two and three digits, which are cheaper than their parts. Any longer number is made of those.
"""

from collections.abc import Iterable, Iterator
from itertools import product

from jatok.word.sudachi.costs import SudachiCosts
from jatok.word.sudachi.opening import Analyser
from jatok.word.sudachi.rules import NUMERAL
from jatok.word.term_costs import HIGHEST_COST, Entry

_DIGITS = ("0123456789", "〇一二三四五六七八九十百千万億兆")
_SAVING_PER_DIGIT = 64


def _cheapest(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for each pair of ids."""
    return list({entry[:2]: entry for entry in sorted(entries, reverse=True)}.values())


def number_entries(chars: set[str], files: SudachiCosts, analyser: Analyser) -> Iterator[tuple[str, list[Entry]]]:
    """`chars` has the characters of the terms."""
    for digits in _DIGITS:
        if chars.isdisjoint(digits):
            continue
        found = {
            digit: [e._replace(cost=e.cost - _SAVING_PER_DIGIT) for e in _cheapest(files.entries_of(digit, NUMERAL))]
            for digit in digits
        }
        for number in map("".join, (*product(digits, repeat=2), *product(digits, repeat=3))):
            found[number] = _cheapest(
                Entry(a.left_id, b.right_id, a.cost + files.connections.item(b.left_id, a.right_id) + b.cost)
                for a, b in product(found[number[:-1]], found[number[-1]])
            )
            if [word.part_of_speech() for word in analyser.tokenize(number)] == [NUMERAL]:
                yield number, [entry for entry in found[number] if abs(entry.cost) <= HIGHEST_COST]
