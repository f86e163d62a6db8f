"""Counts that add up over the shards of a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jatok import columns
from jatok.comparison.sides import Positions, Side, Words, text_starts
from jatok.corpus.shard import Shard
from jatok.corpus.workers import Task
from jatok.normalize import nfkc
from jatok.pipeline import Pipeline, release
from jatok.rows import Rows

_CONTEXT_CHARS = 16
_MOST_DISAGREEMENTS = 500_000  # distinct ones held for a pair of sides

Disagreement = tuple[tuple[str, ...], tuple[str, ...]]  # each side's words
Example = tuple[str, str, str]  # before, the text itself, after


def _histogram(values: NDArray[Any]) -> Counter[int]:
    counts = np.bincount(values)
    found = np.flatnonzero(counts)
    return Counter(dict(zip(found.tolist(), counts[found].tolist(), strict=True)))


@dataclass
class SideTally:
    totals: Counter[str] = field(default_factory=Counter)
    word_lengths: Counter[int] = field(default_factory=Counter)
    words_by_text: Counter[int] = field(default_factory=Counter)
    tokens_by_text: Counter[int] = field(default_factory=Counter)
    unk_texts: Counter[str] = field(default_factory=Counter)  # what each [UNK] stands for

    def add(self, other: "SideTally") -> None:
        for name, counter in vars(self).items():
            counter.update(getattr(other, name))


@dataclass
class PairTally:
    shared_words: int = 0
    differing_texts: int = 0
    counts: Counter[Disagreement] = field(default_factory=Counter)
    examples: dict[Disagreement, Example] = field(default_factory=dict)
    is_exact: bool = True

    def add(self, other: "PairTally") -> None:
        self.shared_words += other.shared_words
        self.differing_texts += other.differing_texts
        self.counts.update(other.counts)
        for key in other.examples.keys() - self.examples.keys():
            self.examples[key] = other.examples[key]
        if len(self.counts) > _MOST_DISAGREEMENTS:  # forget the rarer half, to keep memory flat
            self.counts = Counter(dict(self.counts.most_common(_MOST_DISAGREEMENTS // 2)))
            self.examples = {key: self.examples[key] for key in self.counts}
            self.is_exact = False


@dataclass
class Tally:
    sides: list[SideTally]
    pairs: list[PairTally]
    texts: int = 0
    characters: int = 0

    @classmethod
    def empty(cls, sides: Sequence[Side]) -> "Tally":
        return cls([SideTally() for _ in sides], [PairTally() for _ in combinations(sides, 2)])

    def add(self, other: "Tally") -> None:
        self.texts += other.texts
        self.characters += other.characters
        for side, other_side in zip(self.sides, other.sides, strict=True):
            side.add(other_side)
        for pair, other_pair in zip(self.pairs, other.pairs, strict=True):
            pair.add(other_pair)


class TallyShard(Task[Tally]):
    def __init__(self, sides: Sequence[Side]) -> None:
        self.sides = sides

    def __call__(self, shard: Shard) -> Tally:
        return shard.apply(self._tally)

    def _tally(self, texts: Sequence[str]) -> Tally:
        starts, joined = text_starts(texts), "".join(texts)
        sides, all_words = [], []
        for side in self.sides:
            rows = side.read(texts)
            words = Words(rows.sheet, starts)
            tally = SideTally(
                Counter(words=len(words.texts), unknown_words=int(words.unknown.sum())),
                _histogram(words.bounds[:, 1] - words.bounds[:, 0]),
                _histogram(np.bincount(words.texts, minlength=len(texts))),
            )
            if side.is_model:
                _tally_tokens(tally, side.pipeline, rows, starts, joined)
            release(rows)
            sides.append(tally)
            all_words.append(words)
        pairs = [_tally_pair(a, b, starts, joined) for a, b in combinations(all_words, 2)]
        return Tally(sides, pairs, len(texts), len(joined))


def _tally_tokens(tally: SideTally, pipeline: Pipeline, rows: Rows, starts: Positions, joined: str) -> None:
    lengths = rows.lengths.copy()
    tally.tokens_by_text = _histogram(lengths - 2)
    tally.totals["tokens"] = rows.sheet.ids.size
    tally.totals["too_long"] = int((lengths > (pipeline.config.model_max_length or np.inf)).sum())
    is_unk = rows.array(columns.IDS) == pipeline.vocabulary.unk_id
    shifts = np.repeat(starts[:-1], lengths)[is_unk]
    begins, ends = ((rows.array(column)[is_unk] + shifts).tolist() for column in (columns.STARTS, columns.ENDS))
    tally.unk_texts.update(joined[begin:end] for begin, end in zip(begins, ends, strict=True))


def _tally_pair(a: Words, b: Words, starts: Positions, joined: str) -> PairTally:
    first_a, end_a, first_b, end_b = a.spans.differences(b.spans).T
    keys = list(zip(a.spellings(first_a, end_a), b.spellings(first_b, end_b), strict=True))
    (begins_a, ends_a), (begins_b, ends_b) = _extents(a, first_a, end_a), _extents(b, first_b, end_b)
    begins, ends = np.minimum(begins_a, begins_b), np.maximum(ends_a, ends_b)
    texts = np.searchsorted(starts, begins, "right") - 1

    first_seen = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
    cuts = np.stack(
        (
            np.maximum(starts[texts], begins - _CONTEXT_CHARS),
            begins,
            ends,
            np.minimum(starts[texts + 1], ends + _CONTEXT_CHARS),
        )
    )[:, list(first_seen.values())].tolist()
    parts = (map(joined.__getitem__, map(slice, cuts[at], cuts[at + 1])) for at in range(3))
    examples = dict(zip(first_seen, zip(*parts, strict=True), strict=True))
    shared = len(a.texts) - int((end_a - first_a).sum())
    return PairTally(shared, len(np.unique(texts)), Counter(keys), examples)


def _extents(words: Words, firsts: NDArray[Any], ends: NDArray[Any]) -> tuple[Positions, Positions]:
    """Where each run of words starts and ends. An empty run stretches no extent that it joins."""
    has_words = firsts < ends
    begins = np.append(words.spans.starts, 0)[firsts]
    return np.where(has_words, begins, 2**62), np.where(has_words, np.append(0, words.spans.ends)[ends], 0)


def unk_characters(unk_texts: Counter[str], pipeline: Pipeline) -> Counter[str]:
    """For each character, how many [UNK]s it caused: the vocabulary lacks it in the form that was needed."""
    has_forms = pipeline.config.subword_tokenizer_type in ("wordpiece", "bpe")
    known = pipeline.vocabulary.entry_ids
    causes: Counter[str] = Counter()
    for text, count in unk_texts.items():
        word = nfkc(text).lower() if pipeline.config.do_lower_case else nfkc(text)
        forms = (f"##{char}" if at and has_forms else char for at, char in enumerate(word))
        causes.update({form[-1]: count for form in forms if form not in known})
    return causes
