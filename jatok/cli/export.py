"""`jatok export`"""

from typing import Annotated

from typer import Context, Option

from jatok.cli import shared
from jatok.cli.option_groups import terms, value_of
from jatok.storage.locations import require_local_path
from jatok.system.messages import visible

_ADVICE = {
    "raw text": "It takes raw text.",
    "spaced words": "It takes words with spaces between them, and gives wrong ids for raw text.\n"
    "Clients get the words from Tokenizer.spaced(text) or `jatok tokenize --format words`, with the same model.",
}


def export(
    context: Context,
    output: Annotated[
        str, Option("--output", "-o", metavar="PATH", callback=shared.not_stdout, help="The folder to write.")
    ],
    model: shared.Model = None,
    word: shared.OtherWord = None,
    settings: shared.Settings = None,
    spaced: Annotated[bool, Option("--spaced", help="Make a character model's file take spaced words too.")] = False,
    with_model: Annotated[bool, Option("--with-model", help="Copy the model's weights too.")] = False,
    force: shared.Force = False,
) -> None:
    """Write a tokenizer.json, for servers that have no MeCab."""
    user_words = value_of(terms, context)
    tokenizer = shared.load_tokenizer(model, word, settings, None, user_words)
    takes = tokenizer.export(output, spaced=spaced, with_model=with_model, force=force)
    print(f"Saved {visible(str(require_local_path(output) / 'tokenizer.json'))}. {_ADVICE[takes]}")
