cimport cython

from jatok.flat.buffer cimport Buffer, Span, Spans
from jatok.flat.trie cimport Trie
from jatok.word.lattice.paths cimport Paths
from jatok.word.sudachi.numbers cimport NumberReader
from jatok.word.sudachi.rewriting cimport RewrittenText

cdef int IS_COMMA, IS_NUMERAL, IS_PLAIN_NUMBER, IS_POINT, IS_UNKNOWN, KATAKANA, LAST_RESORT
cdef int JOINED_KNOWN, JOINED_NUMBER, JOINED_UNKNOWN, LIST_KINDS, NO_UNKNOWN_FROM, NUMBER, NUMERALS, ROOT
cdef int _COMMA, _POINT, _SHORTEST_KATAKANA_WORD, _NOWHERE, _SWALLOWED


@cython.final
cdef class Joiner:
    cdef Spans words
    cdef RewrittenText text
    cdef Paths paths
    cdef NumberReader number
    cdef Buffer numbers
    cdef Trie surfaces, user_surfaces
    cdef const int[::1] unknown_runs, list_starts
    cdef const unsigned char[::1] traits
    cdef const unsigned short[::1] lists
    cdef bint has_gaps

    cdef bint can_stop(self) noexcept nogil
    cdef int join(self) except -1 nogil

    @cython.locals(word=Span)
    cdef inline bint _is_all(self, Py_ssize_t at, int classes) noexcept nogil
    cdef inline int _traits_of(self, Py_ssize_t at) noexcept nogil

    @cython.locals(at=Py_ssize_t)
    cdef void _merge(self, Py_ssize_t first, Py_ssize_t stop, int entry) noexcept nogil

    @cython.locals(at=Py_ssize_t, kept=Py_ssize_t)
    cdef void _close_gaps(self) noexcept nogil

    @cython.locals(word=Span, code=int)
    cdef inline int _separator(self, Py_ssize_t at) noexcept nogil

    @cython.locals(first=Py_ssize_t, at=Py_ssize_t, barred=int, separator=int)
    cdef int _join_numerals(self) except -1 nogil

    @cython.locals(word=Span, place=Py_ssize_t, stop=Py_ssize_t)
    cdef bint _read_form(self, Py_ssize_t at) except -1 nogil

    @cython.locals(left_over=Py_ssize_t)
    cdef Py_ssize_t _end_number(self, Py_ssize_t first, Py_ssize_t stop) except -1 nogil

    @cython.locals(first=Py_ssize_t, stop=Py_ssize_t, is_doubtful=bint, word=Span)
    cdef void _join_katakana(self) noexcept nogil

    @cython.locals(best=Py_ssize_t, last=Py_ssize_t, entry=Py_ssize_t)
    cdef Py_ssize_t _cheapest_of(self, Py_ssize_t run) noexcept nogil
    cdef inline Py_ssize_t _cheaper(self, Py_ssize_t entry, Py_ssize_t later) noexcept nogil
    cdef inline int _cost_of(self, Py_ssize_t entry) noexcept nogil

    @cython.locals(found_end=Py_ssize_t, run=int)
    cdef Py_ssize_t _cheapest_in(self, Trie surfaces, Py_ssize_t begin, Py_ssize_t end, Py_ssize_t rival) noexcept nogil

    @cython.locals(entry=Py_ssize_t, word_class=int, is_whole_run=bint, is_proposed=bint)
    cdef int _entry_for(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
