cimport cython

from jatok.flat.buffer cimport Span
from jatok.flat.pool cimport IdleObjects
from jatok.flat.text_buffers cimport TextBuffers

cdef int UNKNOWN_WORD, WORD, _NOT_SEEN, _ORDINARY, _SEPARATOR
cdef IdleObjects IDLE_BUFFERS


@cython.locals(buffers=TextBuffers)
cpdef list words_of(tokenizer, text, special_tokens, kind)


cdef class Splitter:
    cpdef split(self, TextBuffers buffers)

    @cython.locals(at=Py_ssize_t, span=Span)
    cdef int _split_spans(self, TextBuffers buffers) except -1 nogil
    cdef bint _frees_gil(self) noexcept
    cdef int _split_span(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end) except -1 nogil
    cdef _split_with_gil(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end)


cdef class FunctionSplitter(Splitter):
    cdef object segment

    @cython.locals(word_begin=Py_ssize_t, word_end=Py_ssize_t)
    cdef _split_with_gil(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end)


@cython.final
cdef class Separators:
    cdef object test
    cdef int[::1] table

    cdef inline bint has(self, int code) except -1


cdef class SeparatorSplitter(Splitter):
    cdef Separators separators
    cdef bint keep
    cdef object protected
    cdef Py_ssize_t longest_protected

    cdef _split_with_gil(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end)
