cimport cython

from jatok.flat.buffer cimport Buffer, Span, Spans
from jatok.flat.text_buffers cimport TextBuffers
from jatok.word.sudachi.joining cimport Joiner
from jatok.word.sudachi.rewriting cimport RewrittenText

cdef int IN_ASCII, IS_UNKNOWN, JOINED_NUMBER, _FULL_WIDTH_SHIFT, _FIRST_FULL_WIDTH, _LAST_FULL_WIDTH
cdef const unsigned char[::1] _IS_SPACE


@cython.final
cdef class Speller:
    cdef RewrittenText text
    cdef Joiner joiner
    cdef bint has_forms, normalizes
    cdef const unsigned short[::1] spellings
    cdef const int[::1] entry_spellings, part_spellings
    cdef Buffer chars
    cdef Spans pieces
    cdef Py_ssize_t next_piece, fetched

    @cython.locals(at=Py_ssize_t)
    cdef int note_words_before_joining(self) except -1 nogil

    @cython.locals(place=Py_ssize_t)
    cdef bint spell_word(self, Py_ssize_t begin, Py_ssize_t end, Py_ssize_t entry, int style) except -1 nogil
    cdef bint spell_part(self, Py_ssize_t place, int style) except -1 nogil
    cdef spell_as(self, str spelling)
    cdef inline bint _spell_known(self, Py_ssize_t place, int style) except -1 nogil

    @cython.locals(at=Py_ssize_t, piece=Span)
    cdef int _add_pieces(self, Py_ssize_t begin, Py_ssize_t end, bint headwords) except -1 nogil

    @cython.locals(position=Py_ssize_t)
    cdef int _add_text(self, Py_ssize_t begin, Py_ssize_t end) except -1 nogil

    @cython.locals(code=int)
    cdef inline int _add_stored(self, Py_ssize_t place, bint headword) except -1 nogil

    @cython.locals(position=Py_ssize_t, at=Py_ssize_t)
    cdef bint differs(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end, bint is_spelled, int style) except -1 nogil

    @cython.locals(kept=Py_ssize_t, size=Py_ssize_t, at=Py_ssize_t, is_visible=bint)
    cdef Py_ssize_t trim(self) noexcept nogil
    cdef str spelling(self)

    @cython.locals(start=int, stop=int, at=Py_ssize_t, _=Py_ssize_t)
    cdef int push_in_place_of(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end, int kind) except -1 nogil
