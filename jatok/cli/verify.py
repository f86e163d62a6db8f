"""`jatok verify`"""

from contextlib import nullcontext
from typing import Annotated

from typer import Argument, Context, Exit, Option

from jatok.cli import shared
from jatok.cli.option_groups import reading, value_of
from jatok.cli.spelling import respell
from jatok.system.forks import delaying_forks
from jatok.system.messages import to_json, visible


def verify(
    context: Context,
    model: Annotated[str, Option("--model", "-m", help="The tokenizer folder or hub id to check.")],
    corpus: Annotated[
        list[str] | None,
        Argument(help="Files, folders, URLs, patterns or -. By default, built-in test texts.", show_default=False),
    ] = None,
    settings: shared.Settings = None,
    limit: Annotated[int | None, Option(min=1, help="Stop after this many texts.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Check that jatok gives what the installed transformers gives. The status is 1 if any text differs."""
    with delaying_forks():
        from jatok.verification.verify import verify

    arguments = value_of(reading, context)
    with shared.progress_bar("Verifying") if corpus else nullcontext() as progress:
        paths, overrides = shared.paths_or_stdin(corpus) if corpus else None, shared.parse_settings(settings)
        result = verify(paths, model=model, limit=limit, settings=overrides, progress=progress, **arguments)
    lines = [f"{result.agreeing:,} of {result.texts:,} texts agree with transformers {result.transformers_version}."]
    if result.same_ids > result.agreeing:
        lines.append(f"The ids agree for {result.same_ids:,} of {result.texts:,}.")
    if result.speedup:
        lines.append(f"jatok was {result.speedup:.1f} times as fast on them, one text at a time.")
    for found in result.differences:
        lines += [
            "",
            f"{found.texts:,} text(s): {found.cause}",
            f"  Text {found.example_number:,}: {found.example[:60]}",
            f"  {found.field}, for {found.call}:",
            f"    transformers: {to_json(found.transformers)}",
            f"    jatok:        {to_json(found.jatok)}",
            f"  {respell(found.fix, context.command.params)}",
        ]
    print(result.to_json() if as_json else "\n".join(map(visible, lines)))
    raise Exit(0 if result else 1)
