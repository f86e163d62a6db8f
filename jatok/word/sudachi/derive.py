"""Derives the lattice's tables from Sudachi's dictionaries."""

import re
from collections.abc import Callable
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from jatok.flat.text_buffers import code_points
from jatok.flat.trie import trie_of
from jatok.word.lattice.derive import (
    IDS_AND_COST,
    Keys,
    NotModelled,
    Numbers,
    UnknownWords,
    derive_lattice,
    derive_user_lattice,
    ranges,
)
from jatok.word.lattice.paths import Limits
from jatok.word.lattice.tables import MAX_NODES_PER_END, LatticeTables
from jatok.word.sudachi import rules
from jatok.word.sudachi.characters import Characters
from jatok.word.sudachi.lexicons import WORDS_PER_LEXICON, Lexicon, Lexicons, Lists, strings_of
from jatok.word.sudachi.projections import inflection_of
from jatok.word.sudachi.rules import BITS, WORD_CLASSES, SudachiRules

_PLAIN_NUMBER = re.compile(r"[0-9]+(\.[0-9]*[1-9])?")
_UTF8_STEPS = (0x80, 0x800, 0x10000)  # from each of these code points on, a character takes one more byte
_ENTRIES_AT_ONCE = 1 << 15
_NO_COST = -(2**15)  # in a user dictionary, asks Sudachi to estimate one


def derive_tables(system: Lexicon, characters: Characters, field: str | None) -> tuple[LatticeTables, SudachiRules]:
    """The tables of a system dictionary, with one of `rules.FIELDS`."""
    keys, ids = system.keys()
    unknown_entries = np.array(list(chain(*characters.unknown_entries)), IDS_AND_COST)
    entries = np.concatenate((system.ids_and_costs(ids), unknown_entries))
    _check_ids(system, entries, *system.costs().shape)
    tables, origins = derive_lattice(keys, _unknown_words(keys, len(ids), characters), entries, system.costs())
    del entries
    terminated = [f"{new}\0" for new in characters.replacements.values()]
    places = accumulate(map(len, terminated), initial=0)
    general = SudachiRules(
        characters.char_bits,
        characters.class_rules,
        *trie_of(dict(zip(characters.replacements, places, strict=False))),
        replacements=code_points("".join(terminated)),
        variant=np.array([system.is_old, rules.FIELDS.index(field)], np.uint8),
        list_starts=np.zeros(1, np.int32),
    )
    # Each unknown word is first described as if it were the first known one. Only its traits are ever read.
    is_unknown = origins >= len(ids)
    known = np.where(is_unknown, 0, origins)
    surfaces = np.repeat(np.arange(len(keys.counts), dtype=np.int32), keys.counts)[known]
    described = _described(Lexicons([system]), ids[known], keys, surfaces, general, general)
    is_numeral = np.array(characters.unknown_numerals)[origins[is_unknown] - len(ids)]
    described.traits[is_unknown] = rules.IS_UNKNOWN | is_numeral * rules.IS_NUMERAL
    return tables, described


def derive_user_tables(
    lexicons: Lexicons,
    tables: LatticeTables,
    system: SudachiRules,
    estimate_costs: Callable[[int, list[str]], list[int]],
) -> tuple[LatticeTables, SudachiRules]:
    """The tables that continue the system dictionary's, for the other lexicons.

    `estimate_costs` gives the costs of headwords when only a number of user dictionaries have been loaded.
    """
    found, words = [], []
    for number, lexicon in reversed(list(enumerate(lexicons.files))[1:]):  # the last one wins a tie
        keys, ids = lexicon.keys()
        words.append(number * WORDS_PER_LEXICON + ids.astype(np.int64))
        entries = lexicon.ids_and_costs(ids)
        _check_ids(lexicon, entries, len(tables.new_lefts), len(tables.new_rights))
        lexicons.forms("dictionary", words[-1])  # SudachiPy 0.6 compiles some that it then cannot read
        if (is_open := entries["cost"] == _NO_COST).any():
            headwords = strings_of(lexicons.forms("headword", words[-1][is_open]))
            entries["cost"][is_open] = np.clip(estimate_costs(number - 1, headwords), _NO_COST, -_NO_COST - 1)
        found.append((keys, entries))
    own, origins = derive_user_lattice(tables, found)
    own = own._replace(limits=_with_room_for_unknown_words(own.named_limits, tables.named_limits))
    counts = np.concatenate([keys.counts for keys, _ in found])
    keys = Keys.from_terminated(np.concatenate([keys.codes for keys, _ in found]), counts, counts)
    surfaces = np.repeat(np.arange(len(counts)), counts)[origins]
    return own, _described(lexicons, np.concatenate(words)[origins], keys, surfaces, system, SudachiRules())


