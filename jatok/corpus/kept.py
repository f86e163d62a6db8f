"""The values of the columns that `keep` names. Those from Arrow stay there, as Python's types would change them."""

import datetime
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from jatok.corpus.shard import ROWS_PER_BLOCK
from jatok.system.extras import require

if TYPE_CHECKING:
    from pyarrow import Array, ChunkedArray, DataType


class Cell(NamedTuple):
    block: "Array"
    row: int

    def as_py(self) -> object:
        return self.block[self.row].as_py()


def cells_of(column: "Array | ChunkedArray") -> Iterator[Cell]:
    arrow = require("pyarrow", "parquet")
    for chunk in getattr(column, "chunks", [column]):
        for start in range(0, len(chunk), ROWS_PER_BLOCK):
            # A copy, as a slice would take its whole column along to a cluster's worker.
            block = arrow.concat_arrays([chunk.slice(start, ROWS_PER_BLOCK)])
            yield from (Cell(block, row) for row in range(len(block)))


def rows_of(column: "Array", rows: Sequence[int]) -> "Array":
    arrow = require("pyarrow", "parquet")
    try:
        return column.take(arrow.array(rows, arrow.int64()))
    except arrow.ArrowNotImplementedError:  # as for the string views that polars writes
        return arrow.concat_arrays([column.slice(0, 0), *(column.slice(row, 1) for row in rows)])


def _from_python(values: list[object]) -> "Array":
    arrow = require("pyarrow", "parquet")
    if {datetime.date, datetime.datetime} <= set(map(type, values)):  # Arrow would drop the times
        raise arrow.ArrowTypeError("dates both with and without a time")
    return arrow.array(values)


def as_arrays(values: Sequence[object]) -> list["Array"]:
    """One for each run of values that came together. Their types may differ."""
    arrays = []
    for _, group in groupby(values, lambda value: id(value.block) if isinstance(value, Cell) else None):
        run = list(group)
        cells = [value for value in run if isinstance(value, Cell)]
        if not cells:
            arrays.append(_from_python(run))
        else:
            block = cells[0].block
            arrays.append(block if len(cells) == len(block) else rows_of(block, [cell.row for cell in cells]))
    return arrays


def common_type(kinds: Sequence["DataType"]) -> "DataType":
    arrow = require("pyarrow", "parquet")
    schemas = [arrow.schema([("", kind)]) for kind in (arrow.null(), *dict.fromkeys(kinds))]
    kind = arrow.unify_schemas(schemas, promote_options="permissive").types[0]
    if arrow.types.is_floating(kind) and any(map(arrow.types.is_decimal, kinds)):  # it would round them
        raise arrow.ArrowTypeError(f"decimals and {kind}")
    # Each file may bring categories of its own, more in all than a narrow index can number.
    return arrow.dictionary(arrow.int32(), kind.value_type, kind.ordered) if arrow.types.is_dictionary(kind) else kind


def as_column(values: Sequence[object], kind: "DataType") -> "Array":
    """Raises unless that type holds them. A cast alone would make 7 of "007", and drop a record's new fields."""
    arrow = require("pyarrow", "parquet")
    arrays = as_arrays(values)
    for array in arrays:
        pair = (kind, array.type)
        integers, floats = (sum(map(test, pair)) for test in (arrow.types.is_integer, arrow.types.is_floating))
        is_checked_by_cast = integers > 0 and integers + floats == 2
        if array.type != kind and not is_checked_by_cast and common_type(pair) != kind:
            raise arrow.ArrowTypeError(f"{array.type} after {kind}")
    return arrow.concat_arrays([array.cast(kind) for array in arrays] or [arrow.nulls(0, kind)])
