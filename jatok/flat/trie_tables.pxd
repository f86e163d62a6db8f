cimport cython

from jatok.flat.buffer cimport Buffer


@cython.locals(taken=Buffer, slot=Py_ssize_t, child=Py_ssize_t, restart_below=Py_ssize_t)
cdef _choose_bases(
    const int[::1] nodes,
    const int[::1] first_children,
    const int[::1] fan_outs,
    const int[::1] labels,
    Py_ssize_t last_label,
    int[::1] bases,
)