def _with_room_for_unknown_words(limits: Limits, system: Limits) -> NDArray[np.int32]:
    """Unknown words wait in buckets if they are no longer than the longest known one, so longer ones need more room."""
    from_one_start = system.nodes_per_end // system.longest_word  # at most
    nodes_per_end = limits.nodes_per_end + (limits.longest_word - system.longest_word) * from_one_start
    if nodes_per_end > MAX_NODES_PER_END:
        raise NotModelled("its user dictionary has a word that is too long")
    return np.array(limits._replace(nodes_per_end=nodes_per_end), np.int32)


def _check_ids(lexicon: Lexicon, entries: NDArray[np.void], lefts: int, rights: int) -> None:
    lexicon.require(entries["left"].max() < lefts and entries["right"].max() < rights, "an id is not in the matrix")


def _unknown_words(keys: Keys, first: int, characters: Characters) -> UnknownWords:
    """The room that unknown words need. One longer than any in the dictionary waits in `LongWords`, and needs none."""
    counts = np.array(list(map(len, characters.unknown_entries)), np.int32)
    longest = max(int((keys.ends - keys.begins).max()), int(characters.class_rules.max()))
    marks = rules.NO_UNKNOWN_FROM | rules.NO_UNKNOWN_AFTER
    starters = {bits for bits in np.unique(characters.char_bits).tolist() if not bits & marks}
    from_one_start = max(
        sum(int(counts[at]) for at, name in enumerate(WORD_CLASSES) if bits & BITS[name]) for bits in starters
    )
    firsts = (first + np.cumsum(counts) - counts).astype(np.int32)
    return UnknownWords(firsts, counts, longest, longest * from_one_start + int(counts.sum()))


def _described(
    lexicons: Lexicons, words: Numbers, keys: Keys, surfaces: Numbers, before: SudachiRules, start: SudachiRules
) -> SudachiRules:
    """`start` with the arrays for these words added, which continue those of `before`. `surfaces` index `keys`."""
    blocks = [start]
    lists_size, spellings_size = len(before.lists), len(before.spellings)
    for first in range(0, len(words), _ENTRIES_AT_ONCE):
        some = surfaces[first : first + _ENTRIES_AT_ONCE]
        lengths = keys.ends[some] - keys.begins[some]
        spelled = keys.codes[ranges(keys.begins[some], lengths)], lengths
        block = _describe(lexicons, words[first : first + len(some)].astype(np.int64), spelled, before)
        block.list_starts[:] += lists_size
        block.entry_spellings[:] += spellings_size
        block.part_spellings[:] += spellings_size
        lists_size, spellings_size = lists_size + len(block.lists), spellings_size + len(block.spellings)
        blocks.append(block)
        lexicons.system.forget_pages()
    columns = list(zip(*blocks, strict=True))
    del blocks  # so that each column is freed as soon as it is joined
    return SudachiRules(*(np.concatenate(columns.pop(0)) for _ in SudachiRules._fields))


def _describe(lexicons: Lexicons, words: Numbers, surfaces: Lists, general: SudachiRules) -> SudachiRules:
    """The arrays for some words, with places that count from 0. `list_starts` lacks the first, which is that 0."""
    codes, lengths = surfaces
    classes = np.bitwise_and.reduceat(general.char_bits.take(codes, mode="clip"), _starts(lengths))
    traits, numbers = _number_traits(lexicons, words, classes & rules.NUMERALS != 0)
    parts = [_parts(lexicons, mode, words) for mode in "AB"]
    traits[parts[0][1] + parts[1][1] > 0] |= rules.HAS_PARTS
    lists, sizes = _interleaved([numbers, *(_cuts(lexicons, some, surfaces) for some in parts)])
    described = SudachiRules(traits=traits, list_starts=np.cumsum(sizes, dtype=np.int32), lists=lists.astype(np.uint16))
    if general.field is None:
        return described
    part_words, _ = _interleaved([(np.repeat(words, numbers[1]), numbers[1]), *parts])  # one for each item of `lists`
    distinct, places = np.unique(np.concatenate((words, part_words)), return_inverse=True)
    can_join = np.zeros(len(distinct), np.bool_)
    can_join[places[: len(words)]] = (classes & (rules.NUMERALS | rules.KATAKANA) != 0) | (numbers[1] > 0)
    spellings, starts = _spellings(lexicons, distinct, general.field, can_join)
    entry_spellings, part_spellings = np.split(starts[places].astype(np.int32), [len(words)])
    return described._replace(spellings=spellings, entry_spellings=entry_spellings, part_spellings=part_spellings)


