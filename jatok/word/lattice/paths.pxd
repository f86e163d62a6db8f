cimport cython

from jatok.flat.buffer cimport Buffer, Spans
from jatok.flat.trie cimport Match, PrefixSearch

cdef int UNKNOWN_WORD, WORD
cdef long long _NO_PATH


cdef struct Entry:
    unsigned short left_id
    unsigned short right_id
    unsigned short biased_cost


cdef struct Node:
    long long key
    int first_link
    int word


cdef struct Bucket:
    long long cheapest
    long long count


cdef struct Survivor:
    long long key
    long long costs_row


cdef struct Step:
    int end
    int link


@cython.final
cdef class Paths:
    cdef const Entry[::1] entries
    cdef const short[::1] costs
    cdef const unsigned short[::1] margins
    cdef Py_ssize_t left_ids, margin_side, rare_id, bucket_size, last_bucket
    cdef Bucket[::1] buckets
    cdef Node[:, ::1] nodes
    cdef Survivor[::1] survivors
    cdef Step[::1] history
    cdef object history_array
    cdef Py_ssize_t history_size, history_capacity, first_survivor, survivor_count, furthest_end
    cdef bint remembers_entries
    cdef Buffer step_entries

    cdef _adopt_history(self, array)
    cdef int _grow_history(self, Py_ssize_t needed) except -1 nogil
    cdef void start(self, Py_ssize_t position) noexcept nogil
    cdef inline void _restart_history(self, Py_ssize_t position) noexcept nogil
    cdef inline Py_ssize_t _bucket_at(self, Py_ssize_t position) noexcept nogil
    cdef inline void drop_words_ending_at(self, Py_ssize_t position) noexcept nogil
    cdef void add_words(self, Py_ssize_t end, Py_ssize_t run, bint unknown) noexcept nogil
    cdef void add_entries(self, Py_ssize_t end, Py_ssize_t run) noexcept nogil

    @cython.locals(waiting=Py_ssize_t, count=Py_ssize_t, nth=Py_ssize_t, index=Py_ssize_t, entry=Entry)
    cdef inline void _add_nodes(self, Py_ssize_t end, Py_ssize_t run, bint unknown, bint remembers) noexcept nogil
    cdef (Py_ssize_t, Py_ssize_t) entries_of(self, Py_ssize_t run) noexcept nogil
    cdef (long long, Py_ssize_t) best_path_to(self, Py_ssize_t entry) noexcept nogil

    @cython.locals(waiting=Py_ssize_t)
    cdef void add_node(self, Py_ssize_t end, Py_ssize_t entry, long long cost, int previous) noexcept nogil

    @cython.locals(best=cython.longlong, rank=Py_ssize_t, survivor=Survivor)
    cdef inline long long _cheapest_key(self, Py_ssize_t left_id) noexcept nogil

    @cython.locals(nth=Py_ssize_t, match=Match)
    cdef Py_ssize_t advance(self, Py_ssize_t position, PrefixSearch prefixes, Py_ssize_t offset) except -1 nogil

    @cython.locals(ahead=Py_ssize_t)
    cdef bint has_words_after(self, Py_ssize_t position) noexcept nogil
    cdef Py_ssize_t move_on(self, Py_ssize_t position) except -1 nogil
    cdef inline Py_ssize_t _move_on(self, Py_ssize_t position, bint remembers) except -1 nogil

    @cython.locals(count=Py_ssize_t, nth=Py_ssize_t, kept=Py_ssize_t, node=Node, right_id=Py_ssize_t)
    cdef inline int _choose_survivors(self, Py_ssize_t position, bint remembers) except -1 nogil
    cdef bint can_settle(self, Py_ssize_t position) noexcept nogil

    @cython.locals(last=Py_ssize_t)
    cdef int take_words(self, Spans spans, bint is_last) except -1 nogil
    cdef void _note_entries(self, Spans spans, Py_ssize_t place) noexcept nogil

    @cython.locals(words=Py_ssize_t, place=Py_ssize_t, at=Py_ssize_t, step=Step)
    cdef int _push_path(self, Spans spans, Py_ssize_t last) except -1 nogil


@cython.locals(at=Py_ssize_t)
cpdef bint runs_fit(const int[:] runs, Py_ssize_t entry_count) except -1
cdef Py_ssize_t _run_first(Py_ssize_t run) noexcept nogil
cdef Py_ssize_t _run_count(Py_ssize_t run) noexcept nogil
cdef long long _word_cost(long long biased_cost) noexcept nogil
cdef long long _tagged(long long cost, long long tag) noexcept nogil
cdef long long _cost_of(long long tagged) noexcept nogil
cdef long long _tag_of(long long tagged) noexcept nogil
cdef long long _plus(long long tagged, long long cost) noexcept nogil
cdef long long _with_rank(long long tagged, long long rank) noexcept nogil
cdef long long _rank_of(long long key) noexcept nogil
cdef int _link(int previous, int unknown) noexcept nogil
cdef int _moved_on(int link, int places) noexcept nogil
cdef int _previous(int link) noexcept nogil
cdef bint _is_unknown(int link) noexcept nogil
