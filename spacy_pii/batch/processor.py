"""Turns a few units of a file into their edits or spans. This is all that a worker runs."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from spacy_pii.batch.decided import Corrections, correct_part, with_kept_overhang
from spacy_pii.batch.job import Job
from spacy_pii.batch.originals import Original, originals
from spacy_pii.batch.places import numbered
from spacy_pii.batch.tally import Tally
from spacy_pii.cells import Cell, Edit, Table, apply_edits, name_of
from spacy_pii.detect.cells import outside
from spacy_pii.detect.columns.keys import find_keys
from spacy_pii.detect.fields.context import BrokenRecord, Context
from spacy_pii.detect.file_names import find_in_file_name
from spacy_pii.detect.parts import Share
from spacy_pii.engine.conversation import Conversation
from spacy_pii.engine.core import Engine
from spacy_pii.engine.corrections import to_replace
from spacy_pii.engine.records import Records, UnknownColumn
from spacy_pii.engine.replacer import DateOrderWarning
from spacy_pii.errors import InputError
from spacy_pii.findings import REVIEW, Finding, Part, merge
from spacy_pii.formats.base import Edits, Piece, Unit
from spacy_pii.formats.records import Record
from spacy_pii.policy.kept_person import Seen
from spacy_pii.text.codings import FILE
from spacy_pii.text.folding import fold
from spacy_pii.text.terms import Terms

_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]')
_ENDING = re.compile(r"\.[A-Za-z][a-z\d]{0,5}\Z|\.[A-Z]{2,5}\Z|(?i:(?:\.snappy|\.zstd)?\.parquet)\Z")
_ENDS_IN_MAIL_DOMAIN = re.compile(r"@[\w-]+\.(?:com|org|net|edu|gov|[a-z]{2})\Z", re.IGNORECASE)


class Task(NamedTuple):
    """Some units of the file `name`."""

    name: str
    units: Sequence[Unit]
    starts_file: bool
    table: Table
    is_document: bool = False
    records_before: int = 0
    #: A reviewer's, for each unit.
    corrections: Sequence[Corrections] = ()
    is_preview: bool = False


class Outcome(NamedTuple):
    """A unit's edits, or its spans for `detect`, or the fault for which it is left out."""

    edits: Edits = ()
    spans: Sequence[dict[str, Any]] = ()
    fault: str | None = None
    #: Only a document has them, for the check of its output.
    originals: Sequence[Original] = ()
    #: The findings and the kept spans of each cell, in a preview and where a unit has corrections.
    marks: Sequence[Sequence[Finding]] = ()


@dataclass
class Done:
    """The outcome of each of a task's units, up to a fault that stops the run."""

    outcomes: list[Outcome] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    warnings: set[str] = field(default_factory=set)


