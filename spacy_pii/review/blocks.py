"""One page of a document, as a block for each of its texts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spacy_pii.batch.decided import Decided
from spacy_pii.cells import Cell, Table, name_of
from spacy_pii.findings import Finding
from spacy_pii.formats.base import Piece, texts_of
from spacy_pii.formats.records import Record
from spacy_pii.review.documents import Document
from spacy_pii.review.paging import Position
from spacy_pii.review.preview import Preview, Previewed
from spacy_pii.review.view import view

Block = dict[str, Any]


def page_blocks(document: Document, page: int, decided: Decided, preview: Preview) -> Iterator[Block]:
    """Yield the blocks in order. Those of one `unit` have one `heading`. A key without marks is shown once a page."""
    first, last = document.edges[page : page + 2]
    indexes, keys = range(first.unit, last.unit + (last > Position(last.unit))), set[str]()
    for index, seen in zip(indexes, preview.of(document, decided, indexes), strict=True):
        unit = seen.unit
        about = {"unit": index, "heading": unit.place if isinstance(unit, Piece) else _heading(unit)}
        if seen.fault:
            yield about | {"fault": f"This record cannot be released: {seen.fault}."}
            continue
        suggested = preview.suggestions(document, index)
        for at, text in enumerate(texts_of(unit)):
            low = first.offset if (index, at) == first[:2] else 0
            high = last.offset if (index, at) == last[:2] else len(text)
            if not first[:2] <= (index, at) <= last[:2] or low >= high or text.isspace():
                continue
            if isinstance(unit, Piece):
                yield about | {"cell": at} | _piece(unit, seen, suggested, low, high)
            elif document.is_written(cell := unit.cells[at]):
                if cell.kind != "name" or seen.marks[at] or text not in keys:
                    shown = view(text, seen.marks[at], seen.edits[at], suggested.get(cell.start, ()), (low, high))
                    yield about | {"cell": at, "title": _title(cell, unit, document.file.table)} | shown
                keys.update([text] * (cell.kind == "name"))


def _piece(
    piece: Piece, seen: Previewed, suggested: Mapping[int | None, Sequence[Finding]], low: int, high: int
) -> Block:
    """A part of a long text starts after what the part before has written, and ends after what it writes itself."""
    [marks], [edits] = seen.marks, seen.edits
    if high == len(piece.text):
        high = max([high, *(edit.end for edit in edits)])
    if piece.offset and edits and (taken := min(edits)).start == 0 and not taken.new:
        low = max(low, taken.end)
    own = (f for f in suggested.get(None, ()) if f.end_char <= len(piece.text))
    return view(piece.text + piece.after, marks, edits, own, (low, high))


def _heading(record: Record) -> str:
    return f"{'Line' if record.raw else 'Row'} {record.line}" if record.line else "Names"


def _title(cell: Cell, record: Record, table: Table) -> str:
    if cell.kind != "value":
        return "key" if cell.kind == "name" and record.is_data else ""
    return table.shown.get(name_of(cell.path)) or ".".join(map(str, cell.path))
