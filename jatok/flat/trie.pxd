cimport cython

from jatok.flat.buffer cimport Buffer

cdef Py_ssize_t _BLOCK


@cython.final
cdef class Trie:
    cdef const int[::1] labels, units
    cdef Py_ssize_t last_code

    cdef inline Py_ssize_t slot(self, Py_ssize_t node, Py_ssize_t code) noexcept nogil

    @cython.locals(slot=Py_ssize_t)
    cdef inline Py_ssize_t child(self, Py_ssize_t node, Py_ssize_t code) noexcept nogil

    @cython.locals(longest=cython.longlong, position=cython.longlong, value=cython.longlong)
    cdef long long find_longest(self, Py_ssize_t node, Buffer chars, Py_ssize_t begin, Py_ssize_t end) noexcept nogil


@cython.final
cdef class PrefixSearch:
    cdef Trie trie
    cdef Py_ssize_t longest_key, block_size
    cdef int[::1] counts, matches, walks

    @cython.locals(walking=Py_ssize_t, offset=Py_ssize_t, length=Py_ssize_t)
    cdef void search(self, Buffer chars, Py_ssize_t begin, Py_ssize_t end) noexcept nogil

    @cython.locals(at=Py_ssize_t, missed=int)
    cdef inline void _step(self, Buffer chars, Py_ssize_t shift, Py_ssize_t walking) noexcept nogil

    @cython.locals(at=Py_ssize_t, kept=Py_ssize_t)
    cdef inline Py_ssize_t _record(self, Py_ssize_t shift, Py_ssize_t end, Py_ssize_t walking) noexcept nogil
