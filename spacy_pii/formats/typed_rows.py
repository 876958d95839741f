"""Rows whose values have types, as records and back.

A table walks through a row twice, in the same order: with a `Reader` to collect its cells, and with a `Writer` to
make their edits.
"""

import re
from datetime import date, datetime
from typing import Any, Literal, Protocol

import numpy as np

from spacy_pii.cells import Cell, FieldPath, apply_edits
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits
from spacy_pii.formats.json_records import Predicate
from spacy_pii.formats.records import MAX_RECORD, TOO_LONG, Record
from spacy_pii.text.typed import as_text, as_type_of

Kind = Literal["value", "name"]


class Visit(Protocol):
    def __call__(self, value: Any, path: FieldPath, kind: Kind = "value") -> Any: ...


class Reader:
    """Collects the cells of a row. A value that `is_exempt` needs no text, since it is kept or dropped unseen."""

    def __init__(self, is_exempt: Predicate) -> None:
        self._is_exempt, self._cells, self._count = is_exempt, list[Cell](), 0
        self._fault: str | None = None

    def __call__(self, value: Any, path: FieldPath, kind: Kind = "value") -> Any:
        self._count += 1
        try:
            text = _text(value)
        except (InputError, UnicodeError):
            if not self._is_exempt(path):
                self._fault = (
                    f"the column {path[0]} holds a value of the type {type(value).__name__}, which cannot be examined "
                    "(convert it to text, or drop or keep the column, by an option or in a plan)"
                )
            return value
        if text and not text.isspace():
            self._cells.append(Cell(self._count, self._count + 1, text, path, kind))
        return value

    def record(self, number: int) -> Record:
        """The header is number 0. A record with a fault keeps its other cells, from which a plan can be made."""
        if sum(len(cell.text) for cell in self._cells) > MAX_RECORD:
            return Record(number, number, fault=TOO_LONG)
        return Record(number, number, cells=self._cells, is_data=number > 0, fault=self._fault)


class Writer:
    """Answers each value of a row with the new one, of the same type, or with None if it `is_dropped`."""

    def __init__(self, record: Record, edits: Edits, is_dropped: Predicate = lambda path: False) -> None:
        edited = ((cell, apply_edits(cell.text, own)) for cell, own in zip(record.cells, edits, strict=True) if own)
        self._new = {cell.start: new for cell, new in edited if new != cell.text}
        self._is_dropped, self._count = is_dropped, 0
        #: How many values have changed so far.
        self.changes = 0

    def __call__(self, value: Any, path: FieldPath, kind: Kind = "value") -> Any:
        self._count += 1
        if self._is_dropped(path):
            self.changes += 1
            return None
        if (text := self._new.get(self._count)) is None:
            return value
        self.changes += 1
        if isinstance(value, str | bytes):
            return text if isinstance(value, str) else text.encode()
        if isinstance(new := _typed(value, text), str):
            raise does_not_fit(path[0], type(value).__name__)
        return new


def does_not_fit(column: object, kind: object) -> InputError:
    return InputError(
        f"The column {column} has the type {kind}, which cannot hold its replacement: a tag, a mask or a hash needs "
        "text, and a surrogate may be a larger number. Give the column another type, or its label another mode."
    )


def _text(value: Any) -> str | None:
    if isinstance(value, bytes):  # Hive and Impala store text so
        return value.decode() if b"\0" not in value else as_text(value)
    if isinstance(value, float):
        if value.is_integer():  # pandas makes floats of whole numbers beside a null, and they must still join
            return as_text(int(value))
        if abs(value) < 1e7 and float(np.float32(value)) == value:  # 42.36 and not 42.36000061035156
            return as_text(float(str(np.float32(value))))
    return as_text(value)


def _typed(old: Any, text: str) -> Any:
    """As `as_type_of`, but a year stands for its first day, and a band such as 40-49 or 90+ for its lower end."""
    if isinstance(old, date) and re.fullmatch(r"[0-9]{4}", text):
        return datetime(int(text), 1, 1, tzinfo=old.tzinfo) if isinstance(old, datetime) else date(int(text), 1, 1)
    band = re.fullmatch(r"(-?[0-9]+)(?:--?[0-9]+|\+)", text)
    return as_type_of(old, band[1] if band else text)
