"""Checks on callers' arguments, with errors that name the argument."""

import operator
from collections.abc import Collection
from typing import SupportsIndex


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in tuple(choices):  # a tuple, so that a value that cannot be hashed is refused like any other
        raise ValueError(f"`{name}` is {value!r}. Use one of {', '.join(choices)}.")


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    """A plain int, from one of NumPy's too."""
    number = operator.index(value) if isinstance(value, SupportsIndex) else None
    if number is None or number < least or (most is not None and number > most):
        allowed = f", {least} or more" if most is None else f" from {least} to {most:,}"
        raise ValueError(f"`{name}` is {value!r}. Use a whole number{allowed}.")
    return number


def in_python(value: object) -> object:
    """A column may be an Arrow one, whose values are Arrow's too."""
    return value.as_py() if hasattr(value, "as_py") else value


def column_attribute(value: object) -> str | None:
    """Where a table lists its columns. Asked of the class, as a pandas Series also answers to its rows' labels."""
    return next((name for name in ("column_names", "columns") if hasattr(type(value), name)), None)
