cimport cython

from jatok.flat.sheet cimport Sheet
from jatok.subword.base cimport SubwordTokenizer


cdef class Characters(SubwordTokenizer):
    cdef const int[::1] ids_by_code
    cdef int last_code

    cpdef split(self, Sheet sheet)

    @cython.locals(position=Py_ssize_t, code=int)
    cdef int _split_word(self, Sheet sheet, Py_ssize_t begin, Py_ssize_t end) except -1 nogil
