cimport cython

from jatok.flat.buffer cimport Buffer


@cython.locals(
    regions=Buffer, count_a=Py_ssize_t, count_b=Py_ssize_t, a=Py_ssize_t, b=Py_ssize_t, first_a=Py_ssize_t,
    first_b=Py_ssize_t, step=Py_ssize_t, reach=cython.longlong, same=bint,
)
cpdef differing_regions(
    const long long[::1] starts_a,
    const long long[::1] ends_a,
    const long long[::1] starts_b,
    const long long[::1] ends_b,
)
