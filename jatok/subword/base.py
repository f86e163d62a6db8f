"""The interface that every subword tokenizer has."""

from collections.abc import Sequence

import cython

from jatok.flat.buffer import END_OF_GIVEN_WORD, END_OF_SEQUENCE, WORD
from jatok.flat.cpython import untracked
from jatok.flat.text_buffers import IDLE_BUFFERS, TextBuffers
from jatok.subword.vocabulary import Vocabulary
from jatok.text.normalize import UNCHANGED

Piece = tuple[str, int, int]  # a token, and where it begins and ends in its word


def join_pieces(tokens: Sequence[str]) -> str:
    return " ".join(tokens).replace(" ##", "").strip()


class SubwordTokenizer:
    """Turns words into tokens. A new one needs only `pieces`.

    Used as it is, it leaves each word as one token.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.unk_token = vocabulary.unk_token
        self.unk_id = vocabulary.unk_id
        self.is_kernel = False  # runs without the GIL, and gives each visible word at least one token
        self.needs_word_ends = True  # False if the ids are the same wherever words are cut
        self._tokens_by_id: list[str] | None = None  # the vocabulary's, to save a Python call each time

    @property
    def vocab(self) -> dict[str, int]:
        return self.vocabulary.entry_ids

    def pieces(self, word: str) -> Sequence[Piece]:
        """Cuts one word into tokens."""
        return [(word, 0, len(word))]

    def join(self, tokens: Sequence[str]) -> str:
        return join_pieces(tokens)

    def tokenize(self, text: str) -> list[str]:
        """The tokens of one word."""
        buffers = IDLE_BUFFERS.take()
        buffers.reset(False)
        UNCHANGED.load(buffers, text)
        self.split(buffers)
        tokens = self.tokens(buffers)
        buffers.give_back()
        return tokens

    def tokens(self, buffers: TextBuffers) -> list[str]:
        """The strings for `buffers.ids`."""
        if self._tokens_by_id is None:
            self._tokens_by_id = self.vocabulary.tokens_by_id()
        known = self._tokens_by_id
        tokens = [""] * buffers.ids.size
        for position in range(buffers.ids.size):
            token_id = buffers.ids.data[position]
            tokens[position] = known[token_id] if 0 <= token_id < len(known) else self.vocabulary.token_of(token_id)
        if buffers.spellings is not None:
            for position, spelling in buffers.spellings.items():
                tokens[position] = spelling
        return untracked(tokens)

    def split(self, buffers: TextBuffers) -> None:
        """Fills `buffers.ids` with the tokens of every span."""
        buffers.ids.reserve(buffers.spans.size + buffers.spans.size // 2)  # most words are one token
        if self.is_kernel and buffers.is_worth_freeing_gil():
            with cython.nogil:
                self._split_words(buffers)
        else:
            self._split_words(buffers)

    def _split_words(self, buffers: TextBuffers) -> int:
        word_number = 0
        for at in range(buffers.spans.size):
            span = buffers.spans.data[at]
            first_token = buffers.ids.size
            if span.kind <= WORD:
                self._split_word(buffers, span.begin, span.end)
            elif span.kind == END_OF_SEQUENCE:
                buffers.sequence_ends.push(first_token)
                word_number = 0
            elif span.kind == END_OF_GIVEN_WORD:
                word_number += 1
            else:  # an added token, whose kind is its id
                buffers.push_token(span.kind, span.begin, span.end)
            if buffers.has_word_ends and buffers.ids.size > first_token:
                for _ in range(first_token, buffers.ids.size):
                    buffers.token_words.push(word_number)
                word_number += not buffers.words_are_given  # the caller's own words are counted at their marks
        return 0

    def _split_word(self, buffers: TextBuffers, begin: int, end: int) -> int:
        with cython.gil:
            self._push_pieces(buffers, begin, end)
        return 0

    def _push_pieces(self, buffers: TextBuffers, begin: int, end: int) -> None:
        for token, piece_begin, piece_end in self.pieces(buffers.text(begin, end)):
            if not 0 <= piece_begin <= piece_end <= end - begin:
                raise ValueError(f"The span {piece_begin}:{piece_end} of {token!r} is outside its word.")
            token_id = self.vocabulary.id_or_unk(token)
            if token_id == self.unk_id:  # `tokens` still shows the piece, which the id cannot tell it
                if buffers.spellings is None:
                    buffers.spellings = {}
                buffers.spellings[buffers.ids.size] = token
            buffers.push_token(token_id, begin + piece_begin, begin + piece_end)
