cimport cython

from jatok.flat.buffer cimport Buffer, Span
from jatok.flat.text_buffers cimport TextBuffers
from jatok.flat.trie cimport PrefixSearch
from jatok.word.lattice.paths cimport Paths
from jatok.word.splitters cimport Splitter

cdef Py_ssize_t _SETTLE_AFTER, _STEPS_PER_WORD, _CHARS_BETWEEN_SIGNALS

cdef Py_ssize_t _steps_to_settle(Py_ssize_t words_left) noexcept nogil


cdef class Lattice(Splitter):
    cdef Paths paths
    cdef PrefixSearch prefixes
    cdef Py_ssize_t block_begin
    cdef const int[::1] unknown_runs

    cdef bint _frees_gil(self) noexcept
    cdef Py_ssize_t _propose_words(self, TextBuffers buffers, Py_ssize_t position, Py_ssize_t stop, Py_ssize_t end) except -1 nogil
    cdef int _write_words(self, TextBuffers buffers, bint is_last) except -1 nogil

    @cython.locals(words_left=Py_ssize_t, settle_after=Py_ssize_t, position=Py_ssize_t, block_end=Py_ssize_t, is_due=bint)
    cdef int _search(self, TextBuffers buffers, Buffer chars, Py_ssize_t begin, Py_ssize_t end) except -1 nogil

    @cython.locals(at=Py_ssize_t, visible=Py_ssize_t, word=Span)
    cdef Py_ssize_t _count_visible(self, TextBuffers buffers, Py_ssize_t first_word) noexcept nogil
