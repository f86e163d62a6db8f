"""Derives what the lattice needs to know of characters, for SudachiPy's default configuration."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jatok.word.sudachi.rules import (
    ANY_WORD_CLASS,
    BITS,
    CLASS_RULE,
    NUMERAL,
    REWRITTEN,
    SURROGATE,
    VOICING,
    WORD_CLASSES,
)
from jatok.word.sudachi.settings import Settings, read_class_ranges, read_rows

_SURROGATES = range(0xD800, 0xE000)
_PROBED_TOGETHER = 1024


class Characters(NamedTuple):
    char_bits: NDArray[np.int32]
    class_rules: NDArray[np.uint8]
    replacements: dict[str, str]
    unknown_entries: list[list[tuple[int, int, int]]]  # left id, right id and cost, for each kind of unknown word
    unknown_numerals: list[bool]  # for each of those entries


def _single_replacements(rewrite: Callable[[str], str]) -> dict[str, str]:
    """Asks SudachiPy about every character, as its version of Unicode need not be Python's."""
    chars = [chr(code) for code in range(sys.maxunicode + 1) if code not in _SURROGATES and chr(code) != "\n"]
    found: dict[str, str] = {}
    for first in range(0, len(chars), _PROBED_TOGETHER):
        some = chars[first : first + _PROBED_TOGETHER]
        if (rewritten := rewrite("\n".join(some)).split("\n")) != some:
            found |= {old: new for old, new in zip(some, rewritten, strict=True) if old != new}
    return found


def _char_bits(char_def: Path, marked: Mapping[int, list[str]]) -> NDArray[np.int32]:
    bits = np.zeros(sys.maxunicode + 2, np.int32)
    for first, last, names in read_class_ranges(char_def):
        for name in names:
            bits[first : last + 1] |= ANY_WORD_CLASS if name == "ALL" else BITS[name]
    bits[bits == 0] = BITS["DEFAULT"]
    bits[_SURROGATES] |= SURROGATE
    for mark, chars in marked.items():
        bits[list(map(ord, chars))] |= mark
    return bits[: np.flatnonzero(bits != BITS["DEFAULT"])[-1] + 2].copy()


def derive_characters(settings: Settings, rewrite: Callable[[str], str]) -> Characters:
    """`rewrite` is SudachiPy's own rewriting of a text."""
    default, long_sounds, readings = settings.plugins["inputTextPlugin"]
    by_class, last_resort = settings.plugins["oovProviderPlugin"]
    singles = _single_replacements(rewrite)
    pairs = {row[0]: row[1] for row in read_rows(default["rewriteDef"]) if len(row) == 2}  # a kana and its voicing
    marked = {
        REWRITTEN: list(singles),
        VOICING: [pair[1] for pair in pairs],
        BITS["LONG_SOUND"]: long_sounds["prolongedSoundMarks"],
        BITS["OPENING"]: readings["leftBrackets"],
        BITS["CLOSING"]: readings["rightBrackets"],
    }
    rules = {name: tuple(map(int, row)) for name, *row in read_rows(by_class["charDef"]) if name in WORD_CLASSES}
    kinds = [[row[1:] for row in read_rows(by_class["unkDef"], ",") if row[0] == name] for name in WORD_CLASSES]
    kinds.append([[last_resort["leftId"], last_resort["rightId"], last_resort["cost"], *last_resort["oovPOS"]]])
    return Characters(
        _char_bits(settings.character_classes, marked),
        np.array([rules[name] for name in WORD_CLASSES], CLASS_RULE).view(np.uint8),
        singles | pairs,
        [[(int(left), int(right), int(cost)) for left, right, cost, *_ in rows] for rows in kinds],
        [tuple(row[3:]) == NUMERAL for rows in kinds for row in rows],
    )
