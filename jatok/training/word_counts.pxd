cimport cython

from jatok.flat.buffer cimport Buffer
from jatok.flat.sheet cimport Sheet

cdef int WORD


@cython.final
cdef class WordCounts:
    cdef Buffer chars, bounds
    cdef int[::1] slots
    cdef long long[::1] counts
    cdef Py_ssize_t slot_mask

    @cython.locals(word=Py_ssize_t)
    cdef _resize(self, Py_ssize_t slot_count)

    @cython.locals(mixed=cython.longlong, position=Py_ssize_t, slot=Py_ssize_t)
    cdef inline Py_ssize_t _slot_of(self, Buffer chars, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
    cdef inline bint _is_word(self, Py_ssize_t word, Buffer chars, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
    cdef int _add(self, Buffer chars, Py_ssize_t begin, Py_ssize_t end, long long count) except -1 nogil

    @cython.locals(at=Py_ssize_t)
    cpdef add_words(self, Sheet sheet)

    @cython.locals(word=Py_ssize_t)
    cpdef add_counts(self, WordCounts other)

    @cython.locals(word=Py_ssize_t)
    cpdef dict to_dict(self)


@cython.locals(table=WordCounts, chars=Buffer, word=str)
cpdef from_dict(dict counts)
