"""`jatok encode`"""

import time
from typing import Annotated

from typer import Context, Option

from jatok.cli import shared
from jatok.cli.option_groups import reading, terms, value_of
from jatok.parallel.plan import UNIT_CHARS


def encode(
    context: Context,
    output: shared.Output,
    corpus: shared.Corpus = None,
    model: shared.Model = None,
    word: shared.OtherWord = None,
    settings: shared.Settings = None,
    offsets: Annotated[bool, Option("--offsets", help="Add each token's character span.")] = False,
    word_ids: Annotated[bool, Option("--word-ids", help="Add each token's word number.")] = False,
    max_length: Annotated[int | None, Option(help="Truncate to this many ids, or cut passages to it.")] = None,
    passages: Annotated[bool, Option("--passages", help="Write a row for each passage, and lose no text.")] = False,
    overlap: Annotated[int, Option(help="Begin a passage with up to this many tokens of the previous one.")] = 0,
    prefix: Annotated[str, Option(help="Text that the model expects before each passage.")] = "",
    keep: Annotated[list[str] | None, Option(metavar="COLUMN", help="An input column to copy to the output.")] = None,
    part_chars: Annotated[int, Option(help="About how many characters go into each file.")] = UNIT_CHARS,
    num_threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    force: shared.Force = False,
) -> None:
    """Encode a corpus into Parquet files. Run it again to resume."""
    from jatok.encoded.encode import encode_corpus

    user_words = value_of(terms, context)
    started = time.perf_counter()
    with shared.progress_bar("Encoding") as progress:
        encoded = encode_corpus(
            shared.paths_or_stdin(corpus),
            shared.load_tokenizer(model, word, settings, num_threads, user_words),
            output,
            offsets=offsets,
            word_ids=word_ids,
            max_length=max_length,
            passages=passages,
            overlap=overlap,
            prefix=shared.argument_text(prefix),
            keep=list(map(shared.argument_text, keep or ())),
            part_chars=part_chars,
            force=force,
            cluster=cluster,
            progress=progress,
            **value_of(reading, context),
        )
    reused = f" ({encoded.files_reused:,} from an earlier run)" if encoded.files_reused else ""
    cut = f" ({encoded.truncated:,} cut to {max_length:,} ids)" if max_length is not None else ""
    cut = f" in {encoded.rows:,} passages" if passages else cut
    cut += f", {encoded.skipped:,} bad record(s) left out" if encoded.skipped else ""
    print(
        f"Saved {shared.shown_output(output)}: {encoded.texts:,} texts{cut}, {encoded.tokens:,} tokens, "
        f"{len(encoded.files):,} file(s){reused}, {time.perf_counter() - started:.1f} s"
    )
