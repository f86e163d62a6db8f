"""Reads Parquet and Arrow."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from jatok.corpus.bad_records import BadRecords
from jatok.corpus.fields import Row, checked_text, find_nested, good_rows, shard_of_rows, wanted_fields
from jatok.corpus.kept import cells_of
from jatok.corpus.lines import READ_BYTES, Source
from jatok.corpus.options import ReadOptions
from jatok.corpus.shard import ROWS_PER_BLOCK, Shard
from jatok.system.extras import require

if TYPE_CHECKING:
    from pyarrow import Array, RecordBatch


_ARROW_FILE = b"ARROW1"  # how Arrow's file format begins; `datasets` saves its stream format


def _column(names: list[str], columns: list["Array"], wanted: str, where: str, advice: str) -> "Array":
    at, inner = find_nested(wanted, names, where, advice)
    if inner is None:
        return columns[at]
    is_struct = require("pyarrow", "parquet").types.is_struct(columns[at].type)
    names, columns = ([field.name for field in columns[at].type], columns[at].flatten()) if is_struct else ([], [])
    return _column(names, columns, inner, where, advice)


def read_batches(
    batches: Iterable["RecordBatch"], name: str, options: ReadOptions, bad: BadRecords, first: int = 1
) -> Iterator[Shard]:
    place = f"{name}, row"

    def parse(number: int, values: tuple[object, ...]) -> Row:
        return number, checked_text(values[0], f"{place} {number}", options), values[1:]

    for batch in batches:
        names = batch.schema.names
        columns = [_column(names, batch.columns, field, name, advice) for field, advice in wanted_fields(options)]
        for start in range(0, batch.num_rows, ROWS_PER_BLOCK):
            texts, *kept = (column.slice(start, ROWS_PER_BLOCK) for column in columns)
            rows = enumerate(zip(_strings(texts), *map(cells_of, kept), strict=True), first + start)
            yield shard_of_rows(place, good_rows(parse, rows, place, bad))
        first += batch.num_rows


def _strings(column: "Array") -> list[object]:
    """A value that is not UTF-8 stays bytes, and is refused with its row."""
    try:
        return list(column.to_pylist())
    except UnicodeError:
        return [_strings(column.slice(at, 1))[0] for at in range(len(column))] if len(column) > 1 else [b""]


@contextmanager
def _reading(name: str, kind: str) -> Iterator[None]:
    arrow = require("pyarrow", "parquet")
    try:
        yield
    except arrow.ArrowException as error:
        raise ValueError(f"{name} is not a whole {kind} file ({error}). Check it, or `input_format`.") from error


def row_groups(stream: io.BufferedIOBase, name: str) -> list[tuple[int, int]]:
    """The rows and the unpacked bytes in each row group of a Parquet file."""
    with _reading(name, "Parquet"):
        footer = require("pyarrow.parquet", "parquet").read_metadata(stream)
    return [(group.num_rows, group.total_byte_size) for group in map(footer.row_group, range(footer.num_row_groups))]


def _refuse_pipe(source: Source, kind: str) -> None:
    if not source.stream.seekable():
        raise ValueError(f"{kind} cannot be read from {source.name}, which is a pipe. Name the file.")


def read_parquet(source: Source) -> Iterator[Shard]:
    stream, name, options = source.stream, source.name, source.options
    _refuse_pipe(source, "Parquet")
    with _reading(name, "Parquet"):
        file = require("pyarrow.parquet", "parquet").ParquetFile(stream, buffer_size=READ_BYTES, pre_buffer=False)
        names = file.schema_arrow.names
        wanted = {names[find_nested(field, names, name, advice)[0]]: None for field, advice in wanted_fields(options)}
        batches = file.iter_batches(ROWS_PER_BLOCK, source.row_groups, list(wanted), use_threads=False)
        yield from read_batches(batches, name, options, source.bad, source.first)


def read_arrow(source: Source) -> Iterator[Shard]:
    ipc = require("pyarrow.ipc", "parquet")
    stream = cast(io.BufferedReader, source.stream)
    with _reading(source.name, "Arrow"):
        if stream.peek(len(_ARROW_FILE)).startswith(_ARROW_FILE):
            _refuse_pipe(source, "An Arrow file")
            file = ipc.open_file(stream)
            batches = map(file.get_batch, range(file.num_record_batches))
        else:
            batches = ipc.open_stream(stream)
        yield from read_batches(map(_validated, batches), source.name, source.options, source.bad)


def _validated(batch: "RecordBatch") -> "RecordBatch":
    """Arrow trusts the offsets in a file, and a damaged one would have it read outside its memory."""
    batch.validate(full=True)
    return batch
