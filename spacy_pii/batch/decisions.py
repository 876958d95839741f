"""Read a decisions file, and match each of its spans to one text of one input. docs/review.md has the format."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from spacy_pii.batch.decided import Decided
from spacy_pii.batch.places import Place, numbered
from spacy_pii.batch.reading import File, sha256_of
from spacy_pii.cells import Cell, name_of
from spacy_pii.engine.corrections import Correction
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Piece, Unit
from spacy_pii.gold.labelled import json_records

_ADDRESS = {"place": str, "record": int, "cell": int, "line": int, "field": str, "index": list}
_TYPES = {**_ADDRESS, "start": int, "end": int, "label": str, "step": int, "copy": bool}
_TYPE_NAMES = {str: "a string", int: "a whole number", list: "a list", bool: "true or false"}
#: A span with nothing else is one of `detect`'s, on which nothing was decided.
_PRINTED = {*_ADDRESS, "start", "end", "label", "kind", "score", "source"}


@dataclass
class _Span:
    """A span as it was written. `where` names it in a message, and `matches` has the length of each text that fits."""

    where: str
    address: dict[str, Any]
    correction: Correction
    matches: dict[Place, int] = field(default_factory=dict)


class _Line(NamedTuple):
    where: str
    data: dict[str, Any]
    spans: list[_Span]


class Searched(NamedTuple):
    """The steps that decided for everywhere, and the documents searched for them, each with whether it has a line."""

    steps: Collection[int]
    documents: Mapping[str, bool]

    def missing(self, digests: Iterable[str], with_lines: Container[str]) -> list[str]:
        """Return the documents that are new, have changed, or have lost their line."""
        lacking = (d for d in digests if d not in self.documents or (self.documents[d] and d not in with_lines))
        return list(lacking) if self.steps else []


def read_searched(path: Path) -> Searched:
    for number, data in json_records(path):
        if isinstance(data, dict) and data.keys() >= {"everywhere", "searched"}:
            steps, documents = data["everywhere"], data["searched"]
            if not (isinstance(steps, list) and all(type(s) is int for s in steps) and isinstance(documents, dict)):
                raise InputError(f"{path}:{number}: `everywhere` needs a list of steps, and `searched` an object.")
            return Searched(steps, documents)
    return Searched((), {})


def path_sha256(file: File) -> str:
    """A line holds this in place of the file's name, so that a changed document can be named."""
    return sha256(file.source.relative.as_posix().encode(errors="surrogateescape")).hexdigest()


def hash_inputs(files: Iterable[File]) -> dict[str, list[File]]:
    """Return the readable inputs by their SHA-256."""
    hashed: dict[str, list[File]] = {}
    for file in (file for file in files if not file.source.fault):
        if not (file.source.path and file.source.path.is_file()):
            raise InputError(f"Decisions apply to files, and {file.source.name} is none. Save it as a file.")
        hashed.setdefault(sha256_of(file.source.path), []).append(file)
    return hashed


def read_decisions(
    path: Path, hashed: Mapping[str, Sequence[File]], labels: Collection[str], read: Callable[[File], Iterable[Unit]]
) -> Iterator[tuple[str, Decided]]:
    """Yield each document's SHA-256 and decisions, or raise an error that names a faulty line."""
    lines: dict[str, list[_Line]] = {}
    for number, data in json_records(path):
        if isinstance(data, dict) and data.keys() == {"id", "spans"} and data["spans"] == []:  # `detect` found nothing
            continue
        line = _parse(f"{path}:{number}", data, labels)
        if (digest := data["sha256"].lower()) not in hashed:
            raise _unmatched(line, (file for files in hashed.values() for file in files))
        lines.setdefault(digest, []).append(line)
    for digest, own in lines.items():
        spans = [span for line in own for span in line.spans]
        if spans:
            _match(spans, read(hashed[digest][0]))
        places: dict[Place, list[Correction]] = {}
        for span in spans:
            places.setdefault(_place(span, hashed[digest][0].source.name), []).append(span.correction)
        is_reviewed = all(line.data.get("reviewed", True) for line in own)
        yield digest, Decided(places, is_reviewed, max(line.data.get("step", 0) for line in own))


