cimport cython

from jatok.flat.buffer cimport Buffer, Span
from jatok.flat.text_buffers cimport TextBuffers

cdef int END_OF_SEQUENCE, UNKNOWN_WORD, _SPLIT, _MERGE, _CROSSING
cdef int _AFTER_WORD, _AFTER_SIDE, _AFTER_REGION, _REPLACEMENT, _UNK
cdef unsigned long long _MULTIPLIER, _ALL_BITS


@cython.final
cdef class Words:
    cdef readonly Buffer starts, lengths, counts_by_text, unknown, pieces
    cdef Buffer ends, begins, chars

    @cython.locals(buffer=Buffer)
    cdef _reserve(self, Py_ssize_t extra)
    cdef inline void _push(self, int start, int end, int begin, int length) noexcept nogil

    @cython.locals(at=Py_ssize_t, span=Span, words_before=Py_ssize_t, start=int, end=int)
    @cython.locals(has_tokens=bint, shift=int, sequence=Py_ssize_t, token=Py_ssize_t)
    cpdef read(self, TextBuffers buffers, const int[::1] shifts)
    cdef Py_ssize_t _count_pieces(self, TextBuffers buffers, int start, int end, Py_ssize_t token, Py_ssize_t stop) except -1 nogil

    @cython.locals(first=Py_ssize_t, sequence=Py_ssize_t, token=Py_ssize_t, shift=int, start=int, begin=int)
    cpdef read_tokens(self, TextBuffers buffers, const int[::1] shifts, int unk_id)

    @cython.locals(out=Buffer, index=Py_ssize_t)
    cpdef list spell(self, const int[::1] numbers)

    @cython.locals(found="unsigned long long[::1]", recent="unsigned long long[::1]", mixed=cython.ulonglong)
    @cython.locals(size=Py_ssize_t, word=Py_ssize_t, position=Py_ssize_t)
    cpdef hashes(self)
    cdef inline bint _starts_before(self, Py_ssize_t word, int position) noexcept nogil

    @cython.locals(word=Py_ssize_t, position=Py_ssize_t)
    cdef int _spell(self, Py_ssize_t first, Py_ssize_t end, Buffer out) except -1 nogil


@cython.final
cdef class Differences:
    cdef readonly Py_ssize_t shared_words
    cdef readonly Buffer kinds, starts, ends
    cdef Buffer spelled

    @cython.locals(
        first_a=Py_ssize_t, first_b=Py_ssize_t, end_a=Py_ssize_t, end_b=Py_ssize_t, a_leads=bint, start=int, reach=int
    )
    cdef _compare(self, Words a, Words b)


cpdef int kind_of(Py_ssize_t words_a, Py_ssize_t words_b) noexcept nogil
cdef bint _is_blank(TextBuffers buffers, Py_ssize_t begin, Py_ssize_t end) noexcept nogil


@cython.locals(step=Py_ssize_t)
cdef bint _same_spans(Words a, Py_ssize_t first_a, Words b, Py_ssize_t first_b, Py_ssize_t count) noexcept nogil
