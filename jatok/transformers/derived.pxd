cimport cython

from jatok.pipeline.options cimport EncodeOptions
from jatok.pipeline.pipeline cimport Pipeline
from jatok.word.snapshot cimport has_replaced_tokenize


cdef extern from "Python.h":
    ctypedef struct PyTypeObject:
        unsigned int tp_version_tag


@cython.locals(version=cython.uint)
cdef unsigned int _version_of(kind) noexcept


@cython.final
cdef class Steps:
    cdef object _kind
    cdef list _steps
    cdef unsigned int _checked_version
    cdef bint _is_assigned, _are_own

    cpdef bint are_own(self) except -1


@cython.final
cdef class Derived:
    cdef object __weakref__
    cdef public bint is_current, has_berts_frame
    cdef public Pipeline pipeline
    cdef public EncodeOptions bare_options
    cdef public Steps tokenizing, numbering, arranging, decoding
    cdef public object size, ids_to_tokens, words
    cdef public dict requests, named_ids

    cpdef bint can_tokenize(self) except -1
    cpdef bint can_encode(self) except -1