def _parse(where: str, data: Any, labels: Collection[str]) -> _Line:
    if not (isinstance(data, dict) and isinstance(data.get("sha256"), str)):
        raise InputError(f"{where}: each line needs `sha256`, the SHA-256 of its input file.")
    if not isinstance(data.get("spans"), list):
        raise InputError(f"{where}: `spans` is missing, or is not a list.")
    _check_types(f"{where}: the line", data, {"reviewed": bool, "step": int})
    in_id = re.search(r":(\d{1,15})\Z", str(data.get("id")))
    spans = []
    for number, given in enumerate(data["spans"], 1):
        its = f"{where}: span {number}"
        if not isinstance(given, dict):
            raise InputError(f"{its} is no JSON object.")
        if "source" in given and given.keys() <= _PRINTED:
            continue
        given = {name: _whole(value) for name, value in given.items() if value is not None}
        _check_types(its, given, _TYPES)
        address = {name: given[name] for name in _ADDRESS if name in given}
        if in_id and "field" in address:
            address.setdefault("line", int(in_id[1]))
        spans.append(_Span(its, address, _correction(its, given, labels)))
    return _Line(where, data, spans)


def _whole(value: Any) -> Any:
    """A table with gaps, as in pandas, writes 4 as 4.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _check_types(where: str, given: Mapping[str, Any], types: Mapping[str, type]) -> None:
    for name, expected in types.items():
        if name in given and type(given[name]) is not expected:
            raise InputError(f"{where} needs `{name}` as {_TYPE_NAMES[expected]}.")


def _correction(where: str, given: Mapping[str, Any], labels: Collection[str]) -> Correction:
    decision, label = str(given.get("decision")).strip().lower(), given.get("label", "").strip().upper() or None
    if decision not in ("hide", "keep"):
        raise InputError(f'{where} has an unknown `decision`, or none. It must be "hide" or "keep".')
    if label not in labels and (label or decision == "hide"):
        raise InputError(f"{where} has an unknown `label`, or none. Valid labels: {', '.join(sorted(labels))}.")
    if not 0 <= given.get("start", -1) < given.get("end", -1):
        raise InputError(f"{where} needs a `start` of 0 or more, and an `end` after it.")
    more = given.get("step", 0), given.get("copy", False)
    return Correction(given["start"], given["end"], label, "hide" if decision == "hide" else "keep", *more)


def _unmatched(line: _Line, files: Iterable[File]) -> InputError:
    name = str(line.data.get("id"))
    redo = "Bring back the version that was reviewed, or delete this line and make its decisions again."
    for file in files:
        if line.data.get("path_sha256") == path_sha256(file) or file.source.name in (name, name.rpartition(":")[0]):
            return InputError(f"{line.where}: {file.source.name} has changed since these decisions were made. {redo}")
    return InputError(
        f"{line.where}: its `sha256` matches no input file. The document has changed, or is not among the inputs."
    )


def _match(spans: Sequence[_Span], units: Iterable[Unit]) -> None:
    """Fill in each span's `matches`. `record` and `cell` settle a place, and so do other keys if only one text fits."""
    lengths: dict[Place, int] = {}
    by_record: dict[tuple[str, int | None], list[_Span]] = {}
    for span in (span for span in spans if span.address.keys() - {"place"}):
        name = "record" if "record" in span.address else "line"
        by_record.setdefault((name, span.address.get(name)), []).append(span)
    for number, unit in numbered(units):
        if isinstance(unit, Piece):
            lengths[Place(unit.place)] = unit.offset + len(unit.text)
            continue
        for key in (("record", number), ("line", unit.line), ("line", None)):
            for span in (span for span in by_record.get(key, ()) if len(span.matches) < 2):
                span.matches |= {Place(None, number, c.start): len(c.text) for c in _cells(span.address, unit.cells)}
    for span in (span for span in spans if span.address.keys() <= {"place"}):
        span.matches = {at: length for at, length in lengths.items() if span.address.get("place") in (None, at.place)}


def _cells(address: Mapping[str, Any], cells: Sequence[Cell]) -> Iterator[Cell]:
    if "cell" in address:
        return (cell for cell in cells if cell.kind != "context" and cell.start == address["cell"])
    name, index = name_of((address.get("field", ""),)), address.get("index")
    named = (cell for cell in cells if cell.kind == "value" and name_of(cell.path) == name)
    return (cell for cell in named if index in (None, [key for key in cell.path if isinstance(key, int)]))


def _place(span: _Span, name: str) -> Place:
    if len(span.matches) != 1:
        raise InputError(
            f"{span.where} fits {'several texts' if span.matches else 'no text'} of {name}. "
            "Give its `place`, or its `record` and `cell`, as `spacy-pii detect` prints them."
        )
    [(place, length)] = span.matches.items()
    start, end = span.correction[:2]
    if end > length:
        raise InputError(f"{span.where} ({start}:{end}) lies outside its text in {name}, of {length:,} characters.")
    return place
