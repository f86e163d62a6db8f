"""Subword tokenizers, by their `subword_tokenizer_type`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from jatok.subword import bpe, sentencepiece
from jatok.subword.base import SubwordTokenizer
from jatok.subword.character import Characters
from jatok.subword.wordpiece import WordPiece
from jatok.vocabulary import Vocabulary, format_entries, parse_entries

__all__ = ["Characters", "SubwordModel", "SubwordTokenizer", "WordPiece", "subword_type"]

VOCAB_FILE = "vocab.txt"


class SubwordModel(NamedTuple):
    """The entries in id order and, where a library does the work, its model file."""

    entries: Sequence[str]
    library_file: bytes = b""

    def to_bytes(self) -> bytes:
        return self.library_file or format_entries(self.entries)


class SubwordType(NamedTuple):
    file_name: str
    read_entries: Callable[[bytes], list[str]]
    create: Callable[[Vocabulary, bytes], SubwordTokenizer]

    def parse(self, data: bytes) -> SubwordModel:
        return SubwordModel(self.read_entries(data), b"" if self.file_name == VOCAB_FILE else data)

    def read(self, path: Path) -> SubwordModel:
        try:
            model = self.parse(path.read_bytes())
        except UnicodeDecodeError as error:
            raise ValueError(f"{path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
        except ValueError as error:
            raise ValueError(f"Cannot read {path}: {error}.") from error
        if not model.entries:
            raise ValueError(f"{path} is empty. Copy or download it again.")
        return model


_TYPES = {
    "wordpiece": SubwordType(VOCAB_FILE, parse_entries, lambda vocabulary, _: WordPiece(vocabulary)),
    "character": SubwordType(VOCAB_FILE, parse_entries, lambda vocabulary, _: Characters(vocabulary)),
    "sentencepiece": SubwordType("spiece.model", sentencepiece.read_entries, sentencepiece.SentencePiece),
    # Not tokenizer.json, which transformers would load without the word tokenizer.
    "bpe": SubwordType("bpe.json", bpe.read_entries, bpe.Bpe),
    "byte-bpe": SubwordType("bpe.json", bpe.read_entries, bpe.ByteBpe),
}
MODEL_FILES = sorted({kind.file_name for kind in _TYPES.values()})


def subword_type(name: str) -> SubwordType:
    if name not in _TYPES:
        raise ValueError(f"Invalid subword_tokenizer_type {name!r}. Use one of {', '.join(_TYPES)}.")
    return _TYPES[name]
