cimport cython

from jatok.flat.buffer cimport Buffer
from jatok.flat.cpython cimport append_item, text_of
from jatok.flat.text_buffers cimport TextBuffers
from jatok.pipeline.options cimport EncodeOptions
from jatok.text.added_tokens cimport AddedTokens
from jatok.text.normalize cimport Normalizer
from jatok.word.snapshot cimport WordTokenizerSnapshot

cdef int END_OF_GIVEN_WORD, END_OF_SEQUENCE
cdef Py_ssize_t MAX_TEXT_CHARS, _CHARS_PER_SAMPLE, _FEWEST_WITHOUT_GIL, _MOST_RETURNS_TO_GIL


@cython.final
cdef class JoinedTexts:
    cdef readonly object data, offsets


@cython.final
cdef class RawTexts:
    cdef Buffer chars, ends

    @cython.locals(index=Py_ssize_t)
    cdef bint add_plain(self, tuple texts, tuple pairs, Py_ssize_t count) except -1 nogil
    cdef inline bint _add_item(self, tuple items, Py_ssize_t index) except -1 nogil

    @cython.locals(index=Py_ssize_t, at=Py_ssize_t, end=Py_ssize_t, size=Py_ssize_t, too_many=Py_ssize_t, code=int, following=int, _=int)
    cdef int decode(self, const unsigned char[::1] data, const long long[::1] offsets) except -1 nogil

    @cython.locals(index=Py_ssize_t, returns_left=Py_ssize_t)
    cdef load(self, TextBuffers buffers, Normalizer normalizer, AddedTokens added)
    cdef inline Py_ssize_t _begin(self, Py_ssize_t index) noexcept nogil

    @cython.locals(index=Py_ssize_t, begin=Py_ssize_t, end=Py_ssize_t)
    cdef Py_ssize_t _load_simple(self, TextBuffers buffers, Py_ssize_t first, Normalizer normalizer, AddedTokens added) except -1 nogil


# Each result keeps its chunk. Neither can be part of a cycle, so the garbage collector need not look at them.
@cython.final
@cython.no_gc
cdef class Chunk:
    cdef readonly object pipeline
    cdef readonly EncodeOptions options
    cdef readonly WordTokenizerSnapshot snapshot
    cdef readonly Py_ssize_t first_sample, size, width
    cdef readonly tuple texts, pairs
    cdef readonly JoinedTexts joined

    @cython.locals(size=Py_ssize_t, end=Py_ssize_t, count=Py_ssize_t)
    cdef Py_ssize_t take(self, texts, pairs, Py_ssize_t first_sample, Py_ssize_t wanted) except -1

    @cython.locals(data="const unsigned char[::1]", offsets="const long long[::1]", _=Py_ssize_t, is_raw=bint, index=Py_ssize_t)
    cdef load(self, TextBuffers buffers, RawTexts raw, Buffer counts, Normalizer normalizer, AddedTokens added)


@cython.locals(size=Py_ssize_t)
cdef Py_ssize_t _chars_in(text, int depth) except -1
cdef tuple _copied(items, Py_ssize_t begin, Py_ssize_t end, int depth)
cdef _copy_of(item, int depth)
cdef bint _is_pair(item, bint words_are_given) except -1
cdef _load_sequence(TextBuffers buffers, text, Normalizer normalizer, AddedTokens added)


@cython.locals(plain=str)
cdef _load_text(TextBuffers buffers, text, Normalizer normalizer, AddedTokens added)