def _starts(lengths: Numbers) -> Numbers:
    starts: Numbers = np.cumsum(lengths) - lengths
    return starts


def _only(lists: Lists, is_kept: Numbers) -> Lists:
    """The lists, with those that are not kept made empty."""
    return lists[0][np.repeat(is_kept, lists[1])], lists[1] * is_kept


def _interleaved(kinds: list[Lists]) -> Lists:
    """The first word's list of each kind, then the second word's, and so on."""
    lengths = np.stack([own for _, own in kinds], axis=1).astype(np.int64)
    starts = _starts(lengths.ravel()).reshape(lengths.shape)
    items = np.zeros(lengths.sum(), np.int64)
    for kind, (own, _) in enumerate(kinds):
        items[ranges(starts[:, kind], lengths[:, kind])] = own
    return items, lengths.ravel()


def _number_traits(lexicons: Lexicons, words: Numbers, is_numeric: Numbers) -> tuple[NDArray[np.uint8], Lists]:
    """The traits by which numerals are joined, and the normalised forms of the words that can be in a number."""
    system = lexicons.system
    system.require(rules.NUMERAL in system.tags, f"it lacks the part of speech {','.join(rules.NUMERAL)}")
    traits = (lexicons.parts_of_speech(words) == system.tags.index(rules.NUMERAL)) * np.uint8(rules.IS_NUMERAL)
    units, lengths = forms = lexicons.forms("normalized", words)
    single = np.flatnonzero(lengths == 1)
    for char, trait in ((",", rules.IS_COMMA), (".", rules.IS_POINT)):
        traits[single[units[_starts(lengths)[single]] == ord(char)]] |= trait
    numerals = strings_of((_only(forms, is_numeric)[0], lengths[is_numeric]))
    is_plain = np.array([bool(_PLAIN_NUMBER.fullmatch(numeral)) for numeral in numerals], np.bool_)
    traits[is_numeric] |= is_plain * np.uint8(rules.IS_PLAIN_NUMBER)
    return traits, _only(forms, is_numeric | (traits & (rules.IS_COMMA | rules.IS_POINT) != 0))


def _parts(lexicons: Lexicons, mode: str, words: Numbers) -> Lists:
    """Each word's parts in a mode. A word with only one stays as it is."""
    parts = lexicons.parts(mode, words)
    return _only(parts, parts[1] > 1)


def _cuts(lexicons: Lexicons, parts: Lists, surfaces: Lists) -> Lists:
    """Where each part ends in its word: after as many bytes as it has, with whatever is left for the last."""
    (words, counts), (codes, lengths) = parts, surfaces
    sizes = lexicons.numbers("surface_bytes", words)
    distances = np.cumsum(sizes) - _starts(sizes)[np.repeat(_starts(counts), counts)]
    bytes_before = np.concatenate(([0], np.cumsum(1 + np.searchsorted(_UTF8_STEPS, codes, "right"))))
    begins, longest = np.repeat(_starts(lengths), counts), np.repeat(lengths, counts)
    ends = bytes_before[begins] + distances
    is_last = np.arange(len(words)) + 1 == np.repeat(np.cumsum(counts), counts)
    if ((ends > bytes_before[begins + longest]) & ~is_last).any():
        raise NotModelled("the parts of one of its dictionary's words are longer than the word")
    return np.where(is_last, longest, np.searchsorted(bytes_before, ends, "right") - 1 - begins), counts


def _spellings(lexicons: Lexicons, words: Numbers, field: str, can_join: Numbers) -> tuple[NDArray[np.uint16], Numbers]:
    """`SudachiRules.spellings` for these words, and where each one's starts."""
    forms = lexicons.forms(field, words)
    headwords = _only(lexicons.forms("headword", words), can_join | (forms[1] == 0))
    if not (forms[0].all() and headwords[0].all()):
        raise NotModelled("one of its dictionary's words is spelled with a NUL")
    ones = np.ones(len(words), np.int64)
    inflections = np.array(list(map(inflection_of, lexicons.tags)))[lexicons.parts_of_speech(words)]
    kinds = [(inflections, ones), forms, (0 * ones, ones), headwords, (0 * ones, ones)]
    items, lengths = _interleaved(kinds)
    return np.append(items, 0).astype(np.uint16), _starts(lengths)[:: len(kinds)]
