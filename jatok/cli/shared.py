"""Options and helpers that several commands have.

Each command names its parameters after the Python arguments that they are passed to. `spelling` relies on that.
"""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from jatok.parallel.runner import Progress
from jatok.pretrained.config import SETTING_NAMES
from jatok.pretrained.known import DEFAULT_MODEL
from jatok.storage.locations import PathName, is_url, redact_url
from jatok.system.arguments import check_choice
from jatok.system.messages import visible
from jatok.tokenizer import Tokenizer
from jatok.word.terms.lists import TermList

WORD_NAMES = "ipadic, unidic-lite, unidic, sudachi-a, sudachi-b, sudachi-c, basic or a MeCab dictionary folder"


def not_stdout(name: str | None) -> str | None:
    """Refuses - as the name of an output. Elsewhere it is a stream, so nobody means a file of that name."""
    if name == "-":
        raise BadParameter("this cannot go to standard output. Give it a name.")
    return name


Corpus = Annotated[
    list[str] | None,
    Argument(help="Files, folders, URLs or patterns; - or nothing reads standard input.", show_default=False),
]
Output = Annotated[
    str, Option("--output", "-o", metavar="FOLDER", callback=not_stdout, help="The folder to write: a path or a URL.")
]
Model = Annotated[
    str | None, Option("--model", "-m", help="A tokenizer folder or a hub id. By default, the bundled tokenizer.")
]
OtherWord = Annotated[str | None, Option("--word", "-w", help=f"Replace the model's word tokenizer: {WORD_NAMES}.")]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Override a setting of the model's tokenizer_config.json. VALUE is JSON, or plain text.",
        show_default=False,
    ),
]
Threads = Annotated[int | None, Option("--threads", min=1, help="By default JATOK_NUM_THREADS, or else every core.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")]
Force = Annotated[bool, Option("--force", help="Replace an earlier output of jatok's.")]


@dataclass(frozen=True)
class _PathName:
    """Tells the library that this is no text. A `Path` would too, but loses a slash of a URL."""

    name: str

    def __fspath__(self) -> str:
        return self.name


def paths_or_stdin(paths: list[str] | None) -> list[PathName]:
    if not paths and sys.stdin.isatty():
        raise ValueError("There is no input. Name a file or a folder, or pipe text in.")
    return [_PathName(path) for path in paths or ["-"]]


def shown_output(output: str) -> str:
    return visible(redact_url(output) if is_url(output) else str(Path(output)))


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """Turns each NAME=VALUE of --set into an argument for `from_pretrained`."""
    parsed = {}
    for name, equals, value in (argument_text(setting).partition("=") for setting in settings or ()):
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, and {name!r} has no value.")
        check_choice("settings", name, SETTING_NAMES)
        try:
            parsed[name] = json.loads(value)
        except ValueError:
            parsed[name] = value  # loading refuses text for a setting that takes something else
    return parsed


def load_tokenizer(
    model: str | None,
    word: str | None,
    settings: list[str] | None,
    num_threads: int | None,
    terms: TermList | None = None,
) -> Tokenizer:
    source, overrides = DEFAULT_MODEL if model is None else model, parse_settings(settings)
    return Tokenizer.from_pretrained(source, word=word, user_words=terms, num_threads=num_threads, **overrides)


def argument_text(argument: str) -> str:
    """Decodes an argument as UTF-8. In an ASCII locale, Python hands it over as escaped bytes."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode()
    except UnicodeError:
        raise ValueError("An argument is not UTF-8. Put the text in a file, and pass `encoding`.") from None


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line every ten seconds."""
    if sys.stderr.isatty():
        from rich import console, progress

        columns = (*progress.Progress.get_default_columns(), progress.DownloadColumn())
        with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    next_line = 0.0

    def log(done: int, total: int | None) -> None:
        nonlocal next_line
        if time.monotonic() >= next_line:
            next_line = time.monotonic() + 10
            print(f"{label}: {done / 1e6:,.1f} MB" + (f", {done / total:.0%}" if total else ""), file=sys.stderr)

    yield log
