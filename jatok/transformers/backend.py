"""`backend_tokenizer`, which libraries expect a fast tokenizer to have."""

import copy
from typing import TYPE_CHECKING, NoReturn

from tokenizers import normalizers

if TYPE_CHECKING:
    from jatok.transformers.tokenizer import BertJapaneseTokenizer


def _refuse(path: str) -> NoReturn:
    """An AttributeError, so that libraries can still probe with `hasattr`."""
    raise AttributeError(
        f"jatok has no {path}, as it does not run on the tokenizers library. "
        "For a tokenizer.json that the library loads, run `jatok export`."
    )


class _BackendModel:
    __slots__ = ()
    continuing_subword_prefix = "##"  # read by the token-classification pipeline

    def __getattr__(self, name: str) -> NoReturn:
        _refuse(f"backend_tokenizer.model.{name}")


class Backend:
    """The two things that other libraries use of a fast tokenizer's `tokenizers.Tokenizer`."""

    model = _BackendModel()

    def __init__(self, tokenizer: "BertJapaneseTokenizer") -> None:
        self._owner = tokenizer

    def __getattr__(self, name: str) -> NoReturn:
        _refuse(f"backend_tokenizer.{name}")

    def __setattr__(self, name: str, value: object) -> None:
        if name not in ("_owner", "normalizer"):  # it would change nothing
            _refuse(f"backend_tokenizer.{name}")
        super().__setattr__(name, value)

    @property
    def normalizer(self) -> normalizers.Normalizer | None:
        return normalizers.Lowercase() if self._owner.do_lower_case else None

    @normalizer.setter
    def normalizer(self, normalizer: normalizers.Normalizer | None) -> None:
        """sentence-transformers assigns this for its `do_lower_case`. It sets ours, which is saved."""
        steps = list(normalizer) if isinstance(normalizer, normalizers.Sequence) else [normalizer]
        if not all(step is None or isinstance(step, normalizers.Lowercase) for step in steps):
            raise ValueError("jatok takes only Lowercase as a normalizer. Apply others to the text beforehand.")
        if self._owner.word_tokenizer_type == "basic" or not self._owner.do_word_tokenize:
            raise ValueError("Only MeCab, Sudachi and Juman++ can lower-case here. Lower-case the text beforehand.")
        words = copy.copy(self._owner.word_tokenizer)
        words.do_lower_case = self._owner.lower_case = any(step is not None for step in steps)
        self._owner.word_tokenizer = words
