"""Progress through work whose items stand for no bytes of their own."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def advancing(items: Iterable[T], expected: int, size: int, advance: Callable[[int], None]) -> Iterator[T]:
    """Yield the items, and advance by `size` in all: evenly over the `expected` number, and by the rest at the end.

    >>> steps = []
    >>> list(advancing("ab", 3, 10, steps.append)), steps
    (['a', 'b'], [3, 3, 4])
    """
    shown = 0
    for number, item in enumerate(items, 1):
        due = size * min(number, expected) // expected if expected else 0
        advance(due - shown)
        shown = due
        yield item
    advance(size - shown)
