"""One encoded text. Everything but its ids is worked out when it is first asked for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from jatok import columns
from jatok.options import EncodeOptions
from jatok.pipeline import Pipeline
from jatok.rows import Rows

# Attribute, its column, and what padding holds there.
_NUMBER_COLUMNS = {
    "type_ids": (columns.TYPE_IDS, 0),
    "attention_mask": (columns.ATTENTION_MASK, 0),
    "special_tokens_mask": (columns.SPECIAL_TOKENS_MASK, 1),
    "sequence_ids": (columns.SEQUENCE_IDS, None),
    "word_ids": (columns.WORD_IDS, None),
}
_ATTRIBUTES = (*_NUMBER_COLUMNS, "offsets", "tokens", "n_sequences")


class Padding(NamedTuple):
    before: int = 0
    after: int = 0


class Details:
    """Encodes a chunk of texts again, with positions, the first time that any of its encodings needs to."""

    __slots__ = ("_arrays", "options", "pairs", "pipeline", "texts")

    def __init__(
        self, pipeline: Pipeline, texts: Sequence[Any], pairs: Sequence[Any] | None, options: EncodeOptions
    ) -> None:
        self.pipeline = pipeline
        self.texts = texts
        self.pairs = pairs
        self.options = options
        self._arrays: dict[Any, Any] | None = None

    def encodings(self, aligned: bool = False) -> list["Encoding"]:
        """`aligned` gathers the details in the same run, for a caller that knows it needs them."""

        def read(rows: Rows) -> list[Encoding]:
            if aligned:
                self._keep(rows)
            return [Encoding(ids, self, row) for row, ids in enumerate(rows.lists(columns.IDS))]

        return self.pipeline.run(self.texts, self.pairs, self.options, read, aligned)

    def _keep(self, rows: Rows) -> dict[Any, Any]:
        arrays: dict[Any, Any] = {column: rows.array(column) for column in range(columns.TYPE_IDS, columns.ENDS + 1)}
        arrays["bounds"] = [0, *rows.row_ends.copy().tolist()]
        arrays["n_sequences"] = rows.sequence_counts.copy()[rows.samples.copy()].tolist()
        arrays["spellings"] = rows.sheet.spellings or {}
        self._arrays = arrays
        return arrays

    def attribute(self, name: str, row: int, ids: list[int], padding: Padding) -> Any:
        if name == "tokens" and self.pipeline.subwords.is_kernel:
            return list(map(self.pipeline.vocabulary.token_of, ids))
        arrays = self._arrays or self.pipeline.run(self.texts, self.pairs, self.options, self._keep, True)
        if name == "n_sequences":
            return arrays[name][row]

        def numbers(column: int, filler: int | None) -> list[Any]:
            values = arrays[column][arrays["bounds"][row] : arrays["bounds"][row + 1]].tolist()
            if filler is None:
                values = [None if value < 0 else value for value in values]
            return [filler] * padding.before + values + [filler] * padding.after  # type: ignore[no-any-return]

        if name == "offsets":
            return list(zip(numbers(columns.STARTS, 0), numbers(columns.ENDS, 0), strict=True))
        if name == "tokens":
            spellings, token_of = arrays["spellings"], self.pipeline.vocabulary.token_of
            places = zip(numbers(columns.POSITIONS, None), ids, strict=True)
            return [spellings.get(position, token_of(token_id)) for position, token_id in places]
        return numbers(*_NUMBER_COLUMNS[name])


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

    _padding = Padding()

    def __init__(self, ids: list[int], details: Details, row: int) -> None:
        self.ids = ids
        self._details = details
        self._row = row

    def __getattr__(self, name: str) -> Any:
        if name not in _ATTRIBUTES:
            raise AttributeError(f"An Encoding has no attribute {name!r}.")
        value = self._details.attribute(name, self._row, self.ids, self._padding)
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

    def add_padding(self, padding: Padding, pad_id: int) -> None:
        self._padding = padding
        self.ids = [pad_id] * padding.before + self.ids + [pad_id] * padding.after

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
