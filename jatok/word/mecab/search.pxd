cimport cython

from jatok.flat.buffer cimport Span
from jatok.flat.text_buffers cimport TextBuffers
from jatok.word.lattice.search cimport Lattice

cdef int LAST_INFO
cdef Py_ssize_t LONGEST_GROUP


cdef struct CharInfo:
    unsigned int classes
    unsigned char main_class
    unsigned char length
    unsigned char group
    unsigned char invoke


cdef class MecabLattice(Lattice):
    cdef CharInfo[::1] infos
    cdef unsigned int whitespace_classes

    cdef int _split_span(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end) except -1 nogil
    cdef Py_ssize_t _propose_words(self, TextBuffers buffers, Py_ssize_t position, Py_ssize_t stop, Py_ssize_t end) except -1 nogil
    cdef int _write_words(self, TextBuffers buffers, bint is_last) except -1 nogil

    @cython.final
    cdef inline CharInfo _info(self, TextBuffers buffers, Py_ssize_t position) noexcept nogil

    @cython.final
    cdef inline bint _is_in(self, TextBuffers buffers, Py_ssize_t position, unsigned int classes) noexcept nogil

    @cython.final
    cdef inline Py_ssize_t _skip_whitespace(self, TextBuffers buffers, Py_ssize_t position, Py_ssize_t end) noexcept nogil

    @cython.final
    @cython.locals(at=Py_ssize_t, word=Span)
    cdef inline void _trim_whitespace(self, TextBuffers buffers, Py_ssize_t first_word) noexcept nogil

    @cython.final
    @cython.locals(info=CharInfo, last_end=Py_ssize_t, word_end=Py_ssize_t)
    cdef inline void _add_unknown_words(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end, bint needed) noexcept nogil

    @cython.final
    @cython.locals(position=Py_ssize_t)
    cdef inline Py_ssize_t _group_end(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
