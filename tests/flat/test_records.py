import gc

import numpy as np
import pytest

from jatok.flat import records
from jatok.flat.buffer import SPAN, grown

_PADDED = records.record_type(wide=np.int64, narrow=np.uint16)


def test_uncompiled_kernels_share_the_memory_and_get_python_integers():
    array = np.zeros((2, 3), _PADDED)
    view = records._as_ctypes(array)
    view[1][2].narrow = 65535
    array[0, 1] = (-(2**40), 7)
    assert array[1, 2].tolist() == (0, 65535)
    del array
    gc.collect()
    assert (view[0][1].wide, view[0][1].narrow, view[1][2].narrow + 1) == (-(2**40), 7, 65536)


def test_growing_keeps_the_records_in_use():
    array = np.array([(0, 1, -3), (1, 4, 9), (4, 5, -4), (0, 0, 0)], SPAN)
    assert [len(grown(array, 2, needed)) for needed in (5, 100)] == [6, 100]
    assert grown(array, 2, 5)[:2].tolist() == [(0, 1, -3), (1, 4, 9)]
    with pytest.raises(MemoryError, match="too large"):
        grown(array, 2, 2**30)
