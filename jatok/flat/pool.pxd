cdef class IdleObjects:
    cdef object _make, _pop, _append
    cdef readonly object idle

    cpdef take(self)
    cpdef give_back(self, item)
