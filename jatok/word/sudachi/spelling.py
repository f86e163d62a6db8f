"""Spells the words of the best path in the form that the tables hold, such as the normalised one."""

from jatok.flat.buffer import Buffer, Spans
from jatok.flat.text_buffers import TextBuffers, text_of
from jatok.word.sudachi.joining import Joiner
from jatok.word.sudachi.rewriting import RewrittenText
from jatok.word.sudachi.rules import IN_ASCII, IS_UNKNOWN, JOINED_NUMBER, SudachiRules

_FULL_WIDTH_SHIFT, _FIRST_FULL_WIDTH, _LAST_FULL_WIDTH = ord("！") - ord("!"), ord("！"), ord("～")
_IS_SPACE = bytes(chr(code).isspace() for code in range(ord("\u3000") + 1))


class Speller:
    """Holds one word's spelling at a time. `spell_word` and `spell_part` return false if it stays as it is written."""

    def __init__(self, rules: SudachiRules, text: RewrittenText, joiner: Joiner) -> None:
        self.text = text
        self.joiner = joiner
        self.has_forms = rules.field is not None
        self.normalizes = rules.field == "normalized"
        self.spellings = rules.spellings.data
        self.entry_spellings = rules.entry_spellings.data
        self.part_spellings = rules.part_spellings.data
        self.chars = Buffer()
        self.pieces = Spans()  # the words as they were before any were joined
        self.next_piece = self.fetched = 0

    def note_words_before_joining(self) -> int:
        self.pieces.size = self.next_piece = 0
        self.pieces.reserve(self.joiner.words.size)
        self.pieces.size = self.joiner.words.size
        for at in range(self.pieces.size):
            self.pieces.data[at] = self.joiner.words.data[at]  # type: ignore[index]
            # Only to fetch each spelling into the processor's cache. In so short a loop, the waits for memory overlap.
            self.fetched |= self.spellings[self.entry_spellings[self.pieces.data[at].kind]]
        return 0

    def spell_word(self, begin: int, end: int, entry: int, style: int) -> bool:
        """Spells a word of the rewritten text. Joined words must come in their order."""
        if entry >= 0 and not self.joiner.traits[entry] & IS_UNKNOWN:
            return self._spell_known(self.entry_spellings[entry], style)
        self.chars.size = 0
        if entry >= 0:
            self._add_text(begin, end)
        elif entry <= JOINED_NUMBER and self.normalizes:
            place = JOINED_NUMBER - entry
            while self.joiner.numbers.data[place]:
                self.chars.push(self.joiner.numbers.data[place])
                place += 1
        else:
            if entry <= JOINED_NUMBER:
                self._add_pieces(begin, end, False)
            if entry > JOINED_NUMBER or (self.chars.size == 0 and self.text.is_old):
                self._add_pieces(begin, end, True)
        return True

    def spell_part(self, place: int, style: int) -> bool:
        return self._spell_known(self.part_spellings[place], style)

    def spell_as(self, spelling: str) -> None:
        self.chars.size = 0
        for char in spelling:
            self.chars.push(ord(char))

    def _spell_known(self, place: int, style: int) -> bool:
        if self.spellings[place] & style:
            return False
        self.chars.size = 0
        self._add_stored(place, self.text.is_old and self.spellings[place + 1] == 0)
        return True

    def _add_pieces(self, begin: int, end: int, headwords: bool) -> int:
        """Adds the forms or the headwords of the words that were joined. In SudachiPy 0.6, a form may be missing."""
        while self.pieces.data[self.next_piece].begin < begin:
            self.next_piece += 1
        for at in range(self.next_piece, self.pieces.size):
            piece = self.pieces.data[at]
            if piece.begin == end:
                break
            if not self.joiner.traits[piece.kind] & IS_UNKNOWN:
                self._add_stored(self.entry_spellings[piece.kind], headwords)
            elif headwords or not self.text.is_old:
                self._add_text(piece.begin, piece.end)
        return 0

    def _add_text(self, begin: int, end: int) -> int:
        for position in range(begin, end):
            self.chars.push(self.text.chars.data[position])
        return 0

    def _add_stored(self, place: int, headword: bool) -> int:
        place += 1
        if headword:
            while self.spellings[place]:
                place += 1
            place += 1
        while self.spellings[place]:
            code = self.spellings[place]
            if 0xD800 <= code < 0xDC00 <= self.spellings[place + 1] < 0xE000:  # a pair of UTF-16 surrogates
                place += 1
                code = 0x10000 + (code - 0xD800) * 0x400 + self.spellings[place] - 0xDC00
            if self.chars.size == self.chars.capacity:  # `push`, written out to save a call for each character
                self.chars.reserve(1)
            self.chars.data[self.chars.size] = code
            self.chars.size += 1
            place += 1
        return 0

    def differs(self, buffers: TextBuffers, begin: int, end: int, is_spelled: bool, style: int) -> bool:
        """Gives the spelling its last touch, and compares it with the word as it is written in the buffers."""
        if not is_spelled:
            self.chars.size = 0
            for position in range(begin, end):
                self.chars.push(buffers.chars.data[position])
        if style & IN_ASCII:
            for at in range(self.chars.size):
                if _FIRST_FULL_WIDTH <= self.chars.data[at] <= _LAST_FULL_WIDTH:
                    self.chars.data[at] -= _FULL_WIDTH_SHIFT
        if self.chars.size != end - begin:
            return True
        at = 0
        while at < self.chars.size and self.chars.data[at] == buffers.chars.data[begin + at]:
            at += 1
        return at < self.chars.size

    def trim(self) -> int:
        """Strips the spelling, and returns how long it is then."""
        kept = size = 0
        for at in range(self.chars.size):
            is_visible = self.chars.data[at] >= len(_IS_SPACE) or not _IS_SPACE[self.chars.data[at]]
            self.chars.data[kept] = self.chars.data[at]
            kept += is_visible or kept > 0
            size = kept if is_visible else size
        self.chars.size = size
        return size

    def spelling(self) -> str:
        return text_of(self.chars, 0, self.chars.size)

    def push_in_place_of(self, buffers: TextBuffers, begin: int, end: int, kind: int) -> int:
        """Pushes the spelling as a word that came from wherever `buffers.chars[begin:end]` did."""
        spelled_at = buffers.chars.size
        if buffers.aligned:
            start, stop = buffers.word_source(begin, end, False)
            for _ in range(self.chars.size):
                buffers.char_starts.push(start)
                buffers.char_ends.push(stop)
        for at in range(self.chars.size):
            buffers.chars.push(self.chars.data[at])
        return buffers.spans.push(spelled_at, buffers.chars.size, kind)
