"""How to read a corpus."""

from dataclasses import dataclass
from typing import Literal, get_args

from jatok.system.arguments import check_choice

InputFormat = Literal["text", "jsonl", "json", "csv", "tsv", "parquet", "arrow"]
INPUT_FORMATS = get_args(InputFormat)
TextPer = Literal["line", "block", "file"]


@dataclass(frozen=True)
class ReadOptions:
    field: str = "text"
    encoding: str = "utf-8"
    input_format: InputFormat | None = None  # by default, each file's extension says
    delimiter: str | None = None
    quotes: bool | None = None  # whether cells may be quoted; by default yes, but a doubtful TSV cell is refused
    text_per: TextPer = "line"  # in plain text
    skip_bad: bool = False
    keep: tuple[str, ...] = ()  # other columns to read
    keep_empty_lines: bool = False

    def __post_init__(self) -> None:
        if self.input_format is not None:
            check_choice("input_format", self.input_format, INPUT_FORMATS)
        check_choice("text_per", self.text_per, get_args(TextPer))
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in "\r\n"):
            raise ValueError(f"`delimiter` is {self.delimiter!r}, but must be one character, and not a line end.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(f"`encoding` is {self.encoding!r}, not a text encoding. Try utf-8 or cp932.") from None
