"""Options that several commands have, and that together give one value.

A group is a function that declares its options as a command does. `command_with` adds them to a command, which then
gets the function's result from `value_of`.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, cast

import typer
from typer import Context, Option
from typer.core import TyperCommand

from jatok.cli.shared import argument_text
from jatok.corpus.options import INPUT_FORMATS, InputFormat, ReadArguments, ReadOptions, TextPer
from jatok.word.terms.lists import TermList, load_terms

T = TypeVar("T")

_SkipBad = Annotated[bool, Option("--skip-bad", help="Leave out bad records, and list their places.")]


def reading(
    field: Annotated[
        str, Option(help="The column or JSON field with the text, such as meta.body.")
    ] = ReadOptions.field,
    encoding: Annotated[str, Option(help="The input's encoding; cp932 reads Shift_JIS.")] = ReadOptions.encoding,
    input_format: Annotated[str | None, Option(help=f"{', '.join(INPUT_FORMATS)}. By default, by extension.")] = None,
    delimiter: Annotated[str | None, Option(help="The character between CSV or TSV cells.")] = None,
    quotes: Annotated[
        bool | None,
        Option(
            help="Whether quotation marks enclose CSV and TSV cells. By default they do, but doubtful TSV is refused.",
            show_default=False,
        ),
    ] = None,
    text_per: Annotated[str, Option(help="In plain text: line, block (up to a blank line) or file.")] = "line",
    skip_bad: _SkipBad = False,
) -> ReadArguments:
    """The library's arguments for reading a corpus. The library checks their values."""
    return {
        "field": argument_text(field),
        "encoding": encoding,
        "input_format": cast(InputFormat | None, input_format and input_format.lower()),
        "delimiter": "\t" if delimiter == r"\t" else delimiter and argument_text(delimiter),
        "quotes": quotes,
        "text_per": cast(TextPer, text_per.lower()),
        "skip_bad": skip_bad,
    }


def terms(
    user_words: Annotated[
        str | None,
        Option(
            metavar="FILE", help="Terms to keep as one word: one on each line, or in the rows of a .csv or .tsv file."
        ),
    ] = None,
    user_words_column: Annotated[
        str | None,
        Option(metavar="HEADING|NUMBER", help="The column of --user-words with the terms. By default, the first."),
    ] = None,
    user_words_encoding: Annotated[
        str, Option(help="The encoding of --user-words, such as cp932 or utf-16.")
    ] = "utf-8",
    skip_bad: _SkipBad = False,
) -> TermList | None:
    """Reads the file of --user-words."""
    column = None if user_words_column is None else argument_text(user_words_column)
    return load_terms(
        user_words, int(column) if column and column.isdecimal() else column, user_words_encoding, skip_bad
    )


@cache
def _options_of(group: Callable[..., object]) -> dict[str | None, Any]:
    """What Typer makes of a group's parameters, by name."""
    alone = typer.Typer(add_completion=False)
    alone.command()(group)
    return {option.name: option for option in typer.main.get_command(alone).params}


def command_with(*groups: Callable[..., object]) -> type[TyperCommand]:
    """The class of a command that has the options of these groups after its own."""
    options = {name: option for group in groups for name, option in _options_of(group).items()}

    class Command(TyperCommand):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            self.params += options.values()

        def invoke(self, ctx: Any) -> Any:
            ctx.obj = {name: ctx.params.pop(name) for name in options}  # the command's function does not take these
            return super().invoke(ctx)

    return Command


def value_of(group: Callable[..., T], context: Context) -> T:
    """Calls a group with what the user typed."""
    return group(**{str(name): context.obj[name] for name in _options_of(group)})
