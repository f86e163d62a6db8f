cimport cython


@cython.final
cdef class Buffer:
    cdef readonly object array
    cdef int[::1] data
    cdef readonly Py_ssize_t size, capacity

    cdef _adopt(self, array)
    cdef int reserve(self, Py_ssize_t extra) except -1 nogil
    cdef int push(self, int value) except -1 nogil


cdef struct Span:
    int begin
    int end
    int kind


@cython.final
cdef class Spans:
    cdef object array
    cdef Span[::1] data
    cdef readonly Py_ssize_t size, capacity

    cdef _adopt(self, array)
    cdef int reserve(self, Py_ssize_t extra) except -1 nogil
    cdef int push(self, int begin, int end, int kind) except -1 nogil
