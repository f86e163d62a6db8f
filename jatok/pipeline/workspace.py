"""Arranges a chunk's tokens as rows of model input: truncation, windows, special tokens and padding."""

import cython
import numpy as np
from numpy.typing import NDArray

from jatok.flat.buffer import Buffer
from jatok.flat.text_buffers import TextBuffers
from jatok.pipeline.chunks import Chunk, RawTexts
from jatok.pipeline.columns import ENDS, IDS, POSITIONS, STARTS, WORD_IDS, Column
from jatok.pipeline.options import EncodeOptions
from jatok.pipeline.values import Row, Values, new_values

_FEWEST_WITHOUT_GIL = 1 << 14  # numbers in a column whose writing is worth letting go of the GIL for
_FEWEST_SAMPLES_WITHOUT_GIL = 256
_MOST_TOKENS = 2**31 - 1  # in all of a chunk's rows
_TOO_MANY_TOKENS = "These rows hold too many tokens. Decrease `max_length` or `stride`, or pass fewer texts."
_NO_SECOND = -1  # where a row's second text begins, if it has none


def _windows(begin: int, end: int, size: int, options: EncodeOptions) -> list[tuple[int, int]]:
    """The stretches of `size` tokens that one text gives, starting with the one that truncation keeps."""
    starts = [0]
    if options.window_stride is not None and size < end - begin:
        step = size - options.window_stride
        if step <= 0:
            raise ValueError(
                f"`stride` is {options.window_stride}, but a window can hold only {size} tokens of the text. "
                "Decrease `stride` or increase `max_length`."
            )
        starts += range(step, end - begin - size + step, step)
    if options.keep_end:
        return [(max(begin, end - start - size), end - start) for start in starts]
    return [(begin + start, min(end, begin + start + size)) for start in starts]


