"""Sudachi's own tables, beside those of the lattice."""

import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jatok.flat.records import holds_whole, record_type
from jatok.flat.trie import UNIT, TrieTables
from jatok.word.lattice.paths import ENTRY
from jatok.word.lattice.tables import LatticeTables

# The classes of char.def that have unknown words, in the order in which Sudachi proposes those.
WORD_CLASSES = (
    *("DEFAULT", "SPACE", "KANJI", "SYMBOL", "NUMERIC", "ALPHA"),
    *("HIRAGANA", "KATAKANA", "KANJINUMERIC", "GREEK", "CYRILLIC"),
)
LAST_RESORT = len(WORD_CLASSES)  # the place in `LatticeTables.unknown` of the word for where there is no other

# What is known of a character is a set, with a bit for each of its classes and for each way to be rewritten.
# A REWRITTEN character has a replacement, and a VOICING one may have one together with the character before.
# The search itself marks a character as ATTACHED if no dictionary word may end before it.
_MARKS = (
    *("NOOOVBOW", "NOOOVEOW", "REWRITTEN", "VOICING", "LONG_SOUND", "OPENING", "CLOSING"),
    *("SURROGATE", "NUL", "ATTACHED"),
)
BITS = {name: 2**place for place, name in enumerate((*WORD_CLASSES, *_MARKS))}
ANY_WORD_CLASS = sum(BITS[name] for name in WORD_CLASSES)
NO_UNKNOWN_FROM = BITS["NOOOVBOW"]  # such as a small kana: only the last resort starts with it
NO_UNKNOWN_AFTER = BITS["NOOOVEOW"]  # a joiner: only the last resort starts after it or, in SudachiPy 0.6, with it
ANY_CLASS = ANY_WORD_CLASS | NO_UNKNOWN_FROM | NO_UNKNOWN_AFTER
KATAKANA = BITS["KATAKANA"]
NUMERALS = BITS["NUMERIC"] | BITS["KANJINUMERIC"]

NUMERAL = ("名詞", "数詞", "*", "*", "*", "*")

# An entry's traits are a set, too.
IS_UNKNOWN = 1
IS_NUMERAL = 2  # by its part of speech
IS_PLAIN_NUMBER = 4  # its normalised form is a number as Sudachi writes one, such as 1.5
IS_COMMA = 8  # by its normalised form
IS_POINT = 16
HAS_PARTS = 32

# What is done to each word as it is written out is a set, the style. The first two also describe words.
INFLECTS = 1  # keeps verbs, adjectives and auxiliary verbs as they are written
HAS_CONJUGATION = 2  # keeps the words whose part of speech names a conjugated form
IN_ASCII = 4  # turns full-width ASCII characters into plain ones
TRIMS = 8  # strips whitespace, and drops blank words

# A word that is joined from several has one of these in the place of an entry. The first two are for katakana.
# A number's is lower by the place of its normalised form in `Joiner.numbers`.
JOINED_KNOWN, JOINED_UNKNOWN, JOINED_NUMBER = -2, -3, -4

# Each entry has these lists.
NUMBER, CUTS_A, CUTS_B = range(3)
LIST_KINDS = 3

FIELDS = (None, "normalized", "dictionary", "reading")  # the tables hold one of these forms of each word

# What char.def says of a class. `rewriting.pxd` has the struct.
#   invoke  whether unknown words are proposed even where the dictionary has a word
#   group   1 if the rest of a run of like characters is proposed as one word
#   length  unknown words of up to this many characters are proposed
CLASS_RULE = record_type(invoke=np.uint8, group=np.uint8, length=np.uint8)


class SudachiRules(NamedTuple):
    """Sudachi's further arrays. `LatticeTables.unknown` has a run for each of `WORD_CLASSES`, and then `LAST_RESORT`.

    char_bits:          a set of `BITS` for each code point. The last stands for all higher ones.
    class_rules:        a `CLASS_RULE` for each of `WORD_CLASSES`.
    labels, units:      a trie of what Sudachi replaces in a text. Its values are places in `replacements`.
    replacements:       strings of code points, each with a 0 after it.
    variant:            1 for SudachiPy 0.6 or else 0, and the place in `FIELDS` of the form that `spellings` have.
    traits:             a set for each entry.
    list_starts, lists: the lists of each entry, each from `list_starts[LIST_KINDS * entry + kind]` to the next start.
                        NUMBER is its normalised form, if it can be part of a number. CUTS_A and CUTS_B have the
                        distance from its start to the end of each of its parts in that mode.
    spellings:          for each word, a set of INFLECTS and HAS_CONJUGATION, its form and its headword. Both are UTF-16
                        with a 0 after it, and the headword is left out where nothing needs it.
    entry_spellings, part_spellings: a place in `spellings` for each entry, and for each part in `lists`.
    mismatches:         the numbers of the hard texts on which these tables did not give SudachiPy's words.
    """

    char_bits: NDArray[np.int32] = np.empty(0, np.int32)
    class_rules: NDArray[np.uint8] = np.empty(0, np.uint8)
    labels: NDArray[np.int32] = np.empty(0, np.int32)
    units: NDArray[np.int32] = np.empty(0, np.int32)
    replacements: NDArray[np.int32] = np.empty(0, np.int32)
    variant: NDArray[np.uint8] = np.empty(0, np.uint8)
    traits: NDArray[np.uint8] = np.empty(0, np.uint8)
    list_starts: NDArray[np.int32] = np.empty(0, np.int32)
    lists: NDArray[np.uint16] = np.empty(0, np.uint16)
    spellings: NDArray[np.uint16] = np.empty(0, np.uint16)
    entry_spellings: NDArray[np.int32] = np.empty(0, np.int32)
    part_spellings: NDArray[np.int32] = np.empty(0, np.int32)
    mismatches: NDArray[np.int32] = np.empty(0, np.int32)

    @property
    def is_old(self) -> bool:
        return bool(self.variant[0])

    @property
    def field(self) -> str | None:
        return FIELDS[int(self.variant[1])]

    @property
    def trie(self) -> TrieTables:
        return TrieTables(self.labels, self.units)

    def are_safe_with(self, tables: LatticeTables) -> bool:
        entry_count = len(tables.entries.view(ENTRY))
        return bool(
            len(self.char_bits)
            and len(tables.unknown) == LAST_RESORT + 1
            and holds_whole(self.class_rules, CLASS_RULE)
            and len(self.class_rules.view(CLASS_RULE)) == len(WORD_CLASSES)
            and self.class_rules.view(CLASS_RULE)["group"].max() <= 1
            and self.trie.is_safe_to_walk()
            and max(0, self.units.view(UNIT)["value"].max()) < len(self.replacements)
            and self.replacements.min() == self.replacements[-1] == 0
            and self.replacements.max() <= sys.maxunicode
            and len(self.traits) == entry_count
            and len(self.list_starts) == LIST_KINDS * entry_count + 1
            and 0 <= self.list_starts.min() <= self.list_starts.max() <= len(self.lists)
            and len(self.variant) == 2
            and self.variant[1] < len(FIELDS)
            and (self.field is None or self._spellings_are_safe())
        )

    def _spellings_are_safe(self) -> bool:
        """Two zeros must follow each place. So the table ends with two."""
        places = (self.entry_spellings, self.part_spellings)
        return (
            list(map(len, places)) == [len(self.traits), len(self.lists)]
            and all(0 <= some.min(initial=0) <= some.max(initial=0) < len(self.spellings) - 2 for some in places)
            and not self.spellings[-2:].any()
        )
