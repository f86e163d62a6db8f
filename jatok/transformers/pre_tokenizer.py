"""A jatok word tokenizer as a step in a pipeline of the tokenizers library."""

import os
from collections.abc import Iterable
from types import EllipsisType
from typing import TYPE_CHECKING

from jatok.system.forks import delaying_forks
from jatok.word.base import WordTokenizer
from jatok.word.choices import WordChoice, word_tokenizer
from jatok.word.engines import Engine
from jatok.word.mecab.options import MecabDictionary
from jatok.word.sudachi.tokenizer import Edition, Projection, SplitMode
from jatok.word.user_words import UserWords

if TYPE_CHECKING:
    from tokenizers import NormalizedString, PreTokenizedString
    from tokenizers.pre_tokenizers import PreTokenizer


class _Words:
    def __init__(self, words: WordTokenizer) -> None:
        self._words = words

    def pre_tokenize(self, pretokenized: "PreTokenizedString") -> None:
        pretokenized.split(self._split)

    def _split(self, _: int, string: "NormalizedString") -> list["NormalizedString"]:
        text = string.normalized
        parts = []
        for word in self._words.words(text):
            if word.text.strip():
                part = string[word.start : word.end]
                if part.normalized != word.text:
                    _respell(part, word.text)
                parts.append(part)
        return parts


def _respell(part: "NormalizedString", spelling: str) -> None:
    """Changes a word's characters and keeps its place in the original text."""
    if len(spelling) == len(part.normalized):
        chars = iter(spelling)
        part.map(lambda _: next(chars))
        return
    # `replace` aligns all new characters with the last one that it replaces, so the first is kept apart.
    first_and_last = len(part.normalized) > 1 and len(spelling) > 1
    if not first_and_last:
        part.replace(part.normalized, spelling)
        return
    marks = iter("\1" + "\2" * (len(part.normalized) - 1))
    part.map(lambda _: next(marks))
    part.replace(part.normalized[1:], spelling[1:])
    chars = iter(spelling)
    part.map(lambda _: next(chars))


def pre_tokenizer(
    word: WordChoice = "unidic-lite",
    *,
    do_lower_case: bool = False,
    never_split: Iterable[str] | None = None,
    user_words: UserWords | None = None,
    term_dictionary: str | os.PathLike[str] | None = None,
    normalize_text: bool = True,
    trim_whitespace: bool = False,
    mecab_dic: MecabDictionary | EllipsisType | None = ...,
    mecab_option: str | None = None,
    engine: Engine = "auto",
    sudachi_split_mode: SplitMode | None = None,
    sudachi_dict_type: Edition | str | os.PathLike[str] | None = "core",
    sudachi_projection: Projection | None = None,
    sudachi_config_path: str | os.PathLike[str] | None = None,
    sudachi_resource_dir: str | os.PathLike[str] | None = None,
) -> "PreTokenizer":
    """A `tokenizers` pre-tokenizer that normalises and segments as jatok does. Set no normalizer beside it.

    The arguments are those of `jatok.word_tokenizer`.
    tokenizers cannot save a pipeline that holds Python code: set this again after loading.

    >>> pre_tokenizer("ipadic").pre_tokenize_str("ｶﾞｽの")
    [('ガス', (0, 3)), ('の', (3, 4))]
    """
    options = dict(locals())
    words = word_tokenizer(options.pop("word"), **options)
    with delaying_forks():
        from tokenizers.pre_tokenizers import PreTokenizer

    return PreTokenizer.custom(_Words(words))
