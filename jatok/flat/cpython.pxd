cimport cython
from cpython.object cimport PyObject

from jatok.flat.buffer cimport Buffer


cdef extern from "Python.h":
    str PyUnicode_FromKindAndData(int kind, const void* data, Py_ssize_t length)
    Py_UCS4* PyUnicode_AsUCS4(object text, Py_UCS4* out, Py_ssize_t room, int adds_nul) except NULL
    bytearray PyByteArray_FromStringAndSize(const char* data, Py_ssize_t size)
    void PyObject_GC_UnTrack(void* container)

    # These only read memory.
    PyObject* PyTuple_GET_ITEM(PyObject* items, Py_ssize_t index) nogil
    bint PyUnicode_CheckExact(PyObject* item) nogil
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject* text) nogil
    int PyUnicode_KIND(PyObject* text) nogil
    void* PyUnicode_DATA(PyObject* text) nogil
    int PyUnicode_READ(int kind, void* data, Py_ssize_t index) nogil


cpdef str text_of(Buffer chars, Py_ssize_t begin, Py_ssize_t end)
cpdef append_codes(Buffer chars, str text)

@cython.locals(at=Py_ssize_t)
cpdef bint append_item(Buffer chars, tuple items, Py_ssize_t index, Py_ssize_t longest) except -1 nogil
cpdef bytearray new_memory(Py_ssize_t size)
cpdef untracked(container)
