cimport cython

from jatok.flat.buffer cimport Buffer, Span, Spans
from jatok.flat.cpython cimport text_of, untracked

cdef int UNKNOWN_WORD, _LAST_SPACE, _LARGEST_KEPT
cdef const unsigned char[::1] _IS_SPACE
cdef list _CHARACTERS
cdef object _new_tuple

cdef str _character(int code)


@cython.final
cdef class TextBuffers:
    cdef readonly Buffer chars, char_starts, char_ends
    cdef readonly Spans spans, old_spans
    cdef readonly Buffer ids, sequence_ends, token_starts, token_ends, token_words
    cdef readonly bint aligned
    cdef public bint words_are_given, has_word_ends
    cdef public Py_ssize_t words_wanted
    cdef public dict spellings

    cpdef reset(self, bint aligned)
    cpdef give_back(self)
    cdef bint is_worth_freeing_gil(self) noexcept
    cdef int push_mark(self, int kind) except -1 nogil
    cpdef append_text(self, str text, int start, int end)
    cpdef append_added_token(self, str token, int token_id, int start, int end)

    @cython.locals(start=int, stop=int)
    cpdef append_in_place_of(self, str text, Py_ssize_t begin, Py_ssize_t end, bint starts_text=*)
    cdef int push_token(self, int token_id, Py_ssize_t begin, Py_ssize_t end) except -1 nogil
    cdef void drop_tokens_from(self, Py_ssize_t position) noexcept nogil

    @cython.locals(at=Py_ssize_t)
    cpdef shift_sources(self, Py_ssize_t first_char, int source, int distance)
    cdef int source_start(self, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
    cdef int source_end(self, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
    cdef (int, int) word_source(self, Py_ssize_t begin, Py_ssize_t end, bint starts_text) noexcept nogil
    cdef bint is_space(self, Py_ssize_t position) noexcept nogil
    cdef bint has_space(self, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
    cpdef str text(self, Py_ssize_t begin, Py_ssize_t end)

    @cython.locals(at=Py_ssize_t)
    cpdef list span_texts(self)
    cdef inline str _word(self, Py_ssize_t begin, Py_ssize_t end)

    @cython.locals(at=Py_ssize_t, span=Span)
    cpdef list located_words(self, kind)
