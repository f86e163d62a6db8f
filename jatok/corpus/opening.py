"""Opens a file or a range of its bytes, wherever it is stored and however it is compressed."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

from jatok.corpus.bad_records import BadRecords
from jatok.corpus.files import STANDARD_INPUT
from jatok.corpus.options import ReadOptions, TextPer
from jatok.corpus.places import InputFile
from jatok.storage.locations import REQUEST_BYTES, Access, Unreachable, open_url
from jatok.system.extras import require

_SEARCH_BYTES = 1 << 14
_LONGEST_END = 3
_ENDS = {"line": re.compile(rb"\r\n?|\n"), "block": re.compile(rb"\n\r?\n|\r\r\n?")}
_PACKED_BYTES = 1 << 16  # read at a time
_LARGEST_ZSTD_WINDOW = 31  # as `zstd --long=31` writes


class OpenFile(NamedTuple):
    """What every format's reader is given."""

    stream: io.BufferedIOBase
    name: str
    options: ReadOptions
    bad: BadRecords
    first: int = 1  # the number of the first line or row, which is higher in the middle of a file
    row_groups: range | None = None  # of a Parquet file; by default all
    is_at_start: bool = True


class ByteRange(io.BufferedIOBase):
    """The bytes of a file from `start` to `stop`. It asks for much at a time, but never for more than these."""

    def __init__(self, file: io.BufferedIOBase, start: int, stop: int) -> None:
        file.seek(start)
        self._file, self._left, self._block = file, stop - start, io.BytesIO()

    def read1(self, size: int = -1, /) -> bytes:
        if data := self._block.read(size):
            return data
        block = self._file.read(min(REQUEST_BYTES, self._left))
        self._left, self._block = self._left - len(block), io.BytesIO(block)
        return self._block.read(size)


def open_stored(file: InputFile, access: Access) -> AbstractContextManager[Any]:
    """Opens a file's bytes as they are stored."""
    if file == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    return open(file.path, "rb") if file.url is None else open_url(file.url, file.path, file.name, file.size, access)


@contextmanager
def open_bytes(file: InputFile, access: Access) -> Iterator[tuple[Any, Any]]:
    """Opens a file twice over: as it is stored, and decompressed. Damage becomes a ValueError that names it."""
    with open_stored(file, access) as stored, ExitStack() as stack:
        content, damage = _decompressed(stored, file.compression) if file.compression else (stored, ())
        try:
            if file.compression and access != "in order":
                shutil.copyfileobj(content, unpacked := stack.enter_context(tempfile.TemporaryFile()))
                (content := unpacked).seek(0)
            yield stored, content
        except damage as error:
            if isinstance(error, Unreachable) or getattr(error, "errno", None):  # the storage failed, not the file
                raise
            raise ValueError(f"{file.name} is damaged, or is not what its extension says: {error}") from error


def _after_next_end(file: io.BufferedIOBase, start: int, stop: int, text_per: TextPer) -> int | None:
    """The position just after the first end of a text that begins between `start` and `stop`."""
    for position in range(start, stop, _SEARCH_BYTES):
        file.seek(position)
        found = _ENDS[text_per].search(file.read(_SEARCH_BYTES + _LONGEST_END))
        if found and found.start() < min(_SEARCH_BYTES, stop - position):
            return position + found.end()
    return None


def whole_texts(file: io.BufferedIOBase, start: int, stop: int, size: int, text_per: TextPer) -> ByteRange:
    """Moves both bounds on to where a text begins, so that neighbouring ranges share the texts out between them."""
    begin = _after_next_end(file, start, stop, text_per) if start else 0
    if begin is None:
        return ByteRange(file, 0, 0)
    return ByteRange(file, begin, _after_next_end(file, stop, size, text_per) or size)


class _Streams(io.RawIOBase):
    """The content of compressed streams that follow each other, perhaps with bytes of `padding` between them.

    Python's own readers take a later stream that begins badly for trailing garbage, and end there without a word.
    """

    def __init__(self, file: io.BufferedIOBase, new_decompressor: Callable[[], Any], padding: bytes = b"") -> None:
        self._file, self._new_decompressor, self._padding = file, new_decompressor, padding
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = b""
        while not content:
            packed = b""
            if self._decompressor.eof:
                packed = self._decompressor.unused_data
                while not (packed := packed.lstrip(self._padding)):
                    if not (packed := self._file.read1(_PACKED_BYTES)):
                        return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (packed := self._file.read1(_PACKED_BYTES)):
                raise EOFError("it is truncated")
            content = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(content)] = content
        return len(content)


def _decompressed(file: io.BufferedIOBase, suffix: str) -> tuple[io.BufferedIOBase, tuple[type[Exception], ...]]:
    """A file's content, and the errors that reading it raises if the file is damaged."""
    if suffix == ".gz":
        return gzip.GzipFile(fileobj=file, mode="rb"), (EOFError, gzip.BadGzipFile, zlib.error)
    if suffix == ".bz2":
        return io.BufferedReader(_Streams(file, bz2.BZ2Decompressor)), (EOFError, OSError)
    if suffix == ".xz":
        return io.BufferedReader(_Streams(file, lzma.LZMADecompressor, b"\0")), (EOFError, lzma.LZMAError)
    zstd = require("compression.zstd") if sys.version_info >= (3, 14) else require("backports.zstd")
    options = {zstd.DecompressionParameter.window_log_max: _LARGEST_ZSTD_WINDOW}
    return io.BufferedReader(_Streams(file, partial(zstd.ZstdDecompressor, options=options))), (
        EOFError,
        zstd.ZstdError,
    )
