"""Scratch objects that are expensive to make and belong to one thread at a time."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Pool(Generic[T]):
    """Lends objects without a lock, so a fork at any moment leaves it usable.

    A borrower that fails does not give its object back, and half-finished state goes with it.
    """

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self.idle: list[T] = []
        self.give_back = self.idle.append

    def take(self) -> T:
        try:
            return self.idle.pop()
        except IndexError:
            return self._make()