class Workspace:
    """A chunk's buffers, and the rows made of their tokens. A sample is a text or a pair, and gives one row or several.

    A row holds no tokens, only where in `buffers.ids` they are. They are copied when a column is read.
    """

    chunk: Chunk

    def __init__(self) -> None:
        self.buffers = TextBuffers()
        self.raw = RawTexts()
        self.sequence_counts = Buffer()  # by sample: 1 for a text, 2 for a pair
        # By row:
        self.samples = Buffer()
        self.first_begins = Buffer()
        self.first_ends = Buffer()
        self.second_begins = Buffer()
        self.second_ends = Buffer()
        self.lengths = Buffer()  # before padding
        self.row_ends = Buffer()  # in a column that is laid end to end, with padding

    def start(self, chunk: Chunk, with_details: bool) -> None:
        """Empties the workspace for another chunk. `with_details` is for a reader that will take offsets and all."""
        self.chunk = chunk
        self.with_details = with_details
        self.buffers.reset(with_details or chunk.options.aligned)
        self.sequence_counts.size = self.samples.size = self.lengths.size = self.row_ends.size = 0
        self.first_begins.size = self.first_ends.size = self.second_begins.size = self.second_ends.size = 0
        self.total = 0
        self.longest = 0
        self.truncated = 0  # how many samples were too long
        self.pad_left = False

    @property
    def first_sample(self) -> int:
        """The place in the batch of this chunk's first sample."""
        return self.chunk.first_sample

    def capacity(self) -> int:
        return max(self.buffers.chars.capacity, self.raw.chars.capacity, self.lengths.capacity)

    def arrange(self, options: EncodeOptions, frame_ids: Column) -> None:
        """Decides which tokens go into which row."""
        self.framed = options.add_special_tokens
        self.frame_ids = frame_ids
        max_length = -1 if options.max_length is None else min(options.max_length, _MOST_TOKENS)
        samples = self.sequence_counts.size
        # Truncation needs the GIL. Where rows are this short on average, few are truncated.
        if samples >= _FEWEST_SAMPLES_WITHOUT_GIL and not 0 <= max_length < 4 * self.buffers.ids.size // samples:
            with cython.nogil:
                self._add_rows(max_length, options)
        else:
            self._add_rows(max_length, options)

    def _add_rows(self, max_length: int, options: EncodeOptions) -> int:
        sequence = 0
        begin = 0
        for sample in range(self.sequence_counts.size):
            sequences = self.sequence_counts.data[sample]
            middle = self.buffers.sequence_ends.data[sequence]
            end = self.buffers.sequence_ends.data[sequence + sequences - 1]
            room = max_length - self.framed * (1 + sequences)
            if max_length < 0 or end - begin <= room:
                self._add_row(sample, begin, middle, middle if sequences == 2 else _NO_SECOND, end)
            else:
                with cython.gil:
                    self._add_truncated(sample, begin, middle, end, room, options)
            sequence += sequences
            begin = end
        return 0

    def _add_row(self, sample: int, first_begin: int, first_end: int, second_begin: int, second_end: int) -> int:
        length = first_end - first_begin + 2 * self.framed
        if second_begin != _NO_SECOND:
            length += second_end - second_begin + self.framed
        self.longest = max(self.longest, length)
        self.lengths.push(length)
        self.samples.push(sample)
        self._push_row_end(length)
        self.first_begins.push(first_begin)
        self.first_ends.push(first_end)
        self.second_begins.push(second_begin)
        return self.second_ends.push(second_end)

    def _push_row_end(self, length: int) -> int:
        if length > _MOST_TOKENS - self.total:
            with cython.gil:
                raise MemoryError(_TOO_MANY_TOKENS)
        self.total += length
        return self.row_ends.push(self.total)

    def _add_truncated(self, sample: int, begin: int, middle: int, end: int, room: int, options: EncodeOptions) -> None:
        """Adds the rows of a sample that is too long. Its first text is `begin:middle`, and its second `middle:end`."""
        self.truncated += 1
        if options.truncation == "only_first":
            kept = room - (end - middle)
        elif options.truncation == "only_second":
            kept = middle - begin
        else:  # the first text gets half of the room, and whatever the second does not need
            kept = min(middle - begin, max((room + 1) // 2 if room >= 0 else room, room - (end - middle)))
        if not 0 <= kept <= room:
            other = "" if options.truncation == "longest_first" else ", or choose another truncation strategy"
            raise ValueError(
                f"Truncation by {options.truncation!r} cannot reach `max_length={options.max_length}`: what it must "
                f"keep is longer. Increase `max_length`{other}."
            )
        is_pair = self.sequence_counts.data[sample] == 2
        if options.window_stride is None and not options.keep_end:  # the usual case, without the lists below
            second_end = min(end, middle + room - kept)
            self._add_row(sample, begin, min(middle, begin + kept), middle if is_pair else _NO_SECOND, second_end)
            return
        firsts = _windows(begin, middle, kept, options)
        seconds = _windows(middle, end, room - kept, options) if is_pair else [(_NO_SECOND, _NO_SECOND)]
        # The order of fast tokenizers: the first text's first window comes first and last.
        self._add_row(sample, firsts[0][0], firsts[0][1], seconds[0][0], seconds[0][1])
        for index in (*range(1, len(firsts)), 0):
            for second in seconds[index == 0 :]:
                self._add_row(sample, firsts[index][0], firsts[index][1], second[0], second[1])

    def pad(self, width: int, on_left: bool) -> None:
        """Makes every shorter row `width` long."""
        self.chunk.width = width
        self.pad_left = on_left
        self.total = self.row_ends.size = 0
        for row in range(self.lengths.size):
            self._push_row_end(max(self.lengths.data[row], width))

    def common_width(self) -> int:
        """The length that all rows have, with their padding, or -1 if they differ."""
        width = max(self.longest, self.chunk.width)
        return width if self.total == width * self.lengths.size else -1

    def _token_values(self, column: Column) -> Buffer | None:
        """Each token's own value in a column, by its position in `buffers.ids`. None if they all have the same."""
        if column is IDS:
            return self.buffers.ids
        if column is POSITIONS:
            positions = Buffer()
            for position in range(self.buffers.ids.size):
                positions.push(position)
            return positions
        if column is WORD_IDS and self.buffers.has_word_ends:
            return self.buffers.token_words
        if column is not WORD_IDS and column is not STARTS and column is not ENDS:
            return None
        if not self.buffers.aligned:
            raise ValueError("This column needs `EncodeOptions.aligned`.")
        return self.buffers.token_starts if column is STARTS else self.buffers.token_ends

    def values(self, column: Column) -> Values:
        """One column of all rows, end to end. `row_ends` says where each stops."""
        tokens = self._token_values(column)
        if column is IDS:
            column = self.frame_ids
        elif column.without_frame is not None and not self.framed:
            column = column.without_frame
        out = new_values(self.total)
        if self.total >= _FEWEST_WITHOUT_GIL:
            with cython.nogil:
                self._lay_out(out, column, tokens)
        else:
            self._lay_out(out, column, tokens)
        return out

    def _lay_out(self, out: Values, column: Column, tokens: Buffer | None) -> None:
        """Writes `[CLS] first [SEP] second [SEP]` for every row, with padding on one side."""
        at = 0
        for row in range(self.lengths.size):
            padding = self.row_ends.data[row] - at - self.lengths.data[row]
            if self.pad_left:
                at = out.repeat(at, column.padding, padding)
            at = out.repeat(at, column.cls, self.framed)
            at = _write_text(out, at, tokens, column.first, self.first_begins.data[row], self.first_ends.data[row])
            at = out.repeat(at, column.first_sep, self.framed)
            if self.second_begins.data[row] != _NO_SECOND:
                begin, end = self.second_begins.data[row], self.second_ends.data[row]
                at = _write_text(out, at, tokens, column.second, begin, end)
                at = out.repeat(at, column.second_sep, self.framed)
            if not self.pad_left:
                at = out.repeat(at, column.padding, padding)

    def array(self, column: Column) -> NDArray[np.int32]:
        """`values` as an array."""
        return self.values(column).array()

    def matrix(self, column: Column) -> NDArray[np.int32]:
        """One column with a row for each row. They must have a `common_width`."""
        return self.array(column).reshape(self.lengths.size, self.common_width())

    def _row_begin(self, row: int) -> int:
        return self.row_ends.data[row - 1] if row else 0

    def lists(self, column: Column) -> list[Row]:
        """One column as a list for each row."""
        values = self.values(column)
        return [values.numbers(self._row_begin(row), self.row_ends.data[row]) for row in range(self.row_ends.size)]

    def offsets(self) -> list[Row]:
        """Like `lists`, with (start, end) for each token."""
        starts, ends = self.values(STARTS), self.values(ENDS)
        return [starts.spans(ends, self._row_begin(row), self.row_ends.data[row]) for row in range(self.row_ends.size)]


def _write_text(out: Values, at: int, tokens: Buffer | None, value: int, begin: int, end: int) -> int:
    return out.repeat(at, value, end - begin) if tokens is None else out.copy_from(at, tokens, begin, end)
