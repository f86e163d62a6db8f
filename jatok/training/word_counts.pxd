cimport cython

from jatok.flat.buffer cimport Buffer, Span
from jatok.flat.text_buffers cimport TextBuffers

cdef int WORD, _EMPTY


cdef struct Counted:
    long long count
    int begin
    int end


@cython.final
cdef class WordCounts:
    cdef Buffer chars
    cdef object array
    cdef Counted[::1] words
    cdef int[::1] slots
    cdef Py_ssize_t size, capacity, last_slot

    @cython.locals(index=Py_ssize_t, word=Counted)
    cdef _resize(self, Py_ssize_t slot_count)
    cdef inline Py_ssize_t _wrapped(self, Py_ssize_t slot) noexcept nogil
    cdef inline Py_ssize_t _slot_of(self, Buffer chars, Py_ssize_t begin, Py_ssize_t end) noexcept nogil

    @cython.locals(word=Counted)
    cdef inline bint _is_word(self, Py_ssize_t index, Buffer chars, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
    cdef int _add(self, Buffer chars, Py_ssize_t begin, Py_ssize_t end, long long count) except -1 nogil

    @cython.locals(at=Py_ssize_t, span=Span)
    cpdef add_words(self, TextBuffers buffers)

    @cython.locals(index=Py_ssize_t, word=Counted)
    cpdef add_counts(self, WordCounts other)

    @cython.locals(index=Py_ssize_t, word=Counted)
    cpdef dict to_dict(self)


@cython.locals(mixed=cython.longlong, position=Py_ssize_t)
cdef Py_ssize_t _hash(Buffer chars, Py_ssize_t begin, Py_ssize_t end) noexcept nogil


@cython.locals(table=WordCounts)
cpdef from_arrays(chars, words)
