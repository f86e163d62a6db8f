"""The things being compared, and the words that each finds in some texts."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jatok.comparison.alignment import differing_regions
from jatok.config import Config
from jatok.flat.kinds import END_OF_SEQUENCE, UNKNOWN_WORD
from jatok.flat.sheet import Sheet
from jatok.options import EncodeOptions
from jatok.pipeline import Pipeline
from jatok.rows import Rows
from jatok.tokenizer import Tokenizer
from jatok.word import WordChoice, word_tokenizer

ModelChoice = str | os.PathLike[str] | Tokenizer
Positions = NDArray[np.int64]


class Spans(NamedTuple):
    """Positions in several texts laid end to end."""

    starts: Positions
    ends: Positions

    def differences(self, other: "Spans") -> NDArray[np.int32]:
        regions: NDArray[np.int32] = differing_regions(*(array.data for array in (*self, *other)))
        return regions


def text_starts(texts: Sequence[str]) -> Positions:
    """Where each text starts when they are laid end to end, and where the last one ends."""
    return np.cumsum([0, *map(len, texts)], dtype=np.int64)


class Words:
    """The words of an aligned sheet. Whitespace, which Sudachi gives as words, is left out."""

    def __init__(self, sheet: Sheet, starts: Positions) -> None:
        source = sheet.source_spans()
        is_word = sheet.visible_spans()
        self.texts = np.cumsum(source[:, 2] == END_OF_SEQUENCE)[is_word]
        source = source[is_word]
        self.spans = Spans(source[:, 0] + starts[self.texts], source[:, 1] + starts[self.texts])
        self.unknown = source[:, 2] == UNKNOWN_WORD
        self.bounds = sheet.spans.copy().reshape(-1, 3)[is_word, :2]
        self.chars = sheet.text(0, sheet.chars.size)

    def spellings(self, firsts: NDArray[Any], ends: NDArray[Any]) -> list[tuple[str, ...]]:
        """The normalised words of each run `first:end`."""
        counts = ends - firsts
        cuts = np.cumsum(counts)
        chosen = self.bounds[np.repeat(firsts - (cuts - counts), counts) + np.arange(counts.sum())]
        words = tuple(map(self.chars.__getitem__, map(slice, *chosen.T.tolist())))
        return list(map(words.__getitem__, map(slice, (cuts - counts).tolist(), cuts.tolist())))


class Side(NamedTuple):
    name: str
    pipeline: Pipeline
    is_model: bool

    def read(self, texts: Sequence[str]) -> Rows:
        if self.is_model:
            return self.pipeline.encode(texts, None, EncodeOptions(), aligned=True)
        return self.pipeline.segment(texts, None, EncodeOptions(split_special_tokens=True), aligned=True)


def _name(choice: WordChoice | ModelChoice) -> str:
    if isinstance(choice, str | os.PathLike):
        return Path(choice).resolve().name if os.path.isdir(choice) else str(choice)
    if isinstance(choice, Tokenizer):
        return "model"
    options = choice.options()
    if options.get("mecab_dic"):
        return str(options["mecab_dic"]).replace("_", "-")
    mode = options.get("sudachi_split_mode")
    return f"sudachi-{mode.lower()}" if mode else choice.type_name or type(choice).__name__


def make_sides(words: Iterable[WordChoice], models: Iterable[ModelChoice]) -> list[Side]:
    """A name that repeats gets a number."""
    made = [(choice, Pipeline.for_words(Config(), word_tokenizer(choice)), False) for choice in words]
    sides: dict[str, Side] = {}
    for choice, pipeline, is_model in (*made, *((model, _pipeline(model), True) for model in models)):
        name = _name(choice)
        name = f"{name}-{len(sides) + 1}" if name in sides else name
        sides[name] = Side(name, pipeline, is_model)
    return list(sides.values())


def _pipeline(model: ModelChoice) -> Pipeline:
    return (model if isinstance(model, Tokenizer) else Tokenizer.from_pretrained(model)).pipeline
