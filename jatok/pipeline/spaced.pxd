cimport cython

from jatok.flat.buffer cimport Buffer, Span
from jatok.flat.cpython cimport append_codes, text_of
from jatok.flat.text_buffers cimport TextBuffers
from jatok.pipeline.pipeline cimport Pipeline
from jatok.pipeline.workspace cimport Workspace
from jatok.text.added_tokens cimport AddedTokens
from jatok.text.normalize cimport Normalizer

cdef int END_OF_SEQUENCE, WORD
cdef Py_ssize_t _ALWAYS_COPIED
cdef Normalizer NFKC


@cython.final
cdef class Spacing:
    cdef bint _is_by_character, _keeps_whitespace
    cdef readonly object stand_ins, options
    cdef dict _tokens
    cdef AddedTokens _finder
    cdef Py_ssize_t _gap

    @cython.locals(at=Py_ssize_t, span=Span, line=Buffer, are_plain=bint)
    cpdef list lines(self, Workspace workspace)

    @cython.locals(offset=Py_ssize_t)
    cdef inline int _copy_word(self, Buffer chars, Py_ssize_t begin, Py_ssize_t length, Buffer line) except -1
    cdef bint _stands_as_it_is(self, TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end) except -1


@cython.locals(spacing=Spacing)
cpdef spaced_line(Pipeline pipeline, text)
