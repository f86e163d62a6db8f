"""Every other public call, on chat turns and on long documents, with bert-base-japanese-v3 on one thread."""

import copy
import statistics
import tempfile
from functools import cache

import datasets
import pyarrow

import jatok
from benchmarks import texts
from benchmarks.calls import pair_for, ratio, samples
from benchmarks.measure import Row, speed_up, timed
from benchmarks.models import model_rows
from jatok.transformers.original import original_class

_V3 = texts.MODELS["unidic-lite"][0]


@cache
def _small():
    return jatok.Tokenizer.from_pretrained(_V3, num_threads=1)


def _by_size(label, measure):
    return Row(label, [measure(samples("chat turns", 60_000)), measure(samples("documents", 150_000))])


def _each(call):
    return lambda items: list(map(call, items))


def _versus(ours, theirs, prepare=lambda text: text):
    """Both are called on each text, or on what `prepare` makes of it."""
    return lambda inputs: speed_up(_each(ours), _each(theirs), list(map(_each(prepare), inputs)))


def _same_call(call, prepare=lambda text: text, tokenizers=None):
    def measure(inputs):
        prepared = list(map(_each(prepare), inputs))
        return ratio(tokenizers or pair_for("unidic-lite"), lambda t, items: [call(t, i) for i in items], prepared)

    return measure


def _against_encoding(call, encode):
    """For calls that the reference lacks, so that there is no output to compare."""
    return lambda inputs: statistics.median(timed(_each(encode), s)[0] / timed(_each(call), s)[0] for s in inputs)


def _mapped(inputs):
    reference = pair_for("unidic-lite")[1]

    def ours(dataset):
        encode = lambda batch: _small().encode_arrow(batch["text"], masks=True).drop(["special_tokens_mask"])  # noqa: E731
        return dataset.with_format("arrow").map(encode, batched=True, new_fingerprint="ours").with_format(None)

    def theirs(dataset):
        options = {"batched": True, "remove_columns": "text", "new_fingerprint": "theirs"}
        return dataset.map(lambda batch: reference(batch["text"]), **options)

    datasets.disable_progress_bars()
    tables = [datasets.Dataset.from_dict({"text": sample}) for sample in inputs]
    return speed_up(ours, theirs, tables, lambda dataset: dataset.to_dict())


def _arrow(inputs):
    reference = pair_for("unidic-lite")[1]
    return speed_up(
        lambda column: _small().encode_arrow(column)["input_ids"],
        lambda column: pyarrow.array(reference(column.to_pylist())["input_ids"]),
        list(map(pyarrow.array, inputs)),
        lambda column: column.to_pylist(),
    )


def _subclassed():
    def load(base):
        class Own(base):
            def _tokenize(self, text):
                return super()._tokenize(text.lower())

        return Own.from_pretrained(_V3, model_input_names=pair_for("unidic-lite")[0].model_input_names)

    return load(jatok.BertJapaneseTokenizer), load(original_class())


def _once(label, call):
    """A call that takes no text."""
    return Row(label, [_same_call(lambda t, _: call(t))([range(20)] * 4), None])


def _save(tokenizer):
    with tempfile.TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)


def interface_rows():
    small, (ours, reference) = _small(), pair_for("unidic-lite")
    ids_of, words_of = reference.encode, reference.word_tokenizer.tokenize
    yield _by_size("`Tokenizer.encode`", _versus(lambda text: small.encode(text).ids, ids_of))
    yield _by_size("`Tokenizer.tokenize`", _versus(small.tokenize, reference.tokenize))
    yield _by_size("`Tokenizer.decode`", _versus(small.decode, reference.decode, ids_of))
    squeeze = _against_encoding(lambda ids: small.decode(ids, spaces=False), reference.decode)
    yield _by_size("... with `spaces=False`", lambda inputs: squeeze(list(map(_each(ids_of), inputs))))
    yield _by_size("`Tokenizer.encode_arrow`", _arrow)
    yield _by_size("... in `datasets.map`, against the batched `map`", _mapped)
    yield _by_size("`Tokenizer.spaced`", _versus(small.spaced, lambda text: " ".join(words_of(text))))
    with_offsets = lambda text: small.encode(text).offsets  # noqa: E731
    yield _by_size("`Tokenizer.encode`, then `offsets`", _against_encoding(with_offsets, ids_of))
    passages = _against_encoding(lambda text: small.passages(text, 128), with_offsets)
    yield _by_size("`Tokenizer.passages` of 128 ids, against the row above", passages)
    yield _by_size("`word_tokenizer.words`, against `tokenize`", _against_encoding(ours.word_tokenizer.words, words_of))
    yield _by_size("A batch of one", _same_call(lambda t, text: t([text])))
    yield _by_size("`is_split_into_words`", _same_call(lambda t, words: t(words, is_split_into_words=True), words_of))
    yield _by_size("`encode` of a list of tokens", _same_call(lambda t, tokens: t.encode(tokens), reference.tokenize))
    yield _by_size("`prepare_for_model`", _same_call(lambda t, ids: t.prepare_for_model(ids), ids_of))
    masks = _same_call(lambda t, ids: t.get_special_tokens_mask(ids, already_has_special_tokens=True), ids_of)
    yield _by_size("`get_special_tokens_mask`", masks)
    yield _by_size("A subclass with its own `_tokenize`", _same_call(lambda t, x: t(x), tokenizers=_subclassed()))
    yield _once("`save_pretrained`", _save)
    yield _once("`copy.deepcopy`, then one call", lambda t: copy.deepcopy(t)("東京"))
    yield _once("Setting `padding_side`, then one call", lambda t: setattr(t, "padding_side", "right") or t("東京"))
    yield from model_rows()
