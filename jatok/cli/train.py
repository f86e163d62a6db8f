"""`jatok train`"""

import time
from pathlib import Path
from typing import Annotated, cast

from typer import Context, Option

from jatok.cli import shared
from jatok.cli.option_groups import reading, terms, value_of
from jatok.storage.locations import strip_file_scheme
from jatok.system.forks import delaying_forks
from jatok.training.options import DEFAULT_MAX_LENGTH, Algorithm, Score


def train(
    context: Context,
    output: shared.Output,
    corpus: shared.Corpus = None,
    vocab_size: Annotated[int | None, Option(help="Entries. By default up to 32768, or every character.")] = None,
    word: Annotated[str, Option("--word", "-w", help=f"{shared.WORD_NAMES}, or none.")] = "unidic-lite",
    algorithm: Annotated[str, Option(help="wordpiece, character, bpe, byte-bpe or unigram.")] = "wordpiece",
    score: Annotated[str, Option(help="How WordPiece picks a pair: frequency or likelihood.")] = "frequency",
    min_frequency: Annotated[int, Option(help="Never merge a rarer pair.")] = 1,
    alphabet_limit: Annotated[int | None, Option(help="Keep at most this many characters.")] = None,
    initial_alphabet: Annotated[
        str | None, Option(metavar="FILE|dictionary", help="Always keep the characters of a file or the dictionary.")
    ] = None,
    special_tokens: Annotated[
        list[str] | None, Option("--special-token", help="A special token beyond BERT's five.")
    ] = None,
    unused_tokens: Annotated[int, Option(help="How many [unusedN] slots to reserve.")] = 0,
    do_lower_case: Annotated[bool, Option("--lower-case", help="Lower-case each word.")] = False,
    byte_fallback: Annotated[bool, Option("--byte-fallback", help="unigram: encode unknown text as bytes.")] = False,
    dummy_prefix: Annotated[bool, Option(help="unigram: start each word with ▁.")] = True,
    max_length: Annotated[int, Option(help="The most tokens that the model will take.")] = DEFAULT_MAX_LENGTH,
    num_threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    force: shared.Force = False,
) -> None:
    """Train a vocabulary on a corpus."""
    with delaying_forks():
        from jatok.training.train import TrainingSummary, train_tokenizer

    started = time.perf_counter()
    from_dictionary = initial_alphabet == "dictionary"
    summaries: list[TrainingSummary] = []
    with shared.progress_bar("Counting words") as progress:
        tokenizer = train_tokenizer(
            shared.paths_or_stdin(corpus),
            output,
            vocab_size=vocab_size,
            word=word,
            user_words=value_of(terms, context),
            algorithm=cast(Algorithm, algorithm.lower()),  # the library checks the choices
            score=cast(Score, score.lower()),
            min_frequency=min_frequency,
            alphabet_limit=alphabet_limit,
            initial_alphabet=""
            if initial_alphabet is None or from_dictionary
            else Path(strip_file_scheme(initial_alphabet)),
            dictionary_alphabet=from_dictionary,
            special_tokens=list(map(shared.argument_text, special_tokens or ())),
            unused_tokens=unused_tokens,
            do_lower_case=do_lower_case,
            byte_fallback=byte_fallback,
            dummy_prefix=dummy_prefix,
            max_length=max_length,
            force=force,
            num_threads=num_threads,
            cluster=cluster,
            progress=progress,
            on_summary=summaries.append,
            **value_of(reading, context),
        )
    [summary] = summaries
    print(
        f"Saved {shared.shown_output(output)}: {tokenizer.vocab_size:,} entries, "
        f"{summary.tokens_per_word:.3f} tokens per word, [UNK] rate {summary.unk_rate:.4%}, "
        f"{time.perf_counter() - started:.1f} s"
    )
