"""Scratch objects that are expensive to make and belong to one thread at a time."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

T = TypeVar("T")


class IdleObjects:
    """`Pool` without its type parameter, which a compiled class cannot have."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make
        self.idle: deque[Any] = deque()  # a list would free its memory each time that it became empty
        self._pop, self._append = self.idle.pop, self.idle.append

    def take(self) -> Any:
        try:
            return self._pop()
        except IndexError:
            return self._make()

    def give_back(self, item: Any) -> None:
        self._append(item)


class Pool(IdleObjects, Generic[T]):
    """Lends objects without a lock, so a fork at any moment leaves it usable.

    A borrower that fails does not give its object back, and half-finished state goes with it.
    """

    __slots__ = ()

    if TYPE_CHECKING:

        def __init__(self, make: Callable[[], T]) -> None: ...

        def take(self) -> T: ...
