"""Write one file of a run from the outcomes of its units, and check a document before it is released."""

import errno
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, BinaryIO

from spacy_pii.batch.held import Held
from spacy_pii.batch.incomplete import IncompleteFolder
from spacy_pii.batch.job import Job
from spacy_pii.batch.naming import Links, NewNames
from spacy_pii.batch.originals import Originals
from spacy_pii.batch.processor import Outcome
from spacy_pii.batch.progress import Remaining
from spacy_pii.batch.reading import File, sha256
from spacy_pii.batch.spans import span_lines
from spacy_pii.cells import Cell, name_of
from spacy_pii.detect.detector import Detector
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Format, Unit

Outcomes = Iterable[tuple[Unit, Outcome]]


def originals_of(file: File, outcomes: Iterable[Outcome], job: Job, detector: Detector) -> Originals:
    """Return the originals of a document, from the outcomes of all its units."""

    def is_kept(cell: Cell) -> bool:
        column = cell.column or file.table.columns.get(name_of(cell.path))
        by_column = column is not None and column.kind in ("keep", "drop", "code", "measure")
        return cell.kind == "value" and (by_column or job.fields.role(cell.path) in ("keep", "drop"))

    return Originals((original for outcome in outcomes for original in outcome.originals), detector, is_kept)


class Writer:
    """A fault of the whole file is left in its `error`, and nothing of that file stays in the output."""

    def __init__(self, job: Job, detector: Detector, advance: Callable[[int], None]) -> None:
        self._job, self._detector, self._advance = job, detector, advance

    def into_folder(
        self, file: File, outcomes: Outcomes, *, folder: IncompleteFolder, names: NewNames, links: Links
    ) -> None:
        if file.is_resumed and file.source.path:
            names.of(file.source.relative)  # counts the findings in its name
            self._advance(file.source.path.stat().st_size)
            return
        if file.document:
            file.document.renamed = partial(links.renamed, file.source)
        with folder.draft.open("w+b") as stream:
            self.to_stream(file, outcomes, target=stream)
        if file.error:
            return
        try:
            folder.add(file, names.of(file.source.relative))
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            file.error = InputError(f"{file.source.name} would get a name that is too long. Give it a shorter one.")

    def to_stream(self, file: File, outcomes: Outcomes, *, target: BinaryIO) -> None:
        start = target.tell()
        try:
            if not self._job.replaces:
                target.writelines(text.encode() for text in span_lines(file.source, outcomes))
            elif file.document and file.document.is_document():
                self._checked(file, file.document, Held(outcomes), target)
            elif file.document:
                file.document.write(((unit, outcome.edits) for unit, outcome in outcomes), target)
                file.output_sha256 = sha256(target)
        except InputError as error:
            if error is not file.error:
                raise
            target.truncate(target.seek(start))

    def _checked(
        self, file: File, document: Format[Any], outcomes: Held[tuple[Unit, Outcome]], target: BinaryIO
    ) -> None:
        """Write a document with each original replaced throughout, and fail it if one is still in the output."""
        originals = originals_of(file, (outcome for _, outcome in outcomes), self._job, self._detector)
        remaining = Remaining(file.unshown, len(outcomes), self._advance)
        pairs = remaining.over(outcomes, 0.75)
        document.renamed = partial(originals.unless_held, document.renamed)
        try:
            document.write(((unit, originals.spread(unit, own.edits, own.marks)) for unit, own in pairs), target)
            file.output_sha256 = sha256(target)
            target.seek(0)
            if labels := originals.survivors(remaining.over(document.unpack(target), 0.25)):
                raise InputError(
                    f"{file.source.name} failed the last check, since {len(labels):,} original value(s) "
                    f"({', '.join(sorted(set(labels)))}) were still in the output. Save it in another format."
                )
        except InputError as error:
            file.error = error
            raise
        remaining.finish()
        file.tally.count(Counter(originals.added))
        file.tally.removed += document.left_out
