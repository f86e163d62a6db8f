"""Derives the lattice's tables from MeCab's dictionary files."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from jatok.word.lattice.derive import Keys, NotModelled, UnknownWords, derive_lattice, derive_user_lattice
from jatok.word.lattice.tables import LatticeTables
from jatok.word.mecab.files import Dictionary
from jatok.word.mecab.rules import LONGEST_GROUP, MecabRules, info_field

_LOOKAHEAD = LONGEST_GROUP + 1  # the lattice looks this far to find that like characters are too many to group


def derive_tables(dictionary: Dictionary) -> tuple[LatticeTables, MecabRules]:
    """Checks the system dictionary and derives its tables. Raises `NotModelled` if the lattice would differ."""
    system, infos = dictionary.lexicons[0], dictionary.classes.infos
    system.check(dictionary.connections)
    keys = system.keys()
    rules = MecabRules(infos, np.array([_check_whitespace(keys, infos)], np.int32))
    entries = np.concatenate((system.ids_and_costs(), dictionary.unknown.ids_and_costs()))
    firsts, counts = np.array(dictionary.unknown_entries, np.int32).T
    unknown = UnknownWords(firsts + len(system.entries), counts, _LOOKAHEAD, _LOOKAHEAD * int(counts.max()))
    tables, _ = derive_lattice(keys, unknown, entries, dictionary.connections.costs)
    return tables, rules


def derive_user_tables(dictionary: Dictionary, system: LatticeTables) -> tuple[LatticeTables, MecabRules]:
    """The same for the user dictionaries, whose tables continue those of the system dictionary."""
    for lexicon in dictionary.lexicons[1:]:
        lexicon.check(dictionary.connections)
    lexicons = [(lexicon.keys(), lexicon.ids_and_costs()) for lexicon in dictionary.lexicons[1:]]
    spaced = np.array([_check_whitespace(keys, dictionary.classes.infos) for keys, _ in lexicons], np.int32)
    return derive_user_lattice(system, lexicons)[0], MecabRules(spaced=spaced)


def _check_whitespace(keys: Keys, infos: NDArray[np.uint32]) -> bool:
    """Whether a surface that NFKC text can match holds whitespace. Raises if one ends in it."""
    classes = info_field(infos, "classes")
    is_whitespace = (classes & classes[ord(" ")]) != 0
    by_code = is_whitespace.take(np.arange(keys.codes.max(initial=0) + 1), mode="clip")
    by_code[0] = False  # it only ends each surface
    in_surface = by_code[keys.codes]
    if (classes[is_whitespace] != classes[ord(" ")]).any() or in_surface[keys.ends - 1].any():
        raise NotModelled("its dictionary's words can end in whitespace")
    spaced = np.unique(np.searchsorted(keys.ends, np.flatnonzero(in_surface)))
    surfaces = ("".join(map(chr, keys.codes[keys.begins[key] : keys.ends[key]])) for key in spaced)
    return any(unicodedata.is_normalized("NFKC", surface) for surface in surfaces)
