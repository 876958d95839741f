"""HL7 version 2. A record is a message, or its part about one patient."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from spacy_pii.cells import Cell, Column, Edit, apply_edits
from spacy_pii.detect.hl7.segments import ATTACHMENT, HEADERS, KEY, TEXT, Delimiters, values
from spacy_pii.errors import InputError
from spacy_pii.formats.attachments import read_attachment, write_attachment
from spacy_pii.formats.base import Edits
from spacy_pii.formats.records import MAX_RECORD, TOO_LONG, Record, read_lines, splice
from spacy_pii.formats.text import TextFormat

_FRAME = " \t\r\n\x0b\x1c\ufeff"
_NAME = re.compile(r"[A-Z][A-Z\d]{2}(?=[^\w\s])")
_DAY = re.compile(r"(\d{4})(\d\d)?(\d\d)?")
#: The letter that stands for each of the `Delimiters`, and the fields that identify a patient, the best first.
_LETTERS, _PATIENT_IDS = "FSRET", ("PID-3", "PID-2", "PID-4")


@dataclass(frozen=True, slots=True)
class Message(Record):
    """`codings` has, by a cell's start, "date" for one that is handed over as in ISO 8601, or a file's encoding."""

    marks: Delimiters = field(default_factory=Delimiters)
    codings: dict[int, str] = field(default_factory=dict)


class Hl7(TextFormat[Record]):
    name, endings, units = "hl7", (".hl7", ".er7"), (Record,)

    def read(self) -> Iterator[Record]:
        marks, held, size, first, has_patient = Delimiters(), list[str](), 0, 1, False
        for number, line in enumerate(read_lines(self.chunks), 1):
            segment = (line or "").strip(_FRAME)
            if held and (segment.startswith(HEADERS) or (has_patient and segment.startswith("PID"))):
                yield self._message(held, first, marks)
                held, size, first, has_patient = [], 0, number, False
            if line is None or (size := size + len(line)) > MAX_RECORD:
                raise InputError(f"{self.file_name}:{number}: {TOO_LONG}.")
            if segment.startswith("<") and not any(each.strip(_FRAME) for each in held):
                raise InputError(f"{self.file_name} is XML. HL7 is read only with its delimiters (ER7).")
            marks, has_patient = marks.after(segment), has_patient or segment.startswith("PID")
            held.append(line)
        yield self._message(held, first, marks)

    def apply(self, unit: Record, edits: Edits) -> str:
        assert isinstance(unit, Message)
        return splice(unit, edits, partial(_write, unit))

    def _message(self, lines: list[str], first: int, marks: Delimiters) -> Message:
        cells, cuts, codings, left_out, position = [], [], {}, 0, 0
        for line in lines:
            segment, offset = line.strip(_FRAME), position + len(line) - len(line.lstrip(_FRAME))
            name, position = "".join(_NAME.findall(segment[:4])) or "line", position + len(line)
            for start, end, column, (number, repetition, component) in values(segment, marks):
                raw, path = segment[start:end], (f"{name}-{number}", repetition, component)
                text, start, end, before = _unescape(raw, marks)[0], offset + start, offset + end, start
                if column.label == "DATE" and (day := _DAY.fullmatch(text)):
                    text, codings[start] = "-".join(filter(None, day.groups())), "date"
                elif column == ATTACHMENT:
                    column, coding = TEXT, segment[:before].rsplit(marks.component, 2)[-2].lower()
                    if coding == "base64" and (inside := read_attachment(text, "")):
                        text, codings[start] = inside
                    elif coding != "a" and not self.options.restores:
                        cuts.append(Edit(start, end, ""))
                        left_out += 1
                        continue
                if self.options.fields.is_dropped(path):
                    cuts.append(Edit(start, end, ""))
                cells.append(Cell(start, end, text, path, column=column))
        ids = (cell for name in _PATIENT_IDS for cell in cells if cell.path[0] == name and cell.column == KEY)
        if patient := next(ids, None):
            cells.append(Cell(0, 0, patient.text, (), "context", Column("subject")))
        last, raw = max(first, first + len(lines) - 1), "".join(lines)
        return Message(
            first, last, raw, cells, cuts, is_data=bool(cells), left_out=left_out, marks=marks, codings=codings
        )


def _unescape(raw: str, marks: Delimiters) -> tuple[str, Sequence[int]]:
    """A value's text, and where each of its characters is written, and its end."""
    if marks.escape not in raw:
        return raw, range(len(raw) + 1)
    text, places, mark = [], [], re.escape(marks.escape)
    for match in re.finditer(rf"(?s){mark}(?:([FSRET])|X((?:[\dA-Fa-f]{{2}})+)|(\.\w\w[ \d+-]*|[HN])){mark}|.", raw):
        letter, digits, command = match.groups()
        if digits:
            data = bytes.fromhex(digits)
            new = utf8 if "\ufffd" not in (utf8 := data.decode(errors="replace")) else data.decode("latin-1")
        else:
            new = (
                marks[_LETTERS.index(letter)]
                if letter
                else ("\n" if len(command) > 1 else " ")
                if command
                else match[0]
            )
        text.append(new)
        places += [match.start()] * len(new)
    return "".join(text), [*places, len(raw)]


def _write(message: Message, raw: str, cell: Cell, edits: Sequence[Edit]) -> str:
    marks, coding = message.marks, message.codings.get(cell.start)
    codes = dict(zip(marks, _LETTERS, strict=True)) | {"\r": "X0D", "\n": "X0A"}
    escapes = {ord(char): marks.escape + code + marks.escape for char, code in codes.items()}
    new, at = apply_edits(cell.text, edits), _unescape(raw, marks)[1]
    if coding:
        return (new.replace("-", "") if coding == "date" else write_attachment(new, coding)).translate(escapes)
    if len(set(at)) < len(at):  # one escape holds several characters
        return new.translate(escapes)
    return apply_edits(raw, (Edit(at[edit.start], at[edit.end], edit.new.translate(escapes)) for edit in edits))
