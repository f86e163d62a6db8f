"""One encoded text. Everything but its ids is worked out when it is first asked for."""

from collections.abc import Sequence
from typing import Any

from jatok import columns
from jatok.options import EncodeOptions
from jatok.pipeline import Pipeline, release
from jatok.rows import Rows

_NUMBER_COLUMNS = {
    "type_ids": columns.TYPE_IDS,
    "attention_mask": columns.ATTENTION_MASK,
    "special_tokens_mask": columns.SPECIAL_TOKENS_MASK,
    "sequence_ids": columns.SEQUENCE_IDS,
    "word_ids": columns.WORD_IDS,
}
_ATTRIBUTES = (*_NUMBER_COLUMNS, "offsets", "tokens", "n_sequences")


class _Columns:
    """A copy of everything in aligned rows."""

    def __init__(self, rows: Rows) -> None:
        self.arrays = {column: rows.array(column) for column in range(columns.ENDS + 1)}
        self.bounds = [0, *rows.row_ends.copy().tolist()]
        self.sequence_counts: list[int] = rows.sequence_counts.copy()[rows.samples.copy()].tolist()
        self.spellings = rows.sheet.spellings or {}

    def numbers(self, column: int, row: int) -> list[int]:
        values: list[int] = self.arrays[column][self.bounds[row] : self.bounds[row + 1]].tolist()
        return values


class Details:
    """Encodes a chunk of texts again, with positions, the first time that any of its encodings needs to."""

    __slots__ = ("_columns", "options", "pairs", "pipeline", "texts")

    def __init__(
        self, pipeline: Pipeline, texts: Sequence[Any], pairs: Sequence[Any] | None, options: EncodeOptions
    ) -> None:
        self.pipeline = pipeline
        self.texts = texts
        self.pairs = pairs
        self.options = options
        self._columns: _Columns | None = None

    def encodings(self, aligned: bool = False) -> list["Encoding"]:
        """`aligned` gathers the details in the same run, for a caller that knows it needs them."""
        rows = self.pipeline.encode(self.texts, self.pairs, self.options, aligned)
        if aligned:
            self._columns = _Columns(rows)
        encodings = [Encoding(ids, self, row) for row, ids in enumerate(rows.lists(columns.IDS))]
        release(rows)
        return encodings

    def attribute(self, name: str, row: int) -> Any:
        if self._columns is None:
            rows = self.pipeline.encode(self.texts, self.pairs, self.options, True)
            self._columns = _Columns(rows)
            release(rows)
        numbers = self._columns.numbers
        if name == "n_sequences":
            return self._columns.sequence_counts[row]
        if name == "offsets":
            return list(zip(numbers(columns.STARTS, row), numbers(columns.ENDS, row), strict=True))
        if name == "tokens":
            spelling, token_of = self._columns.spellings.get, self.pipeline.vocabulary.token_of
            return list(map(spelling, numbers(columns.POSITIONS, row), map(token_of, numbers(columns.IDS, row))))
        return [None if value < 0 else value for value in numbers(_NUMBER_COLUMNS[name], row)]


class Encoding:
    """Has the attributes and look-ups of `tokenizers.Encoding`.

    Offsets are character positions in the text as it was passed. Special tokens that were added have
    the offsets (0, 0), and None for their word and sequence.
    """

    tokens: list[str]
    type_ids: list[int]
    attention_mask: list[int]
    special_tokens_mask: list[int]
    offsets: list[tuple[int, int]]
    word_ids: list[int | None]
    sequence_ids: list[int | None]
    n_sequences: int

    def __init__(self, ids: list[int], details: Details, row: int) -> None:
        self.ids = ids
        self._details = details
        self._row = row

    def __getattr__(self, name: str) -> Any:
        if name not in _ATTRIBUTES:
            raise AttributeError(f"An Encoding has no attribute {name!r}.")
        value = self._details.attribute(name, self._row)
        setattr(self, name, value)
        return value

    def __getstate__(self) -> dict[str, Any]:
        """Everything is worked out first, so the pickle needs no tokenizer."""
        return {name: getattr(self, name) for name in ("ids", *_ATTRIBUTES)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Encoding) and self.__getstate__() == other.__getstate__()

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Encoding(tokens={self.tokens})"

    @property
    def words(self) -> list[int | None]:
        return self.word_ids

    def token_to_sequence(self, token_index: int) -> int | None:
        return self.sequence_ids[token_index] if token_index < len(self) else None

    def token_to_word(self, token_index: int) -> int | None:
        return self.word_ids[token_index] if token_index < len(self) else None

    def token_to_chars(self, token_index: int) -> tuple[int, int] | None:
        return None if self.token_to_sequence(token_index) is None else self.offsets[token_index]

    def char_to_token(self, char_pos: int, sequence_index: int = 0) -> int | None:
        for index, ((start, end), sequence) in enumerate(zip(self.offsets, self.sequence_ids, strict=True)):
            if start <= char_pos < end and sequence == sequence_index:
                return index
        return None

    def char_to_word(self, char_pos: int, sequence_index: int = 0) -> int | None:
        index = self.char_to_token(char_pos, sequence_index)
        return None if index is None else self.word_ids[index]

    def word_to_tokens(self, word_index: int, sequence_index: int = 0) -> tuple[int, int] | None:
        places = enumerate(zip(self.word_ids, self.sequence_ids, strict=True))
        found = [index for index, place in places if place == (word_index, sequence_index)]
        return (found[0], found[-1] + 1) if found else None

    def word_to_chars(self, word_index: int, sequence_index: int = 0) -> tuple[int, int] | None:
        tokens = self.word_to_tokens(word_index, sequence_index)
        return None if tokens is None else (self.offsets[tokens[0]][0], self.offsets[tokens[1] - 1][1])
