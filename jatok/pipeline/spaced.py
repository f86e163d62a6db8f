"""Writes texts as words with spaces between them, which an exported tokenizer.json turns into our ids.

The file looks for added tokens in what it is given, whereas we look in the raw text. So a word that only came to
spell one, as ＵＲＬ does through NFKC, is disguised, and the file takes the disguise off after it has looked.
Disguises are made of the spaces U+2000 to U+200A, which neither WordPiece's words nor text in NFKC can hold.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from jatok.flat.buffer import END_OF_SEQUENCE, WORD, Buffer
from jatok.flat.cpython import append_codes, text_of
from jatok.flat.text_buffers import TextBuffers
from jatok.pipeline.pipeline import Pipeline
from jatok.pipeline.workspace import Workspace
from jatok.subword.bpe import Bpe
from jatok.text.added_tokens import AddedToken, AddedTokens
from jatok.text.normalize import NFKC, nfkc

JOINER = "\u200a"  # between the characters of a disguised word
RESERVED = re.compile("[\u2000-\u200a]")
_ALWAYS_COPIED = 4  # characters, even of a shorter word, as the processor would misjudge where each ends
_DIGITS = {ord(str(digit)): 0x2000 + digit for digit in range(10)}


def _stand_in(char: str) -> str:
    return JOINER + f"{ord(char):07}".translate(_DIGITS)


class Spacing:
    """How one tokenizer's words are written."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._tokens = {token_id: token.content for token_id, token in pipeline.config.added_tokens.items()}
        self._finder = AddedTokens({i: AddedToken(content) for i, content in self._tokens.items()}, False)
        self._is_by_character = pipeline.config.subword_tokenizer_type == "character"
        self._keeps_whitespace = self._is_by_character or isinstance(pipeline.subwords, Bpe)  # they have ids for it
        # A joiner cannot break up a token of one character.
        singles = {content for content in self._tokens.values() if len(content) == 1}
        self.stand_ins = {
            char: _stand_in(char) for char in sorted(singles | {" "} if self._keeps_whitespace else singles)
        }
        # Wider than any gap inside an added token, so that none is found across two words.
        gaps = (len(gap) for content in self._tokens.values() for gap in re.findall(" +", content))
        self._gap = 1 + max(gaps, default=0)
        self.options = pipeline.options(add_special_tokens=False)

    def lines(self, workspace: Workspace) -> list[str]:
        """A `read` for `Pipeline.segment`, which gives each text as a line of words."""
        lines: list[str] = []
        buffers, line = workspace.buffers, workspace.raw.chars  # the raw texts are no longer needed
        line.size = 0
        buffers.chars.reserve(_ALWAYS_COPIED)
        are_plain = self._stands_as_it_is(buffers, 0, buffers.chars.size)  # then no word needs a test of its own
        for at in range(buffers.spans.size):
            span = buffers.spans.data[at]
            if span.kind == END_OF_SEQUENCE:
                lines.append(text_of(line, 0, max(0, line.size - self._gap)))
                line.size = 0
            elif span.kind > WORD:
                append_codes(line, self._tokens[span.kind] + " " * self._gap)
            elif (are_plain and span.begin < span.end) or self._stands_as_it_is(buffers, span.begin, span.end):
                self._copy_word(buffers.chars, span.begin, span.end - span.begin, line)
            else:
                for word in self._words_in(buffers.text(span.begin, span.end)):
                    append_codes(line, self._written(word) + " " * self._gap)
        return lines

    def _copy_word(self, chars: Buffer, begin: int, length: int, line: Buffer) -> int:
        if line.size + length + self._gap + _ALWAYS_COPIED > line.capacity:
            line.reserve(length + self._gap + _ALWAYS_COPIED)
        for offset in range(max(length, _ALWAYS_COPIED)):
            line.data[line.size + offset] = chars.data[begin + offset]
        for offset in range(length, length + self._gap):
            line.data[line.size + offset] = ord(" ")
        line.size += length + self._gap
        return 0

    def _stands_as_it_is(self, buffers: TextBuffers, begin: int, end: int) -> bool:
        """Whether a word needs neither cutting, normalising nor a disguise, as few do."""
        is_normalised = not self._is_by_character or NFKC.leaves_alone(buffers, begin, end)
        is_one_word = begin < end and not buffers.has_space(begin, end)
        return is_one_word and is_normalised and not self._finder.may_be_in(buffers.chars, begin, end)

    def _words_in(self, text: str) -> list[str]:
        if self._keeps_whitespace:
            return [nfkc(text) if self._is_by_character else text]
        return text.split()

    def _written(self, word: str) -> str:
        if " " not in word and self._finder.cut(word) is None:
            return word
        return JOINER.join([self.stand_ins.get(char, char) for char in word])


def spaced_line(pipeline: Pipeline, text: str) -> str:
    spacing = _spacing_of(pipeline)
    return pipeline.segment_one(spacing.lines, text, spacing.options)[0]


def spaced_lines(pipeline: Pipeline, texts: Sequence[str]) -> list[str]:
    spacing = _spacing_of(pipeline)
    chunks = pipeline.segment(spacing.lines, texts, spacing.options)
    return [line for chunk in chunks for line in chunk]


@lru_cache(maxsize=4)  # a pipeline never changes, and clients call `spaced` for one text at a time
def _spacing_of(pipeline: Pipeline) -> Spacing:
    return Spacing(pipeline)
