"""The Japanese BERT tokenizer: exact, fast, with character offsets."""

import importlib
from typing import TYPE_CHECKING, Any

from jatok.encoding import Encoding
from jatok.tokenizer import Tokenizer
from jatok.vocabulary import AddedToken
from jatok.word import Word, WordTokenizer, word_tokenizer

if TYPE_CHECKING:
    from jatok.comparison import compare_segmentations
    from jatok.corpus.encode import encode_corpus
    from jatok.hf.auto import register
    from jatok.hf.collator import WholeWordMaskCollator
    from jatok.hf.pre_tokenizer import pre_tokenizer
    from jatok.hf.tokenizer import BertJapaneseTokenizer
    from jatok.training import train_tokenizer

__version__ = "0.1.0"
__all__ = [
    "AddedToken",
    "BertJapaneseTokenizer",
    "Encoding",
    "Tokenizer",
    "WholeWordMaskCollator",
    "Word",
    "WordTokenizer",
    "compare_segmentations",
    "encode_corpus",
    "pre_tokenizer",
    "register",
    "train_tokenizer",
    "word_tokenizer",
]

# Imported on first use, as some of these take seconds to import transformers.
_LAZY = {
    "BertJapaneseTokenizer": "jatok.hf.tokenizer",
    "WholeWordMaskCollator": "jatok.hf.collator",
    "compare_segmentations": "jatok.comparison",
    "encode_corpus": "jatok.corpus.encode",
    "pre_tokenizer": "jatok.hf.pre_tokenizer",
    "register": "jatok.hf.auto",
    "train_tokenizer": "jatok.training",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'jatok' has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name]), name)
