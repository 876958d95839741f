"""What a release would write for some units of a document, from the processor that a release runs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy_pii.batch.decided import Decided
from spacy_pii.batch.job import Job
from spacy_pii.batch.originals import Originals
from spacy_pii.batch.processor import Outcome, Processor, Task
from spacy_pii.batch.writing import originals_of
from spacy_pii.cells import Edit
from spacy_pii.detect.cells import outside
from spacy_pii.engine.core import Engine
from spacy_pii.findings import Finding
from spacy_pii.formats.base import Edits, Piece, Unit
from spacy_pii.formats.joined import as_written
from spacy_pii.policy.kept_person import Seen
from spacy_pii.review.documents import Document

_MOST_CACHED = 5_000


class Previewed(NamedTuple):
    """The marks and the edits of each of a unit's texts. One with a `fault` has none."""

    unit: Unit
    marks: Sequence[Sequence[Finding]]
    edits: Edits
    fault: str | None


class Preview:
    """Remembers the outcomes of the last document, and works out again only those whose decisions have changed."""

    def __init__(self, job: Job, engine: Engine, lower: Engine, seen: Seen) -> None:
        self._job, self._detector, self._processor = job, engine.detector, Processor(engine, job)
        self._processor.seen = seen
        self._suggester = Processor(lower, replace(job, replaces=False)) if lower.detector.model else None
        self._uses_tags = "tag" in job.modes.values()
        self._document: Document | None = None
        self._outcomes: dict[int, tuple[object, Outcome]] = {}

    def of(self, document: Document, decided: Decided, indexes: range) -> list[Previewed]:
        """A value found anywhere in a whole document is replaced throughout, and tags count from a text's start."""
        if document is not self._document or (len(self._outcomes) > _MOST_CACHED and not document.is_whole):
            self._document, self._outcomes = document, {}
        has_text = bool(document.file.format and Piece in document.file.format.units)
        is_chained = self._uses_tags and has_text
        needed = range(len(document)) if document.is_whole else range(indexes.stop) if is_chained else indexes
        corrections = {index: decided.of(*document[index]) for index in needed}
        stale = [index for index in needed if self._outcomes.get(index, (None,))[0] != corrections[index]]
        if is_chained and any(isinstance(document[index][1], Piece) for index in stale):
            self._outcomes = {i: each for i, each in self._outcomes.items() if i in needed}
            stale = sorted({*stale, *(index for index in needed if isinstance(document[index][1], Piece))})
        for index in stale:
            task = _task(document, index)._replace(starts_file=index == stale[0], corrections=[corrections[index]])
            self._outcomes[index] = corrections[index], self._processor(task).outcomes[0]
        outcomes = {index: self._outcomes[index][1] for index in needed}
        originals = None
        if document.is_whole:
            originals = originals_of(document.file, outcomes.values(), self._job, self._detector)
            for index in range(indexes.start):
                originals.pass_over(document[index][1], outcomes[index].edits)
        return [_previewed(document[index][1], outcomes[index], originals) for index in indexes]

    def suggestions(self, document: Document, index: int) -> dict[int | None, list[Finding]]:
        """Return what a lower threshold finds in a unit, by each cell's `start`, or under None for a piece."""
        found: dict[int | None, list[Finding]] = {}
        offset = unit.offset if isinstance(unit := document[index][1], Piece) else 0
        for span in self._suggester(_task(document, index)).outcomes[0].spans if self._suggester else ():
            finding = Finding(span["start"], span["end"], span["label"], None, span["score"], span["source"])
            found.setdefault(span.get("cell"), []).append(finding.moved(-offset))
        if isinstance(unit, Piece) and unit.fixed:
            found[None] = _outside_fixed(unit, found.get(None, []))
        return found


def _task(document: Document, index: int) -> Task:
    (number, unit), file = document[index], document.file
    before = number - (not isinstance(unit, Piece))
    return Task(file.source.name, [unit], False, file.table, document.is_whole, before, is_preview=True)


def _previewed(unit: Unit, outcome: Outcome, originals: Originals | None) -> Previewed:
    if outcome.fault or not originals:
        return Previewed(unit, outcome.marks, outcome.edits, outcome.fault)
    edits = originals.spread(unit, outcome.edits, outcome.marks)
    cells = zip(outcome.marks, outcome.edits, edits, strict=True)
    marks = [_with_spread(own, old, new, originals) for own, old, new in cells]
    if isinstance(unit, Piece) and unit.fixed:
        marks, edits = [_outside_fixed(unit, marks[0])], [as_written(unit, edits[0])]
    return Previewed(unit, marks, edits, None)


def _outside_fixed(piece: Piece, marks: list[Finding]) -> list[Finding]:
    return list(outside(piece.text + piece.after, marks, [Finding(*span, "") for span in piece.fixed]))


def _with_spread(
    marks: Sequence[Finding], before: Sequence[Edit], after: Sequence[Edit], originals: Originals
) -> list[Finding]:
    spans = {edit[:2] for edit in before}
    added = (edit for edit in after if edit[:2] not in spans)
    spread = [Finding(start, end, originals.labels[new], source="repeat") for start, end, new in added]
    others = (m for m in marks if not any(m.start_char < f.end_char and f.start_char < m.end_char for f in spread))
    return sorted([*spread, *others], key=lambda mark: mark.start_char)
