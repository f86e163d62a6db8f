cimport cython

from jatok.flat.buffer cimport Buffer

cdef Py_ssize_t _ALWAYS_COPIED


@cython.final
cdef class Decoder:
    cdef object subwords, vocabulary
    cdef readonly set special_ids
    cdef bint joins_with_spaces, cleans_up
    cdef Py_ssize_t tabled
    cdef const int[::1] chars
    cdef const long long[::1] bounds
    cdef const unsigned char[::1] is_special

    @cython.locals(out=Buffer)
    cpdef list decode(self, rows, bint skip_special_tokens, clean_up=*, bint spaces=*)

    @cython.locals(is_first=bint, in_table=bint, token_id=cython.longlong)
    cdef str _join_with_spaces(self, list ids, bint skip_special_tokens, Buffer out)

    @cython.locals(begin=Py_ssize_t, length=Py_ssize_t, offset=Py_ssize_t)
    cdef inline int _copy_token(self, Py_ssize_t token_id, Buffer out) except -1
