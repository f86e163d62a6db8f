cimport cython

from jatok.transformers.derived cimport Derived


cdef class _Getter:
    cdef object _get


@cython.final
cdef class Subwords:
    cdef object _owner

    @cython.locals(derived=Derived)
    cpdef list tokenize(self, text)
