"""Progress through the writing of a document, whose steps stand for no bytes of their own."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Remaining:
    """The `size` bytes of a document that the bar has yet to pass, once its `units` have been examined.

    >>> steps = []
    >>> remaining = Remaining(12, 2, steps.append)
    >>> list(remaining.over("ab", 0.5)), remaining.finish(), steps
    (['a', 'b'], None, [3, 3, 6])
    """

    def __init__(self, size: int, units: int, advance: Callable[[int], None]) -> None:
        self._size, self._units, self._advance, self._shown = size, max(units, 1), advance, 0

    def over(self, items: Iterable[T], share: float) -> Iterator[T]:
        """Yield about one item for each unit, and pass up to this share of the bytes meanwhile."""
        start = self._shown
        for number, item in enumerate(items, 1):
            self._show(start + int(self._size * share * min(number / self._units, 1)))
            yield item

    def finish(self) -> None:
        self._show(self._size)

    def _show(self, due: int) -> None:
        self._advance(due - self._shown)
        self._shown = due
