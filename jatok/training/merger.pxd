cimport cython

cdef int _GONE


@cython.final
cdef class Merger:
    cdef list symbols, symbol_counts, queue
    cdef dict ids, pair_counts, places, pairs_with
    cdef set risen
    cdef bint by_likelihood
    cdef object min_count
    cdef int[::1] symbol_at, before, after
    cdef long long[::1] weights

    @cython.locals(index=Py_ssize_t, symbol=int)
    cdef _lay_out(self, str word, long long count, Py_ssize_t begin)

    @cython.locals(left=cython.longlong, right=cython.longlong, pair=object, count=cython.longlong)
    cdef _count_pair_at(self, Py_ssize_t position, long long change)
    cdef _score(self, pair)
    cdef _queue_risen(self)
    cdef _best_pair(self)

    @cython.locals(pair=object, left=int, right=int, merged=int, count=cython.longlong, position=Py_ssize_t)
    cpdef merge_best(self)
    cdef _merge_at(self, Py_ssize_t position, int merged)
