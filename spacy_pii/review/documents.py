"""The inputs of a review, read when they are first needed."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice

from spacy_pii.batch.places import Place, numbered, places_of
from spacy_pii.batch.reading import File, sha256_of
from spacy_pii.batch.run import Run
from spacy_pii.cells import Cell, Edit, apply_edits, name_of
from spacy_pii.errors import InputError
from spacy_pii.findings import Part
from spacy_pii.formats.base import Piece, Unit
from spacy_pii.review.paging import Position, page_edges

#: Of a table or a text, a few stretches of so many units are in memory.
_STRETCH = 2_000


class ChangedDocument(InputError):
    """An input that is no longer what it was when the review started."""


class Document:
    """Office files, PDFs and the like are slow to read, so their text stays in memory. Other files are streamed."""

    def __init__(self, run: Run, file: File, sha256: str) -> None:
        self._run, self.file, self.sha256 = run, file, sha256
        self.name = file.source.relative.as_posix()
        self.is_whole = bool(file.format and file.format.is_document())
        self._held: list[Unit] | None = None

    def units(self) -> Iterator[Unit]:
        """Yield the units as they were when the review started, or raise an error."""
        if self.file.error:
            raise self.file.error
        if self._held is not None:
            return iter(self._held)
        path = self.file.source.path
        if not (path and path.is_file() and sha256_of(path) == self.sha256):
            raise ChangedDocument(f"{self.file.source.name} has changed since the review started. Start it again.")
        if not self.is_whole:
            return self._run.units(self.file)
        self._held = list(self._run.units(self.file))
        return iter(self._held)

    def is_written(self, cell: Cell) -> bool:
        """Return whether a cell is in the output at all."""
        column = self.file.table.columns.get(name_of(cell.path))
        is_dropped = self._run.job.fields.is_dropped(cell.path) or (column is not None and column.kind == "drop")
        return cell.kind != "context" and not is_dropped

    def parts(self) -> Iterator[tuple[Place, Part]]:
        """Yield all the text that is written, with its places."""
        for number, unit in numbered(self.units()):
            if isinstance(unit, Piece):
                text = apply_edits(unit.text + unit.after, (Edit(a, b, "|" * (b - a)) for a, b in unit.fixed))
                yield Place(unit.place), Part(text[: len(unit.text)], unit.offset, unit.before, text[len(unit.text) :])
            else:
                yield from ((Place(None, number, c.start), Part(c.text)) for c in unit.cells if self.is_written(c))

    def text(self, at: Position) -> tuple[Place, str, int]:
        """Return the place of a block's text, that text, and its offset in the place."""
        if 0 <= at.unit < len(self):
            number, unit = self[at.unit]
            if isinstance(unit, Piece):
                return Place(unit.place), unit.text + unit.after, unit.offset
            if 0 <= at.cell < len(unit.cells) and self.is_written(cell := unit.cells[at.cell]):
                return Place(None, number, cell.start), cell.text, 0
        raise InputError("The document has no such text.")

    def has_fixed_words(self, at: Position, start: int, end: int) -> bool:
        """Return whether a span of a block's text has a letter or a digit that is read but never written."""
        unit, text = self[at.unit][1], self.text(at)[1]
        fixed = unit.fixed if isinstance(unit, Piece) else ()
        return any(char.isalnum() for low, high in fixed for char in text[max(low, start) : min(high, end)])

    def find(self, place: Place, offset: int) -> Position:
        """Return the position of an offset in a place."""
        for index, (number, unit) in enumerate(numbered(self.units())):
            if isinstance(unit, Piece):
                if place == Place(unit.place) and offset < unit.offset + len(unit.text):
                    return Position(index, 0, offset - unit.offset)
            elif number == place.record:
                return Position(index, places_of(number, unit).index(place), offset)
        return Position(0)

    @cached_property
    def edges(self) -> list[Position]:
        return page_edges(self.units())

    @cached_property
    def _numbered(self) -> list[tuple[int, Unit]]:
        return list(numbered(self.units()))

    def __len__(self) -> int:
        return self.edges[-1].unit

    def __getitem__(self, index: int) -> tuple[int, Unit]:
        """Return a unit with the number of records up to it."""
        if self.is_whole:
            return self._numbered[index]
        return _stretch(self, index // _STRETCH)[index % _STRETCH]


@lru_cache(maxsize=3)
def _stretch(document: Document, number: int) -> list[tuple[int, Unit]]:
    return list(islice(numbered(document.units()), number * _STRETCH, (number + 1) * _STRETCH))
