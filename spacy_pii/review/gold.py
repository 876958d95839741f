"""Reviewed documents as labelled text, for `evaluate` and for training."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from spacy_pii.cells import keys_of
from spacy_pii.detect.detector import Detector
from spacy_pii.engine.corrections import to_replace
from spacy_pii.findings import REVIEW, Finding
from spacy_pii.formats.base import Piece
from spacy_pii.formats.records import Record
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.review.documents import Document
from spacy_pii.review.preview import Previewed


def as_gold(document: Document, units: Iterable[Previewed], detector: Detector) -> Iterator[Labelled]:
    """Yield each running text, and each record as lines of "field: value". All have the document's name as their id.

    A finding that the reviewer left is gold, also where a policy lets it stay.
    """
    sound = (seen for seen in units if not seen.fault and not _is_noise(seen))
    for _, group in groupby(sound, key=lambda seen: seen.unit.place if isinstance(seen.unit, Piece) else object()):
        text, found = "", list[Finding]()
        for unit, marks, _, _ in group:
            own = [(unit.text, marks[0])] if isinstance(unit, Piece) else _lines(unit, marks, document)
            for stretch, inside in own:
                found += (finding.moved(len(text)) for finding in to_replace(inside))
                text += stretch
        if text.strip():
            spans = tuple(Mark(*finding.span, finding.label) for finding in found)
            scope = tuple(sorted(detector.labels.union(span.label for span in spans)))
            yield Labelled(document.name, text, spans, str(detector.language(text)), scope)


def _is_noise(seen: Previewed) -> bool:
    """The names of styles and the like are no text to measure on or learn from, unless something was missed there."""
    is_loose = isinstance(seen.unit, Piece) and seen.unit.prose is not None
    return is_loose and not any(mark.source == REVIEW for mark in seen.marks[0])


def _lines(
    record: Record, marks: Sequence[Sequence[Finding]], document: Document
) -> Iterator[tuple[str, Sequence[Finding]]]:
    cells = list(zip(record.cells, marks, strict=True))
    personal = {cell.text for cell, inside in cells if cell.kind == "name" and to_replace(inside)}
    for cell, inside in cells:
        if cell.kind != "name" and document.is_written(cell):
            keys = keys_of(cell.path)
            yield f"{keys[-1]}: " if keys and keys[-1] not in personal else "", ()
            yield cell.text + "\n", inside
