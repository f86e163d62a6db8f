# cython: boundscheck=True, wraparound=True
"""The parts of a transformers tokenizer that programs reach into. Here they are views of the tokenizer itself."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from jatok.text.limits import as_plain_text

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

    from jatok.transformers.tokenizer import BertJapaneseTokenizer

T = TypeVar("T")


class _Getter:
    """`UnlessAssigned` without its type parameter, which a compiled class cannot have."""

    def __init__(self, get: Callable[[Any], object]) -> None:
        self._get = get

    def __get__(self, instance: object, owner: type | None) -> object:
        return self if instance is None else self._get(instance)


class UnlessAssigned(_Getter, Generic[T]):
    """Like `property`, but a program may assign its own value over it."""

    def __init__(self, get: Callable[[Any], T]) -> None:
        _Getter.__init__(self, get)
        self.__doc__ = get.__doc__

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type | None) -> T: ...


def token_id_attribute(name: str) -> UnlessAssigned[int | None]:
    """`pad_token_id` or its like. The inherited `__getattr__` works one out afresh each time, which takes long."""

    def get(tokenizer: "BertJapaneseTokenizer") -> int | None:
        derived = tokenizer._derived
        if derived.is_current and name in derived.named_ids and derived.numbering.are_own():
            token_id: int | None = derived.named_ids[name]
        else:
            token_id = tokenizer.__getattr__(f"{name}_id")
        return token_id

    return UnlessAssigned(get)


class Subwords:
    """`subword_tokenizer`. It follows the tokenizer's vocabulary, and keeps its one setting there."""

    def __init__(self, tokenizer: "BertJapaneseTokenizer") -> None:
        self._owner = tokenizer

    def __reduce__(self) -> tuple[object, ...]:
        return Subwords, (self._owner,)

    def tokenize(self, text: str) -> list[str]:
        derived = self._owner._derived
        if not derived.is_current:
            derived = self._owner._current()
        return derived.pipeline.model_subwords.tokenize(text if type(text) is str else as_plain_text(text))

    @property
    def vocab(self) -> dict[str, int]:
        return self._owner.vocab

    @property
    def max_input_chars_per_word(self) -> int:
        return self._owner._max_word_chars

    @max_input_chars_per_word.setter
    def max_input_chars_per_word(self, chars: int) -> None:
        self._owner._max_word_chars = chars

    @property
    def unk_token(self) -> str:
        return self._owner._current().pipeline.vocabulary.unk_token

    @property
    def sp_model(self) -> "SentencePieceProcessor":
        """Only for SentencePiece."""
        return self._owner._current().pipeline.model_subwords.sp_model  # type: ignore[attr-defined]
