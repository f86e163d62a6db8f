"""Corpora that come from Python: texts, records, and tables."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

from jatok.corpus.bad_records import BadRecords
from jatok.corpus.columnar import read_batches
from jatok.corpus.fields import (
    Row,
    blocks_of_rows,
    checked_text,
    find_nested,
    good_rows,
    kept_value,
    row_of_record,
    value_in,
    wanted_fields,
)
from jatok.corpus.kept import cells_of
from jatok.corpus.options import ReadOptions
from jatok.corpus.reader import Corpus
from jatok.corpus.shard import Shard
from jatok.system.arguments import column_attribute, in_python
from jatok.system.extras import require
from jatok.text.limits import as_plain_text


def _as_record(item: object) -> Mapping[str, object] | None:
    if isinstance(item, tuple) and hasattr(item, "_asdict"):  # a named tuple, as from DataFrame.itertuples
        item = item._asdict()
    return item if isinstance(item, Mapping) else None


def _is_plain_dataset(table: Any) -> bool:
    """A `datasets.Dataset` whose values no function of the user's changes."""
    return hasattr(type(table), "with_format") and hasattr(type(table), "format") and table.format["type"] != "custom"


def _is_arrow(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "pyarrow"


def _typed(table: Any, name: object) -> Any:
    """A column to keep, in Arrow if its library has types. As Python values it would lose them, and NaN is no null."""
    column = (table.with_format("arrow") if _is_plain_dataset(table) else table)[name]
    arrow = require("pyarrow", "parquet")
    # Otherwise it goes value by value, and one that cannot be kept is refused with its row.
    with suppress(arrow.ArrowException, OverflowError, UnicodeError):
        if hasattr(column, "to_arrow"):  # polars, which would give the addresses of Python objects
            return column if str(column.dtype) == "Object" else column.to_arrow()
        if hasattr(column, "dtype"):
            return arrow.array(column)
    return column


def _is_batch(item: object) -> bool:
    return isinstance(item, list | tuple) and _as_record(item) is None


class TextCorpus(Corpus):
    """Each item is a text, a record that holds one, or a list of either."""

    def __init__(self, items: Iterable[object], options: ReadOptions) -> None:
        self._items: Iterable[Any] = items
        super().__init__(options)

    def read(self, bad: BadRecords) -> Iterator[Shard]:
        items = chain.from_iterable(item if _is_batch(item) else (item,) for item in self._items)
        return blocks_of_rows("text", good_rows(self._row, enumerate(items, 1), "text", bad))

    def _row(self, number: int, item: object) -> Row:
        if not isinstance(item, str) and (record := _as_record(item)) is not None:
            return row_of_record(record, number, f"Record {number}", self.options)
        if self.options.keep:
            raise ValueError(f"Text {number} is not a record, so it has no column {self.options.keep[0]!r} to keep.")
        return number, as_plain_text(item), ()


class TableCorpus(Corpus):
    """Anything that gives a column for its name, such as a dict of lists or a DataFrame."""

    def __init__(self, table: Any, names: list[object], options: ReadOptions) -> None:
        self._name = f"The {type(table).__name__}"
        super().__init__(options)
        found = [find_nested(name, names, self._name, advice) for name, advice in wanted_fields(options)]
        wanted = [names[at] for at, _ in found]
        self._inner_fields = [inner for _, inner in found]
        self._columns: list[Iterable[object]] = [table[wanted[0]], *(_typed(table, name) for name in wanted[1:])]
        for name, column in zip(wanted, self._columns, strict=True):
            if isinstance(column, str | bytes | Mapping) or not isinstance(column, Iterable):
                raise TypeError(
                    f"{self._name}'s {name!r} is a {type(column).__name__}, not a column. "
                    "Give a list for each column, or a list of records."
                )

    def can_be_read_again(self) -> bool:
        return not any(isinstance(column, Iterator) for column in self._columns)

    def read(self, bad: BadRecords) -> Iterator[Shard]:
        texts, *others = self._columns
        kept = (cells_of(column) if _is_arrow(column) else column for column in others)
        source, rows = f"{self._name}, row", enumerate(zip(texts, *kept, strict=True), 1)
        return blocks_of_rows(source, good_rows(self._row, rows, source, bad))

    def _row(self, number: int, values: tuple[object, ...]) -> Row:
        where = f"{self._name}, row {number}"
        text = checked_text(value_in(in_python(values[0]), self._inner_fields[0], where), where, self.options)
        pairs = zip(values[1:], self._inner_fields[1:], strict=True)
        return number, text, tuple([kept_value(in_python(value), inner) if inner else value for value, inner in pairs])


class ArrowCorpus(Corpus):
    """An Arrow table, record batch or column, or a reader of batches."""

    def __init__(self, data: Any, options: ReadOptions) -> None:
        super().__init__(options)
        arrow = require("pyarrow", "parquet")
        self._name = f"The {type(data).__name__}"
        if isinstance(data, arrow.Array | arrow.ChunkedArray):
            data = arrow.table({options.field: data})
        self._is_reader = isinstance(data, arrow.RecordBatchReader)
        self._data = data if self._is_reader else arrow.table(data)

    def can_be_read_again(self) -> bool:
        return not self._is_reader

    def read(self, bad: BadRecords) -> Iterator[Shard]:
        return read_batches(self._data if self._is_reader else self._data.to_batches(), self._name, self.options, bad)


def as_table(source: Any, options: ReadOptions) -> Corpus | None:
    """None unless `source` has named columns. Iterating over most tables gives those names, and not the rows."""
    if _is_arrow(source):
        return ArrowCorpus(source, options)
    if _is_plain_dataset(source):
        source = source.with_format(None)  # a format may hide columns
    if type(source).__name__ == "LazyFrame":
        raise TypeError("A LazyFrame has no rows yet. Pass its collect(), or the files that it scans.")
    if isinstance(source, Mapping):
        return TableCorpus(source, list(source), options)
    attribute = column_attribute(source)
    if attribute is None or not hasattr(source, "__len__"):  # an IterableDataset has no length, and gives records
        return None
    return TableCorpus(source, list(getattr(source, attribute)), options)
