cimport cython

from jatok.flat.buffer cimport Buffer


@cython.final
cdef class Trie:
    cdef const int[::1] labels, units
    cdef Py_ssize_t last_code

    @cython.locals(slot=Py_ssize_t)
    cdef inline Py_ssize_t child(self, Py_ssize_t node, Py_ssize_t code) noexcept nogil

    @cython.locals(longest=cython.longlong, position=cython.longlong, value=cython.longlong)
    cdef long long find_longest(self, Py_ssize_t node, Buffer chars, Py_ssize_t begin, Py_ssize_t end) noexcept nogil

    @cython.locals(count=Py_ssize_t, node=Py_ssize_t, position=Py_ssize_t)
    cdef Py_ssize_t find_prefixes(self, Buffer chars, Py_ssize_t begin, Py_ssize_t end, Buffer found) noexcept nogil
