"""Measures what an extended vocabulary gains on a corpus."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jatok.corpus.batches import TextBatch
from jatok.corpus.reader import Corpus
from jatok.extension.entries import replaced_ids
from jatok.parallel.runner import Runner
from jatok.pipeline import columns
from jatok.pipeline.pipeline import Pipeline


class Fit(NamedTuple):
    """How a tokenizer does on a corpus, without [CLS] and [SEP]."""

    tokens_per_text: float
    unk_rate: float  # the share of tokens that are [UNK]


class ExtensionSummary(NamedTuple):
    before: Fit
    after: Fit
    savings: dict[str, int]  # for each new entry, the tokens that it saves on the corpus, the most first
    compounds: list[str]  # the runs of nouns that became words


def _count_ids(pipeline: Pipeline, batch: TextBatch) -> tuple[int, NDArray[np.int64]]:
    """Gives a batch's number of texts, and how often each id occurs in them."""
    options = pipeline.options(add_special_tokens=False)
    ids = batch.apply(lambda texts: pipeline.encode(lambda rows: rows.array(columns.IDS), texts, None, options))
    return len(batch.texts), np.bincount(np.concatenate(ids), minlength=pipeline.vocabulary.size)


def _measure(pipeline: Pipeline, corpus: Corpus, runner: Runner) -> tuple[Fit, list[int]]:
    texts, uses = 0, np.zeros(pipeline.vocabulary.size, np.int64)
    for more_texts, more_uses in runner.map_batches(partial(_count_ids, pipeline), corpus):
        texts, uses = texts + more_texts, uses + more_uses
    tokens = int(uses.sum())
    return Fit(tokens / texts, int(uses[pipeline.vocabulary.unk_id]) / max(tokens, 1)), uses.tolist()


def summarise(old: Pipeline, new: Pipeline, terms: list[str], corpus: Corpus, runner: Runner) -> ExtensionSummary:
    (before, _), (after, uses) = _measure(old, corpus, runner), _measure(new, corpus, runner)
    savings = Counter[str]()
    for token_id in range(old.vocabulary.size, new.vocabulary.size):
        entry = new.vocabulary.token_of(token_id)
        savings[entry] = uses[token_id] * (len(replaced_ids(old, new, entry)) - 1)
    return ExtensionSummary(before, after, dict(savings.most_common()), terms)
