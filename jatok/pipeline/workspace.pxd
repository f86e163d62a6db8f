cimport cython

from jatok.flat.buffer cimport Buffer
from jatok.flat.text_buffers cimport TextBuffers
from jatok.pipeline.chunks cimport Chunk, RawTexts
from jatok.pipeline.columns cimport Column
from jatok.pipeline.options cimport EncodeOptions
from jatok.pipeline.values cimport Values, new_values

cdef Column ENDS, IDS, POSITIONS, STARTS, WORD_IDS
cdef int _MOST_TOKENS, _NO_SECOND, _FEWEST_WITHOUT_GIL, _FEWEST_SAMPLES_WITHOUT_GIL

cdef list _windows(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t size, EncodeOptions options)
cdef Py_ssize_t _write_text(Values out, Py_ssize_t at, Buffer tokens, int value, Py_ssize_t begin, Py_ssize_t end) noexcept nogil


@cython.final
cdef class Workspace:
    cdef readonly Chunk chunk
    cdef readonly TextBuffers buffers
    cdef readonly Buffer sequence_counts, samples, lengths, row_ends
    cdef readonly Py_ssize_t longest, truncated
    cdef Buffer first_begins, first_ends, second_begins, second_ends
    cdef RawTexts raw
    cdef Column frame_ids
    cdef Py_ssize_t total
    cdef bint framed, pad_left, with_details

    cdef start(self, Chunk chunk, bint with_details)
    cdef Py_ssize_t capacity(self) noexcept

    @cython.locals(max_length=Py_ssize_t)
    cdef arrange(self, EncodeOptions options, Column frame_ids)

    @cython.locals(sequence=Py_ssize_t, begin=Py_ssize_t, room=Py_ssize_t)
    cdef int _add_rows(self, Py_ssize_t max_length, EncodeOptions options) except -1 nogil

    @cython.locals(length=Py_ssize_t)
    cdef int _add_row(
        self, Py_ssize_t sample, Py_ssize_t first_begin, Py_ssize_t first_end, Py_ssize_t second_begin, Py_ssize_t second_end
    ) except -1 nogil

    cdef int _push_row_end(self, Py_ssize_t length) except -1 nogil

    @cython.locals(kept=Py_ssize_t, is_pair=bint, second_end=Py_ssize_t)
    cdef _add_truncated(self, Py_ssize_t sample, Py_ssize_t begin, Py_ssize_t middle, Py_ssize_t end, Py_ssize_t room, EncodeOptions options)

    @cython.locals(row=Py_ssize_t)
    cdef pad(self, Py_ssize_t width, bint on_left)

    @cython.locals(positions=Buffer, position=Py_ssize_t)
    cdef Buffer _token_values(self, Column column)
    cdef Values values(self, Column column)

    @cython.locals(row=Py_ssize_t, at=Py_ssize_t, padding=Py_ssize_t)
    cdef void _lay_out(self, Values out, Column column, Buffer tokens) noexcept nogil
    cpdef array(self, Column column)
    cpdef matrix(self, Column column)
    cpdef Py_ssize_t common_width(self) noexcept
    cdef inline Py_ssize_t _row_begin(self, Py_ssize_t row) noexcept

    @cython.locals(row=Py_ssize_t)
    cpdef list lists(self, Column column)

    @cython.locals(row=Py_ssize_t)
    cpdef list offsets(self)
