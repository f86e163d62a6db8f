cimport cython

from jatok.flat.buffer cimport Span
from jatok.flat.text_buffers cimport TextBuffers
from jatok.flat.trie cimport Trie
from jatok.word.splitters cimport Separators

cdef int MISSING, ROOT, UNKNOWN_WORD, WORD, _LONGEST_PARTICLE
cdef Separators _GAPS


@cython.final
cdef class TermFinder:
    cdef Trie trie

    @cython.locals(first=Py_ssize_t, has_gap=bint, at=Py_ssize_t, span=Span, position=Py_ssize_t)
    cpdef dict cuts(self, TextBuffers buffers)

    @cython.locals(done=Py_ssize_t, at=Py_ssize_t, span=Span, begin=Py_ssize_t, end=Py_ssize_t)
    cdef _note_edges(self, dict edges, TextBuffers buffers, Py_ssize_t first, Py_ssize_t stop)
    cpdef join(self, TextBuffers buffers)

    @cython.locals(kept=Py_ssize_t, first=Py_ssize_t, span=Span, last=Py_ssize_t, end=Py_ssize_t)
    cdef int _join(self, TextBuffers buffers) except -1 nogil

    @cython.locals(first=Py_ssize_t, last=Py_ssize_t, end=Py_ssize_t)
    cpdef list runs(self, TextBuffers buffers)
    cdef inline Py_ssize_t _step(self, Py_ssize_t node, TextBuffers buffers, Py_ssize_t position) noexcept nogil

    @cython.locals(end=Py_ssize_t, position=Py_ssize_t, node=Py_ssize_t, at=Py_ssize_t, span=Span, is_term=bint)
    cdef inline Py_ssize_t _term_end(self, TextBuffers buffers, Py_ssize_t first, Py_ssize_t begin, bint may_cut) except -1 nogil


@cython.locals(following=Span)
cdef Py_ssize_t _last_word(TextBuffers buffers, Py_ssize_t at, Py_ssize_t end) noexcept nogil

@cython.locals(span=Span)
cdef bint _may_cut(TextBuffers buffers, Py_ssize_t at, Py_ssize_t edge, bint starts_term) except -1 with gil

@cython.locals(span=Span)
cdef _note_edge(dict edges, TextBuffers buffers, Py_ssize_t at, Py_ssize_t edge)

@cython.locals(at=Py_ssize_t, span=Span)
cpdef replace_words(TextBuffers buffers, pieces)

@cython.locals(at=Py_ssize_t)
cpdef respell(TextBuffers buffers, list spellings)
