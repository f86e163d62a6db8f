cimport cython

from jatok.flat.buffer cimport Span
from jatok.flat.text_buffers cimport TextBuffers
from jatok.flat.trie cimport Match
from jatok.word.lattice.paths cimport Paths
from jatok.word.lattice.search cimport Lattice
from jatok.word.sudachi.joining cimport Joiner
from jatok.word.sudachi.rewriting cimport RewrittenText
from jatok.word.sudachi.spelling cimport Speller

cdef int IN_ASCII, IS_UNKNOWN, JOINED_KNOWN, LAST_RESORT, LIST_KINDS, TRIMS, UNKNOWN_WORD, WORD
cdef Py_ssize_t _CAPACITY


cdef struct HeldWord:
    long long cost
    int end
    int entry
    int previous


@cython.final
cdef class LongWords:
    cdef Paths paths
    cdef HeldWord[::1] held
    cdef Py_ssize_t reach, count

    @cython.locals(first=Py_ssize_t, entry=Py_ssize_t, cost=cython.longlong, previous=Py_ssize_t)
    cdef void hold(self, Py_ssize_t end, Py_ssize_t run) noexcept nogil

    @cython.locals(at=Py_ssize_t)
    cdef Py_ssize_t _find(self, Py_ssize_t end, Py_ssize_t entry) noexcept nogil

    @cython.locals(at=Py_ssize_t)
    cdef void _remove(self, Py_ssize_t place) noexcept nogil

    @cython.locals(at=Py_ssize_t)
    cdef Py_ssize_t nearest_end(self) noexcept nogil

    @cython.locals(at=Py_ssize_t, word=HeldWord)
    cdef void release(self, Py_ssize_t position) noexcept nogil


cdef class SudachiLattice(Lattice):
    cdef RewrittenText text
    cdef LongWords long_words
    cdef Joiner joiner
    cdef Speller speller
    cdef int cut_trait, cut_list, style
    cdef Py_ssize_t boundary
    cdef object library
    cdef list spellings

    @cython.locals(spellings=list)
    cpdef list cut(self, TextBuffers buffers, int style, library, bint keeps_written)
    cdef bint _frees_gil(self) noexcept
    cdef int _split_span(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end) except -1 nogil

    @cython.locals(has_word=bint)
    cdef Py_ssize_t _propose_words(self, TextBuffers buffers, Py_ssize_t position, Py_ssize_t stop, Py_ssize_t end) except -1 nogil

    @cython.final
    @cython.locals(has_word=bint, nth=Py_ssize_t, match=Match)
    cdef inline bint _add_dictionary_words(self, Py_ssize_t position) noexcept nogil

    @cython.final
    @cython.locals(has_word=bint, word_class=int, end=Py_ssize_t)
    cdef inline bint _add_unknown_words(self, Py_ssize_t position, int classes) noexcept nogil

    @cython.final
    cdef inline void _add_unknown(self, Py_ssize_t position, Py_ssize_t end, Py_ssize_t kind) noexcept nogil

    @cython.final
    cdef inline Py_ssize_t _next_boundary(self, Py_ssize_t position) noexcept nogil

    @cython.locals(at=Py_ssize_t, word=Span)
    cdef int _write_words(self, TextBuffers buffers, bint is_last) except -1 nogil

    @cython.final
    @cython.locals(traits=int, first=Py_ssize_t, stop=Py_ssize_t, place=Py_ssize_t, cut=Py_ssize_t, is_spelled=bint)
    cdef inline int _write_parts(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end, Py_ssize_t entry) except -1 nogil

    @cython.final
    cdef inline int _write(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end, int kind, bint is_spelled) except -1 nogil

    @cython.final
    cdef int _push_spelled(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end, int kind) except -1 nogil

    @cython.final
    cdef int _ask_library(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end) except -1 with gil
