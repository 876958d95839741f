"""What a run holds of a document until all of it has been read."""

import pickle
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

T = TypeVar("T")
_BATCH = 200


class Held(Generic[T]):
    """A list that is kept compressed, since a sheet's cells take some thirty times the memory as objects.

    >>> held = Held(range(500))
    >>> len(held), sum(held), sum(held)
    (500, 124750, 124750)
    """

    def __init__(self, items: Iterable[T]) -> None:
        self._batches, self._count, items = list[bytes](), 0, iter(items)
        while batch := list(islice(items, _BATCH)):
            self._batches.append(zlib.compress(pickle.dumps(batch), 1))
            self._count += len(batch)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[T]:
        for batch in self._batches:
            yield from pickle.loads(zlib.decompress(batch))
