"""`jatok tokenize`"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Annotated

from typer import Argument, Context, Option

from jatok.cli import shared
from jatok.cli.option_groups import reading, terms, value_of
from jatok.corpus.in_memory import TextCorpus
from jatok.corpus.options import ReadOptions
from jatok.corpus.reader import FileCorpus
from jatok.encoding import Encoding, read_encodings
from jatok.pipeline import columns
from jatok.pipeline.options import EncodeOptions
from jatok.pipeline.pipeline import Pipeline
from jatok.pipeline.spaced import spaced_lines
from jatok.system.messages import to_json, visible
from jatok.tokenizer import pipeline_of


class Format(str, Enum):
    tokens = "tokens"
    words = "words"
    ids = "ids"
    jsonl = "jsonl"
    table = "table"


def _tokens(pipeline: Pipeline, options: EncodeOptions, threads: int | None, texts: Sequence[str]) -> list[str]:
    chunks = pipeline.encode(pipeline.token_lists, texts, None, options, threads)
    lines = [" ".join(tokens) for chunk in chunks for tokens in chunk]
    return [line if line.isprintable() else visible(line) for line in lines]


def _words(pipeline: Pipeline, options: EncodeOptions, threads: int | None, texts: Sequence[str]) -> list[str]:
    """Spaced words. An exported tokenizer.json reads them, so only a terminal gets control characters spelled out."""
    lines = spaced_lines(pipeline, texts)
    if sys.stdout.isatty():
        return list(map(visible, lines))
    if any("\n" in line for line in lines):
        raise ValueError("This tokenizer keeps a line break that is inside a text. Call Tokenizer.spaced for it.")
    return lines


def _ids(pipeline: Pipeline, options: EncodeOptions, threads: int | None, texts: Sequence[str]) -> list[str]:
    chunks = pipeline.encode(lambda rows: rows.lists(columns.IDS), texts, None, options, threads)
    return [repr(ids)[1:-1].replace(",", "") for chunk in chunks for ids in chunk]


def _encodings(pipeline: Pipeline, options: EncodeOptions, threads: int | None, texts: Sequence[str]) -> list[Encoding]:
    chunks = pipeline.encode(read_encodings, texts, None, replace(options, aligned=True), threads)
    return [encoding for chunk in chunks for encoding in chunk]


def _json_lines(pipeline: Pipeline, options: EncodeOptions, threads: int | None, texts: Sequence[str]) -> list[str]:
    encodings = _encodings(pipeline, options, threads, texts)
    return [
        to_json({"text": text, "tokens": e.tokens, "ids": e.ids, "offsets": e.offsets, "word_ids": e.word_ids})
        for text, e in zip(texts, encodings, strict=True)
    ]


def _tables(pipeline: Pipeline, options: EncodeOptions, threads: int | None, texts: Sequence[str]) -> list[str]:
    from rich.cells import cell_len

    tables = []
    for text, encoding in zip(texts, _encodings(pipeline, options, threads, texts), strict=True):
        places = list(zip(encoding.word_ids, encoding.offsets, strict=True))
        word_ends = {word: end for word, (_, end) in places}
        rows = [("word", "token", "id", "offset")]
        for token, token_id, (word, (start, end)) in zip(encoding.tokens, encoding.ids, places, strict=True):
            spelled = text[start : word_ends.pop(word, start)]  # only beside a word's first token
            rows.append((visible(spelled), visible(token), str(token_id), "" if word is None else f"{start}:{end}"))
        widths = [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]
        padded = ("".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)) for row in rows)
        tables.append("".join(f"{line.rstrip()}\n" for line in padded))
    return tables


_WRITERS: dict[Format, Callable[[Pipeline, EncodeOptions, int | None, Sequence[str]], list[str]]] = {
    Format.tokens: _tokens,
    Format.words: _words,
    Format.ids: _ids,
    Format.jsonl: _json_lines,
    Format.table: _tables,
}


def tokenize(
    context: Context,
    text: Annotated[list[str] | None, Argument(help="Texts. Without any, standard input.", show_default=False)] = None,
    model: shared.Model = None,
    word: shared.OtherWord = None,
    settings: shared.Settings = None,
    output_format: Annotated[
        Format, Option("--format", "-f", case_sensitive=False, help="tokens and words have no [CLS] or [SEP].")
    ] = Format.tokens,
    add_special_tokens: Annotated[
        bool, Option("--special-tokens/--no-special-tokens", help="Whether to add [CLS] and [SEP].")
    ] = True,
    inputs: Annotated[list[str] | None, Option("--input", "-i", help="A file, folder, URL or pattern to read.")] = None,
    num_threads: shared.Threads = None,
) -> None:
    """Print the tokens of each text, a line for each line."""
    if text and inputs:
        raise ValueError("Give either texts or --input, not both.")
    arguments = value_of(reading, context)
    options = ReadOptions(**arguments, keep_empty_lines=True)
    corpus = TextCorpus(map(shared.argument_text, text), options) if text else FileCorpus.find(inputs or ["-"], options)
    user_words = value_of(terms, context)
    pipeline = pipeline_of(shared.load_tokenizer(model, word, settings, num_threads, user_words))
    write = partial(_WRITERS[output_format], pipeline, pipeline.options(add_special_tokens), num_threads)
    for block in corpus.blocks():
        sys.stdout.write("\n".join([*block.apply(write), ""]))
        sys.stdout.flush()
