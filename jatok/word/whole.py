"""The absence of a word tokenizer."""

from collections.abc import Iterable

from jatok.flat.sheet import Sheet
from jatok.system.json_object import JsonObject
from jatok.word.base import WordTokenizer


class WholeTextTokenizer(WordTokenizer):
    """Leaves each text as one word, for subword models that find their own boundaries.

    >>> WholeTextTokenizer().tokenize("東京へ 行く")
    ['東京へ 行く']
    """

    type_name = "none"

    def __init__(self, do_lower_case: bool = False, never_split: Iterable[str] | None = None) -> None:
        super().__init__(do_lower_case, never_split, normalize_text=False)

    def split(self, sheet: Sheet, special_tokens: Iterable[str]) -> None:
        """Does nothing. In transformers, too, a text is neither normalised nor lower-cased without a word tokenizer."""

    def options(self) -> JsonObject:
        return {}
