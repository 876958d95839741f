"""JSON that holds FHIR resources, as records of typed cells: one for each run of resources about one patient."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from spacy_pii.cells import Cell, Column, Edit, FieldPath, apply_edits
from spacy_pii.formats.attachments import write_attachment
from spacy_pii.formats.base import Options
from spacy_pii.formats.fhir.elements import KEEP, TEXT
from spacy_pii.formats.fhir.resources import Resources
from spacy_pii.formats.json_strings import places, write_value
from spacy_pii.formats.records import Record

_ELEMENT = re.compile(r"_?[a-z][A-Za-z\d]*")
_LINE_END = re.compile(r"\r\n?|\n")
_PERSON = Column("personal", "PERSON")
_MASKED = '{"extension":[{"url":"http://hl7.org/fhir/StructureDefinition/data-absent-reason","valueCode":"masked"}]}'

Span = TypeVar("Span", Cell, Edit)


@dataclass(frozen=True, slots=True)
class FhirRecord(Record):
    """`codings` has the cells that lie inside a JSON string, by their start, with the `coding` of their part."""

    codings: dict[int, str | None] = field(default_factory=dict)

    def write(self, raw: str, cell: Cell, edits: Sequence[Edit], *, ascii_only: bool) -> str:
        if cell.start not in self.codings:
            return write_value(raw, edits, ascii_only=ascii_only)
        if not (coding := self.codings[cell.start]):
            return write_value(f'"{raw}"', edits, ascii_only=ascii_only)[1:-1]
        new = apply_edits(cell.text, edits)
        coded = html.escape(new) if coding == "xml" else write_attachment(new, coding)
        return json.dumps(coded, ensure_ascii=ascii_only)[1:-1]


def typed_records(whole: Record, resources: Resources, options: Options) -> Iterator[FhirRecord]:
    """Type the cells of a whole JSON value. A new record starts wherever the patient changes."""
    start, line, patient, held = 0, whole.line, None, list[Cell]()
    splits = not options.fields.context
    seen: set[FieldPath] = set()
    cuts = sorted(whole.cuts, reverse=True)

    def take(end: int) -> FhirRecord:
        inside = []
        while cuts and cuts[-1].start < end:
            inside.append(cuts.pop())
        raw = whole.raw[start:end]
        last_line = line + len(_LINE_END.findall(raw.rstrip("\r\n")))
        record = Record(line, last_line, raw, _moved(held, -start), _moved(inside, -start), is_data=whole.is_data)
        return _typed(record, resources, patient, options)

    for cell in whole.cells:
        if cell.kind == "name" and cell.path[:-1] not in seen:  # an object's first key
            seen.add(cell.path[:-1])
            other = resources.patient_at(cell.path[:-1])
            if splits and patient and other not in (None, patient) and not _is_cut(cuts, cell):
                yield (record := take(cell.start))
                start, line, patient, held = cell.start, record.last_line, None, []
            patient = patient or other
        held.append(cell)
    yield take(len(whole.raw))


def _is_cut(cuts: Iterable[Edit], cell: Cell) -> bool:
    return any(cut.start < cell.start < cut.end for cut in cuts)


def _moved(spans: Iterable[Span], by: int) -> list[Span]:
    return [span._replace(start=span.start + by, end=span.end + by) for span in spans]


def _typed(record: Record, resources: Resources, patient: str | None, options: Options) -> FhirRecord:
    cells, cuts, codings, left_out = list[Cell](), list(record.cuts), {}, 0
    for cell in record.cells:
        raw = record.raw[cell.start : cell.end]
        if not resources.holds(cell.path):
            cells.append(cell)
        elif cell.kind == "name":
            cells.append(cell._replace(column=KEEP if _ELEMENT.fullmatch(cell.text) else TEXT))
        elif cell.text and (options.restores or not resources.is_stale(cell.path)):
            at, name = places(raw), cells[-1] if cells else cell
            for part in resources.parts(cell, is_number=raw[0] != '"'):
                start, end = cell.start, cell.end
                if part.coding or part.text != cell.text:
                    start, end = cell.start + at[part.start], cell.start + at[part.end]
                    codings[start] = part.coding
                if part.text:
                    cells.append(cell._replace(start=start, end=end, text=part.text, column=part.column))
                elif not options.restores:
                    is_member = not part.coding and name.path == cell.path
                    masked = Edit(name.start, cell.end, f'"_{name.text}":{_MASKED}')
                    cuts.append(masked if is_member else Edit(start, end, ""))
                    left_out += 1
    if patient:
        cells.append(Cell(0, 0, patient, (), "context", Column("subject")))
        cells += (Cell(0, 0, name, (), "context", _PERSON) for name in options.patients.get(patient, ()))
    return FhirRecord(
        record.line,
        record.last_line,
        record.raw,
        cells,
        cuts,
        is_data=record.is_data,
        left_out=left_out,
        codings=codings,
    )
