"""The address of each text in a file, which is the same for every format."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy_pii.formats.base import Piece, Unit


class Place(NamedTuple):
    """A running text by its `place`, or a cell by the number of its `record` in the file and its position there."""

    place: str | None = None
    record: int | None = None
    cell: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}


def numbered(units: Iterable[Unit], records_before: int = 0) -> Iterator[tuple[int, Unit]]:
    """Yield each unit with the number of records up to and including it. Headers and broken records count."""
    for unit in units:
        records_before += not isinstance(unit, Piece)
        yield records_before, unit


def places_of(number: int, unit: Unit) -> list[Place | None]:
    """Return the place of each of a unit's texts. A cell that is only context has none."""
    if isinstance(unit, Piece):
        return [Place(unit.place)]
    return [None if cell.kind == "context" else Place(None, number, cell.start) for cell in unit.cells]
