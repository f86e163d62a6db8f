cimport cython

from jatok.flat.buffer cimport Span
from jatok.flat.cpython cimport untracked
from jatok.flat.pool cimport IdleObjects
from jatok.flat.text_buffers cimport TextBuffers
from jatok.text.normalize cimport Normalizer

cdef int END_OF_GIVEN_WORD, END_OF_SEQUENCE, WORD
cdef Normalizer UNCHANGED
cdef IdleObjects IDLE_BUFFERS


cdef class SubwordTokenizer:
    cdef readonly object vocabulary, unk_token
    cdef readonly bint is_kernel, needs_word_ends
    cdef int unk_id
    cdef list _tokens_by_id

    @cython.locals(position=Py_ssize_t, token_id=int)
    cpdef list tokens(self, TextBuffers buffers)

    @cython.locals(buffers=TextBuffers)
    cpdef list tokenize(self, str text)
    cpdef split(self, TextBuffers buffers)

    @cython.locals(at=Py_ssize_t, span=Span, word_number=int, _=Py_ssize_t)
    cdef int _split_words(self, TextBuffers buffers) except -1 nogil
    cdef int _split_word(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end) except -1 nogil

    @cython.locals(piece_begin=Py_ssize_t, piece_end=Py_ssize_t, token_id=int)
    cdef _push_pieces(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end)
