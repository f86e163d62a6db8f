"""Finds where two segmentations of the same text differ."""

from typing import Any

import cython

from jatok.flat.buffer import Buffer


def differing_regions(starts_a: memoryview, ends_a: memoryview, starts_b: memoryview, ends_b: memoryview) -> Any:
    """Rows of (first a, end a, first b, end b): the shortest runs of words that cover the same text differently.

    東北大学 / へ against 東北 / 大学 / へ gives one row, (0, 1, 0, 2).
    """
    regions = Buffer()
    count_a = min(len(starts_a), len(ends_a))
    count_b = min(len(starts_b), len(ends_b))
    a = b = 0
    with cython.nogil:
        while a < count_a or b < count_b:
            first_a = a
            first_b = b
            if b == count_b or (a < count_a and starts_a[a] <= starts_b[b]):
                reach = starts_a[a] + 1
            else:
                reach = starts_b[b] + 1
            while True:
                if a < count_a and starts_a[a] < reach:
                    reach = max(reach, ends_a[a])
                    a += 1
                elif b < count_b and starts_b[b] < reach:
                    reach = max(reach, ends_b[b])
                    b += 1
                else:
                    break
            same = a - first_a == b - first_b
            for step in range(a - first_a if same else 0):
                same &= starts_a[first_a + step] == starts_b[first_b + step]
                same &= ends_a[first_a + step] == ends_b[first_b + step]
            if not same:
                regions.push_three(first_a, a, first_b)
                regions.push(b)
    return regions.copy().reshape(-1, 4)
