"""BERT's own word tokenizer, which cuts at whitespace and punctuation."""

import re
import string
import unicodedata
from collections.abc import Iterable

from jatok.flat.sheet import Sheet
from jatok.text.normalize import LOWER_CASE, Normalizer
from jatok.word.base import WordTokenizer
from jatok.word.splitters import Separators, SeparatorSplitter


def _cleaned(char: str) -> str:
    category = unicodedata.category(char)
    if char in "\t\n\r" or category == "Zs":
        return " "
    return "" if category.startswith("C") or char == "\ufffd" else char


def _clean_and_compose(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(map(_cleaned, text)))


def _without_accents(word: str) -> str:
    decomposed = unicodedata.normalize("NFD", word)
    return "".join(char for char in decomposed if unicodedata.category(char) != "Mn")


def _is_punctuation(char: str) -> bool:
    return char in string.punctuation or unicodedata.category(char).startswith("P")


_CLEAN = Normalizer(_clean_and_compose)
# The keys are (whether to lower-case, whether to strip accents).
_REWRITERS = {
    (True, True): Normalizer(lambda word: _without_accents(word.lower())),
    (True, False): LOWER_CASE,
    (False, True): Normalizer(_without_accents),
}
_AT_WHITESPACE = SeparatorSplitter(Separators(str.isspace))
# The blocks that BERT takes for Chinese characters.
_KANJI = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
)
_AT_KANJI = SeparatorSplitter(Separators(lambda char: bool(_KANJI.match(char))), keep=True)
_PUNCTUATION = Separators(_is_punctuation)


class BasicWordTokenizer(WordTokenizer):
    """Uses NFC. Lower-casing also strips accents and dakuten, as existing checkpoints expect.

    >>> BasicWordTokenizer().tokenize("東京へ、行く")
    ['東京へ', '、', '行く']
    """

    type_name = "basic"
    unsaved_settings = ("strip_accents", "do_split_on_punc", "tokenize_chinese_chars")
    strip_accents: bool | None = None  # None follows do_lower_case
    do_split_on_punc = True
    tokenize_chinese_chars = False  # makes each kanji a word

    def __init__(self, do_lower_case: bool = False, never_split: Iterable[str] | None = None) -> None:
        super().__init__(do_lower_case, never_split)

    def normalizer(self) -> Normalizer:
        return _CLEAN

    def split(self, sheet: Sheet, special_tokens: Iterable[str]) -> None:
        protected = {*self.never_split, *special_tokens}
        _AT_WHITESPACE.split(sheet)
        if self.tokenize_chinese_chars:
            _AT_KANJI.split(sheet)
        strips = self.do_lower_case if self.strip_accents is None else self.strip_accents
        if rewriter := _REWRITERS.get((self.do_lower_case, strips)):
            rewriter.rewrite_words(sheet, protected)
        if self.do_split_on_punc:
            SeparatorSplitter(_PUNCTUATION, True, protected).split(sheet)
