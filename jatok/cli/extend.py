"""`jatok extend`"""

from typing import Annotated

from typer import Context, Option

from jatok.cli import shared
from jatok.cli.option_groups import reading, terms, value_of
from jatok.system.messages import visible

_ENTRIES_SHOWN = 10


def extend(
    context: Context,
    model: Annotated[str, Option("--model", "-m", help="The tokenizer folder or hub id to extend.")],
    add: Annotated[int, Option(min=1, help="At most this many new entries.")],
    output: shared.Output,
    corpus: shared.Corpus = None,
    word: shared.OtherWord = None,
    settings: shared.Settings = None,
    compounds: Annotated[bool, Option("--compounds", help="Also make frequent runs of nouns one word.")] = False,
    min_frequency: Annotated[int, Option(min=1, help="Leave out entries that the corpus uses less often.")] = 1,
    num_threads: shared.Threads = None,
    force: shared.Force = False,
) -> None:
    """Add a corpus's words to a pretrained model's vocabulary."""
    from jatok.extension.extend import extend_tokenizer
    from jatok.extension.summary import ExtensionSummary

    summaries: list[ExtensionSummary] = []
    with shared.progress_bar("Reading") as progress:
        tokenizer = extend_tokenizer(
            shared.paths_or_stdin(corpus),
            shared.load_tokenizer(model, word, settings, num_threads),
            output,
            add=add,
            user_words=value_of(terms, context),
            compounds=compounds,
            min_frequency=min_frequency,
            force=force,
            num_threads=num_threads,
            progress=progress,
            on_summary=summaries.append,
            **value_of(reading, context),
        )
    [(before, after, savings, found)] = summaries
    among = f", {len(found):,} compounds" if compounds else ""
    print(f"Saved {shared.shown_output(output)}: {tokenizer.vocab_size:,} entries, {len(savings):,} new{among}")
    change = after.tokens_per_text / before.tokens_per_text - 1
    print(f"Tokens per text: {before.tokens_per_text:,.2f} -> {after.tokens_per_text:,.2f} ({change:+.1%})")
    print(f"[UNK] rate: {before.unk_rate:.4%} -> {after.unk_rate:.4%}")
    if best := [(entry, saved) for entry, saved in savings.items() if saved][:_ENTRIES_SHOWN]:
        print(
            "Tokens saved by the best entries:", *(f"{saved:>10,}  {visible(entry)}" for entry, saved in best), sep="\n"
        )
