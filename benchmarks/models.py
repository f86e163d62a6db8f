"""The calls that take a PyTorch model, with the vocabulary of bert-base-japanese-v3."""

import copy
import statistics

import transformers

import jatok
from benchmarks import texts
from benchmarks.calls import pair_for, samples
from benchmarks.measure import ROUNDS, Row, speed_up, timed


def _config(hidden_size):
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
    return transformers.BertConfig(vocab_size=len(pair_for("unidic-lite")[0]), hidden_size=hidden_size, **sizes)


def _entities(inputs):
    """The model is tiny, so that the time is the pipeline's. Without offsets, the reference can only label tokens."""
    model = transformers.BertForTokenClassification(_config(4)).eval()
    kinds = (jatok.TokenClassificationPipeline, transformers.TokenClassificationPipeline)
    pairs = zip(kinds, pair_for("unidic-lite"), strict=True)
    pipelines = (kind(model=model, tokenizer=tokenizer, device="cpu") for kind, tokenizer in pairs)
    return speed_up(*pipelines, inputs, lambda found: [[token["entity"] for token in text] for text in found])


def _resizing():
    """2,000 more rows of BERT's width. transformers starts them from the mean of all rows, so the values differ."""
    old = pair_for("unidic-lite")[0]
    new = jatok.extend_tokenizer(texts.lines("laws.txt"), old, add=2000)
    model, ratios = transformers.BertForMaskedLM(_config(768)), []
    for _ in range(ROUNDS):
        theirs, _ = timed(copy.deepcopy(model).resize_token_embeddings, new.vocab_size)
        ratios.append(theirs / timed(jatok.resize_embeddings, copy.deepcopy(model), old, new)[0])
    return statistics.median(ratios)


def model_rows():
    if transformers.is_torch_available():
        inputs = samples("chat turns", 10_000), samples("documents", 150_000)
        yield Row("`TokenClassificationPipeline`, with a tiny model", list(map(_entities, inputs)))
        yield Row("`resize_embeddings`, against `resize_token_embeddings`", [_resizing(), None])
