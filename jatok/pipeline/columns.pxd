cimport cython


@cython.final
cdef class Column:
    cdef readonly int cls, first, first_sep, second, second_sep, padding
    cdef readonly Column without_frame
