"""The `jatok` command."""

import errno
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import jatok
from jatok.cli.compare import compare
from jatok.cli.encode import encode
from jatok.cli.export import export
from jatok.cli.extend import extend
from jatok.cli.option_groups import command_with, reading, terms
from jatok.cli.run import PASS_OPTIONS_ON, run
from jatok.cli.spelling import Notices, Parameter, respell
from jatok.cli.tokenize import tokenize
from jatok.cli.train import train
from jatok.cli.verify import verify
from jatok.system.messages import visible

_CLOSED_PIPE = 141  # what a shell reports for SIGPIPE
# These are printed as one message. Anything else is a bug, and keeps its traceback.
_USERS_ERRORS = (ValueError, TypeError, OSError, ImportError, MemoryError, RuntimeError)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (tokenize, verify, train, extend, compare, encode, export):
    groups = [reading] if command is verify else [terms] if command is export else [terms, reading]
    app.command(cls=command_with(*groups))(command)
app.command(context_settings=PASS_OPTIONS_ON)(run)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"jatok {jatok.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """The Japanese BERT tokenizer."""


def parameters_of(name: str) -> Sequence[Parameter]:
    """The parameters of a command. There are none if it does not exist."""
    group = typer.main.get_group(app)
    return group.commands[name].params if name in group.commands else ()


def _is_closed_pipe(error: Exception) -> bool:
    """Whether the reader of standard output has gone. Windows reports that as an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        try:
            os.write(sys.stdout.fileno(), b"\n")
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)


def main() -> None:
    parameters = parameters_of(next((argument for argument in sys.argv[1:] if not argument.startswith("-")), ""))
    logging.getLogger("jatok").addHandler(Notices(parameters))
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # closed reads as empty
    sys.stderr = sys.stderr or io.TextIOWrapper(io.BytesIO())  # or `print` would put notices among the results
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        try:
            app(prog_name="jatok", windows_expand_args=False)  # a text may be "???", and corpus/ expands patterns
        finally:
            sys.stdout.flush()
    except _USERS_ERRORS as error:
        is_closed = _is_closed_pipe(error)
        # Python flushes again at exit, and would complain if output is what failed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if is_closed:
            sys.exit(_CLOSED_PIPE)
        message = str(error) or ("out of memory" if isinstance(error, MemoryError) else type(error).__name__)
        sys.exit(f"jatok: error: {visible(respell(message, parameters))}")
