# ruff: noqa: F821
# mypy: disable-error-code="name-defined, no-any-return"
"""Shortcuts through CPython's own functions, which `cpython.pxd` declares. Uncompiled, each takes the ordinary way.

Going through NumPy costs as much as finding a sentence's words. Nothing here checks its bounds.
"""

import sys
from typing import TypeVar

import cython

from jatok.flat.buffer import Buffer

T = TypeVar("T")

NATIVE_UTF32 = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"


def text_of(chars: Buffer, begin: int, end: int) -> str:
    if cython.compiled:
        text = PyUnicode_FromKindAndData(4, cython.address(chars.data[0]) + begin, end - begin)
    else:
        text = str(chars.data[begin:end], NATIVE_UTF32, "surrogatepass")
    return text


def append_codes(chars: Buffer, text: str) -> None:
    """Appends the code points of a text."""
    chars.reserve(len(text))
    if cython.compiled:
        PyUnicode_AsUCS4(text, cython.cast("Py_UCS4*", cython.address(chars.data[0]) + chars.size), len(text), False)
    else:
        chars.array[chars.size : chars.size + len(text)] = list(map(ord, text))
    chars.size += len(text)


def append_item(chars: Buffer, items: tuple[object, ...], index: int, longest: int) -> bool:
    """`append_codes` for an item that is a plain str of at most that length, and false for any other.

    Neither a tuple nor a str can change, so this needs no GIL.
    """
    if cython.compiled:
        text = PyTuple_GET_ITEM(cython.cast("PyObject*", items), index)
        if not PyUnicode_CheckExact(text) or PyUnicode_GET_LENGTH(text) > longest:
            return False
        length, kind, data = PyUnicode_GET_LENGTH(text), PyUnicode_KIND(text), PyUnicode_DATA(text)
        chars.reserve(length)
        for at in range(length):
            chars.data[chars.size + at] = PyUnicode_READ(kind, data, at)
        chars.size += length
    elif type(items[index]) is str and len(str(items[index])) <= longest:
        append_codes(chars, str(items[index]))
    else:
        return False
    return True


def new_memory(size: int) -> bytearray:
    """Bytes that may hold anything."""
    return PyByteArray_FromStringAndSize(cython.NULL, size) if cython.compiled else bytearray(size)


def untracked(container: T) -> T:
    """Hides a list or tuple of plain values from the garbage collector, which would read every item again and again.

    It is still freed when its last reference goes. Only a cycle through it would never be.
    """
    if cython.compiled:
        PyObject_GC_UnTrack(cython.cast("void*", container))
    return container
