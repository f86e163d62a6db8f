"""The drop-in class's one piece of derived state."""

import cython

from jatok.pipeline.options import EncodeOptions
from jatok.pipeline.pipeline import Pipeline
from jatok.transformers.request import Request
from jatok.word.base import WordTokenizer
from jatok.word.snapshot import has_replaced_tokenize

# A class, or None for the tokenizer's own; a method's name; and the method that it had when jatok was imported.
Step = tuple[type | None, str, object]


def _version_of(kind: type) -> int:
    """CPython gives a class a new number when it, or one above it, is changed. 0 means that it has none just now."""
    version: int = cython.cast("PyTypeObject*", kind).tp_version_tag if cython.compiled else 0
    return version


class Steps:
    """Methods whose work the pipeline does. If a program has replaced one, the inherited code runs, and calls it."""

    def __init__(self, tokenizer: object, steps: list[Step]) -> None:
        self._kind = type(tokenizer)
        self._steps = steps
        self._is_assigned = not vars(tokenizer).keys().isdisjoint([name for owner, name, _ in steps if owner is None])
        self._checked_version = 0
        self._are_own = False

    def are_own(self) -> bool:
        """Nothing tells us when a class is patched, so each call asks."""
        version = _version_of(self._kind)
        if version == 0 or version != self._checked_version:
            self._are_own = not self._is_assigned and not self._is_patched()
            self._checked_version = version
        return self._are_own

    def _is_patched(self) -> bool:
        return any(getattr(owner or self._kind, name, None) is not method for owner, name, method in self._steps)


class Derived:
    """All that a tokenizer has worked out from its attributes. Every change to them calls `expire`.

    It pickles as an expired one, so that a tokenizer hashes the same before and after it is used.
    """

    pipeline: Pipeline
    bare_options: EncodeOptions  # for `tokenize`
    named_ids: dict[str, int]  # of `pad_token` and the like
    words: WordTokenizer | None  # None if a program has assigned an object of another kind
    has_berts_frame: bool  # [CLS] first [SEP] second [SEP]
    tokenizing: Steps
    numbering: Steps
    arranging: Steps
    decoding: Steps

    def __init__(self) -> None:
        self.is_current = False
        self.size = 0  # one more than the highest id, or 0 once expired, so that `len` reads one attribute
        self.requests: dict[object, Request] = {}
        self.ids_to_tokens: dict[int, str] | None = None

    def can_tokenize(self) -> bool:
        """Whether the pipeline gives the tokens that the tokenizer's methods would."""
        return self.words is not None and not has_replaced_tokenize(self.words) and self.tokenizing.are_own()

    def can_encode(self) -> bool:
        return self.has_berts_frame and self.can_tokenize() and self.numbering.are_own() and self.arranging.are_own()

    def tokens_of(self, text: str) -> list[str] | None:
        """None if the tokenizer must look more closely."""
        return self.pipeline.tokenize(text, self.bare_options) if self.is_current and self.can_tokenize() else None

    def expire(self, with_pipeline: bool = True) -> None:
        self.requests = {}  # a new dict, as another thread may be about to store an outdated one in the old
        if with_pipeline:
            self.is_current, self.size = False, 0

    def __reduce__(self) -> tuple[object, ...]:
        return Derived, ()
