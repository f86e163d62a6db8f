"""`jatok compare`"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from jatok.cli import shared
from jatok.cli.option_groups import reading, terms, value_of
from jatok.storage.locations import strip_file_scheme
from jatok.system.forks import delaying_forks


def compare(
    context: Context,
    corpus: shared.Corpus = None,
    text: Annotated[list[str] | None, Option("--text", "-t", help="A sentence to show word by word.")] = None,
    words: Annotated[list[str] | None, Option("--word", "-w", help=f"A side: {shared.WORD_NAMES}.")] = None,
    models: Annotated[list[str] | None, Option("--model", "-m", help="A side: a tokenizer folder or hub id.")] = None,
    pos: Annotated[bool, Option("--pos", help="Show parts of speech for --text.")] = False,
    gold: Annotated[str | None, Option(metavar="FILE", help="A CoNLL-U file to score each side against.")] = None,
    top: Annotated[int | None, Option(min=0, help="Items in each list: 15 here, 200 in JSON and HTML.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the whole report as JSON.")] = False,
    html: Annotated[
        str | None, Option(metavar="FILE", callback=shared.not_stdout, help="Also write the report as one page.")
    ] = None,
    unknown_words: Annotated[
        str | None,
        Option(
            metavar="FILE", callback=shared.not_stdout, help="Also write the unknown words, as --user-words reads them."
        ),
    ] = None,
    num_threads: shared.Threads = None,
    force: shared.Force = False,
) -> None:
    """Compare word tokenizers or models, by default ipadic and unidic-lite."""
    with delaying_forks():
        from rich.console import Console

        from jatok.comparison.compare import compare_segmentations
        from jatok.comparison.result import list_destination, page_destination
        from jatok.comparison.terminal import print_report

    if html:  # refuse before the work is done, not after
        page_destination(html).check(force)
    if unknown_words:
        list_destination(unknown_words).check(force)
        if html and Path(strip_file_scheme(html)).resolve() == Path(strip_file_scheme(unknown_words)).resolve():
            raise ValueError("--html and --unknown-words name the same file. Give each its own.")
    paths = None if (text or gold) and not corpus else shared.paths_or_stdin(corpus)
    with shared.progress_bar("Comparing") if paths else nullcontext() as progress:
        result = compare_segmentations(
            paths,
            words=words or (),
            models=models or (),
            user_words=value_of(terms, context),
            text=list(map(shared.argument_text, text)) if text else None,
            gold=gold,
            pos=pos,
            top=200 if top is None else top,
            num_threads=num_threads,
            progress=progress,
            **value_of(reading, context),
        )
    if html:
        result.save_html(html)
    if unknown_words:
        result.save_unknown_words(unknown_words)
    if as_json:
        print(result.to_json())
    else:
        print_report(Console(), result.to_dict(), 15 if top is None else top)
