"""Decodes a stream of bytes into lines."""

import codecs
import io
from collections.abc import Iterator
from typing import NamedTuple, cast

from jatok.corpus.bad_records import BadRecords
from jatok.corpus.options import ReadOptions
from jatok.text.limits import MAX_TEXT_CHARS, text_too_long

READ_BYTES = 1 << 20

# Like "surrogateescape", which fails in UTF-16, where a bad byte may be below 0x80.
_MARK_BAD_BYTES = "jatok.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


class Source(NamedTuple):
    """What every format's reader is given."""

    stream: io.BufferedIOBase
    name: str
    options: ReadOptions
    bad: BadRecords
    first: int = 1  # the number of the first line or row, which is higher in the middle of a file
    row_groups: range | None = None  # of a Parquet file; by default all


def decoded(source: Source, keep_ends: bool = False) -> Iterator[str]:
    """Characters as soon as they arrive. Line ends become LF, unless `keep_ends`."""
    encoding = source.options.encoding
    if _is_utf8(encoding) or codecs.lookup(encoding).name == "utf-8-sig":
        encoding = "utf-8-sig" if source.first == 1 else "utf-8"  # only a file's start has a BOM
    # Bad bytes become lone surrogates, for which their record is then left out.
    characters = codecs.getincrementaldecoder(encoding)(_MARK_BAD_BYTES if source.options.skip_bad else "strict")
    # It holds back a CR at the end of a read, so that a CRLF is never cut in two.
    decoder = io.IncrementalNewlineDecoder(characters, translate=not keep_ends)
    while data := source.stream.read1(READ_BYTES):
        yield decoder.decode(data)
    yield decoder.decode(b"", True)


def line_blocks(source: Source, keep_ends: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Lines as soon as they arrive, with the number of each block's first. A line ends in LF, CRLF or CR."""
    number = source.first
    unfinished: list[str] = []
    unfinished_chars = 0
    try:
        for text in decoded(source, keep_ends):
            unfinished.append(text)
            unfinished_chars += len(text)
            if "\n" in text or "\r" in text:
                *lines, rest = _split("".join(unfinished), keep_ends)
                unfinished, unfinished_chars = [rest], len(rest)
                yield number, lines
                number += len(lines)
            elif unfinished_chars > MAX_TEXT_CHARS:
                raise ValueError(f"{source.name}, line {number}: {text_too_long()}")
    except UnicodeError as error:
        raise undecodable(error, source, number) from None
    if unfinished_chars:
        yield number, ["".join(unfinished)]


def _split(text: str, keep_ends: bool) -> list[str]:
    """The whole lines, and then whatever follows the last of them, which may be nothing."""
    if not keep_ends:
        return text.split("\n")
    lines = io.StringIO(text, newline="").readlines()
    return lines if text and text[-1] not in "\r\n" else [*lines, ""]


def _is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name == "utf-8"


def undecodable(error: UnicodeError, source: Source, first_line: int) -> ValueError:
    name, encoding = source.name, source.options.encoding
    before = ""
    if isinstance(error, UnicodeDecodeError):
        before = error.object[: error.start].decode(error.encoding, "ignore")
    line = first_line + before.count("\n") + before.count("\r") - before.count("\r\n")
    usual = "`encoding='cp932'` reads Shift_JIS, and `encoding='utf-16'` reads UTF-16"
    advice = usual if _is_utf8(encoding) else "Check `encoding`"
    return ValueError(f"{name}, line {line}: these bytes are not {encoding}. {advice}.")
