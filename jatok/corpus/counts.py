"""Counts that stay within bounds, however large the corpus."""

from collections import Counter
from typing import TypeVar

T = TypeVar("T")


def forget_rarest(counts: Counter[T], most: int) -> bool:
    """With more than `most` keys, only the commonest half of that many stay. Returns whether any went."""
    if len(counts) <= most:
        return False
    for key, _ in counts.most_common()[most // 2 :]:
        del counts[key]
    return True
