"""MeCab's own tables, beside those of the lattice."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jatok.flat.records import record_type
from jatok.word.lattice.tables import LatticeTables

LONGEST_GROUP = 25  # of like characters as one unknown word: MeCab's max-grouping-size, plus the first character
LAST_INFO = 0x10000  # stands for this code point and all above it

# What MeCab's char.def says of a character. `search.pxd` has the struct.
#   classes     a set, with one bit for each class that the character is in
#   main_class  the class whose entries an unknown word gets if it starts with this character
#   length      unknown words of up to this many characters are proposed
#   group       whether all the like characters that follow are proposed as one word, too
#   invoke      whether unknown words are proposed even where the dictionary has a word
_CHAR_INFO = record_type(classes=np.uint32, main_class=np.uint8, length=np.uint8, group=np.uint8, invoke=np.uint8)
_INFO_BITS = {"classes": (0, 18), "main_class": (18, 8), "length": (26, 4), "group": (30, 1), "invoke": (31, 1)}


def info_field(infos: NDArray[np.uint32], name: str) -> NDArray[np.uint32]:
    """One field of infos that are packed as in char.bin."""
    lowest_bit, bits = _INFO_BITS[name]
    return infos >> np.uint32(lowest_bit) & np.uint32(2**bits - 1)


def unpack_infos(infos: NDArray[np.uint32]) -> NDArray[np.void]:
    unpacked = np.empty(len(infos), _CHAR_INFO)
    for name in _INFO_BITS:
        unpacked[name] = info_field(infos, name)
    return unpacked


class MecabRules(NamedTuple):
    """MeCab's further arrays. `LatticeTables.unknown` has a run for each character class.

    infos:  char.bin's table by code point, up to `LAST_INFO`; see `unpack_infos`.
    spaced: a number for each dictionary file, 1 if a word that NFKC text can match has whitespace in it.
    """

    infos: NDArray[np.uint32] = np.empty(0, np.uint32)
    spaced: NDArray[np.int32] = np.empty(0, np.int32)

    @property
    def surfaces_hold_whitespace(self) -> bool:
        return bool(self.spaced.any())

    def is_whitespace(self, char: str) -> bool:
        """Whether a character shares a class with the space, so that MeCab skips it."""
        return bool(info_field(self.infos[min(ord(char), LAST_INFO)] & self.infos[ord(" ")], "classes"))

    def are_safe_with(self, tables: LatticeTables) -> bool:
        return bool(
            len(self.infos) == LAST_INFO + 1
            and tables.named_limits.longest_word > LONGEST_GROUP
            and info_field(self.infos, "main_class").max() < len(tables.unknown)
        )