class Processor:
    """One job's settings, applied to task after task."""

    def __init__(self, engine: Engine, job: Job) -> None:
        self._engine, self._job, self._fields = engine, job, job.fields
        self._given = Context(job.subject, None, job.known)
        #: The mentions of the kept person's name in the whole run. They are set before the first task.
        self.seen: Seen = None
        self._earlier_parts: Conversation | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_records"}

    @cached_property
    def _records(self) -> Records:
        return Records(self._engine, self._fields, self._given, self._job.tenant, self.seen)

    def __call__(self, task: Task) -> Done:
        done = Done()
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always", UserWarning)
            self._process(task, done)
        for warning in (each.message for each in raised):
            if isinstance(warning, DateOrderWarning):
                done.tally.contradicting[warning.lang] += warning.count
            else:
                done.warnings.add(str(warning))
        return done

    def _process(self, task: Task, done: Done) -> None:
        if task.starts_file and "tag" in self._job.modes.values():  # the numbers go on from piece to piece
            self._earlier_parts = Conversation((), None)
        for at, (number, unit) in enumerate(numbered(task.units, task.records_before)):
            corrections = task.corrections[at] if task.corrections else ()
            try:
                done.outcomes.append(
                    self._piece(unit, corrections, task, done.tally)
                    if isinstance(unit, Piece)
                    else self._record(unit, number, corrections, task, done.tally)
                )
            except BrokenRecord as error:
                done.outcomes.append(Outcome(fault=str(error)))
                if not self._job.skips:
                    break
            except UnknownColumn as error:
                raise InputError(f"{task.name}: {error}") from None

    def file_name(
        self, name: str, is_folder: bool, tally: Tally, key_marks: frozenset[str], hidden: Terms | None
    ) -> str:
        """A file's or a folder's new name."""
        stem = name if is_folder or _ENDS_IN_MAIL_DOMAIN.search(name) else _ENDING.sub("", name)
        found = find_in_file_name(stem, self._engine.detector, self._engine.detector.known(self._given.known))
        found = merge([*found, *(Finding(*hit, source=REVIEW) for hit in (hidden.find(fold(stem)) if hidden else ()))])
        keys = merge(Finding(*span, "ID", source="column") for span in find_keys(stem, key_marks))
        keys = [key for key in keys if self._engine.detector.lets_through(stem, key)]
        found = merge([*keys, *outside(stem, found, keys)])  # a key becomes what it becomes in its column
        tally.count(Counter(finding.label for finding in found), "(file names)")
        [edits] = self._records.replace_texts([stem], [found], self._given)
        space = " " if " " in stem else "-" if "-" in stem and "_" not in stem else "_"
        safe = (edit._replace(new=_NOT_IN_FILE_NAMES.sub("_", edit.new).replace(" ", space)) for edit in edits)
        return apply_edits(name, safe).lstrip(".") or "_"

    def _piece(self, piece: Piece, corrections: Corrections, task: Task, tally: Tally) -> Outcome:
        if not piece.text:
            return Outcome([()], marks=[()])
        part, lang = (
            Part(piece.text, piece.offset, piece.before, piece.after),
            self._engine.detector.language(piece.language_sample),
        )
        known = self._engine.detector.known(self._given.known)
        if piece.is_file_name:
            share = Share(find_in_file_name(piece.text, self._engine.detector, known), 0)
        else:
            share = self._engine.detector.detect_part(part, lang, known)
        text, (marks, taken) = correct_part(piece, share, corrections[0] if corrections else ())
        found = to_replace(marks)
        tally.count(Counter(finding.label for finding in found))
        tally.removed["attachments"] += sum(finding.kind == FILE for finding in found)
        if not self._job.replaces:
            place = {"place": piece.place} if piece.place else {}
            return Outcome(spans=[place | _span(finding.moved(piece.offset)) for finding in found])
        edits = self._records.replace_texts(
            [text], [found], self._given, self._earlier_parts, is_running_text=True, prose=piece.prose
        )
        edits = [with_kept_overhang(text, len(piece.text), edits[0])]
        if taken:  # the piece before has written the replacement
            edits[0].insert(0, Edit(0, taken, ""))
        tally.count_known(*self._given.survivors([apply_edits(piece.text, *edits)]))
        values = list(originals(text, found, edits[0])) if task.is_document else ()
        return Outcome(edits, originals=values, marks=[marks] if corrections or task.is_preview else ())

    def _record(self, record: Record, number: int, corrections: Corrections, task: Task, tally: Tally) -> Outcome:
        if record.fault:
            raise BrokenRecord(record.fault)
        cells, kept = self._sort(record, task.name, tally)
        examined = self._records.examine(record.cells, cells, task.table, is_data=record.is_data)
        decided = {cell: own for cell, own in zip(record.cells, corrections, strict=False) if own}
        examined, marks = examined.corrected(decided)
        hits, context = examined.hits, examined.context
        tally.records += record.is_data
        tally.removed["attachments"] += record.left_out + sum(f.kind == FILE for _, found in hits for f in found)
        for cell, findings in hits:
            tally.count(Counter(finding.label for finding in findings), self._shown(cell, context, task.table))
        if not self._job.replaces:
            return Outcome(spans=self._spans(hits, number, context, task.table))
        edits = self._records.edits(examined)
        if record.is_data:
            texts = (apply_edits(cell.text, edits.get(cell, ())) for cell in [*cells, *kept])
            tally.count_known(*context.survivors(texts))
        found = [
            each for c, fs in (hits if task.is_document else ()) for each in originals(c.text, fs, edits.get(c, ()))
        ]
        shown = [marks.get(cell, ()) for cell in record.cells] if corrections or task.is_preview else ()
        return Outcome([edits.get(cell, ()) for cell in record.cells], originals=found, marks=shown)

    def _sort(self, record: Record, name: str, tally: Tally) -> tuple[list[Cell], list[Cell]]:
        """The cells to examine, and those that stay unexamined. A field without a role stops the run."""
        fields = self._fields
        if not fields.named:
            return list(record.cells), []
        examined, kept = [], []
        for cell in (cell for cell in record.cells if cell.kind != "context"):
            is_schema = cell.kind != "title" and fields.is_schema(cell.path)
            if is_schema:
                tally.seen.add(name_of(cell.path))
            if is_schema and cell.kind == "name":
                continue
            role = "field" if cell.kind == "title" else fields.role(cell.path)
            if role == "field":
                examined.append(cell)
            elif role == "keep":
                kept.append(cell)
            elif role is None and self._job.replaces:
                self._refuse(record, cell, name)
        return examined, kept

    def _refuse(self, record: Record, cell: Cell, name: str) -> None:
        """A first row may be data, and so may a key. So fields are told by their place, never by their name."""
        fields, unnamed = self._fields, "a value outside any key"
        if record.delimiter and not any(fields.is_schema(other.path) for other in record.cells):
            raise InputError(f"{name}:{record.line}: the header has none of the fields that you named.")
        if cell.path and name_of(cell.path):
            places = [
                str(number)
                for number, other in record.numbered_cells()
                if fields.role(other.path) is None
                and not fields.is_schema(other.path)
                and len(other.path) <= len(cell.path)
            ]
            listed = ", ".join(places[:20])
            if record.delimiter:
                unnamed = f"column(s) {listed}. If the table has no header, give --header-line 0"
            else:
                unnamed = f"key(s) {listed} of the record, counted as they are written" if places else "a value"
        raise InputError(
            f"{name}:{record.line}: with --field, every field must be named by --field, --keep or --drop. "
            f"Not named: {unnamed}."
        )

    def _shown(self, cell: Cell, context: Context, table: Table) -> str:
        if cell.kind == "value":
            return self._records.shown(cell.path, context, table)
        return "(titles)" if cell.kind == "title" else "(headers and keys)"

    def _spans(
        self, hits: list[tuple[Cell, list[Finding]]], number: int, context: Context, table: Table
    ) -> list[dict[str, Any]]:
        spans = []
        for cell, findings in hits:
            place: dict[str, Any] = {"field": self._shown(cell, context, table)}
            if index := [key for key in cell.path if isinstance(key, int)]:
                place["index"] = index
            place |= {"record": number, "cell": cell.start}
            spans += [place | _span(finding) for finding in findings]
        return spans


def _span(finding: Finding) -> dict[str, Any]:
    details = {name: getattr(finding, name) for name in ("label", "kind", "score", "source")}
    return {"start": finding.start_char, "end": finding.end_char, **details}
