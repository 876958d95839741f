"""Labelled documents, and their JSON form."""

import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from spacy_pii.errors import InputError
from spacy_pii.formats.decoding import read_text
from spacy_pii.labels import IGNORE

__all__ = ["IGNORE", "Labelled", "Mark", "read_jsonl", "write_jsonl"]

# Presidio and presidio-research say the same things in other words.
_SYNONYMS = {
    "full_text": "text",
    "sample_id": "id",
    "start_position": "start",
    "end_position": "end",
    "entity_type": "label",
}
_SPACE = re.compile(r"\s*")
# An offset that has been through a spreadsheet or a data frame may be "12" or 12.0.
_WHOLE = re.compile(r"\s*(-?[0-9]{1,15})(?:\.0+)?\s*")


@dataclass(frozen=True, slots=True)
class Mark:
    """A labelled stretch of characters."""

    start: int
    end: int
    label: str
    source_label: str | None = None
    entity_id: str | None = None
    identifier_type: str | None = None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Labelled:
    """A text and its marks. `scope` lists the labels that are marked exhaustively; None means all.

    `known` is handed to the detector. `file` and `line` say where the document was read; in a DocBin,
    `line` counts documents.
    """

    id: str
    text: str
    spans: tuple[Mark, ...]
    lang: str | None = None
    scope: tuple[str, ...] | None = None
    known: Mapping[str, Sequence[str]] | None = field(default=None, hash=False)
    file: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)

    @property
    def place(self) -> str:
        """Where the document is, for a message."""
        return f"{self.file}:{self.line}" if self.file else "A document"


def text_chunks(path: Path) -> Iterator[str]:
    """A labelled file's text, with its line ends as they are."""
    with path.open("rb") as stream:
        try:
            yield from read_text(stream, str(path)).chunks
        except InputError:
            raise InputError(f"{path} is not text in one known encoding. Save it as UTF-8.") from None


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """A file's lines, without their ends. Unlike ``splitlines``, this leaves U+2028 and its kind inside a line."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    number, pending = 0, list[str]()
    for chunk in chain(text_chunks(path), ["\n"]):
        *ends, rest = newlines.decode(chunk).split("\n")
        for end in ends:
            number += 1
            yield number, "".join([*pending, end])
            pending = []
        pending.append(rest)


def json_records(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value of a JSON Lines file, or each item of a file that is one JSON list, with its line."""
    lines = numbered_lines(path)
    first = True
    for number, line in lines:
        if not line.strip():
            continue
        if first and (line.lstrip().startswith("[") or line.strip() == "{"):
            yield from _items(path, "\n" * (number - 1) + "\n".join([line, *(more for _, more in lines)]))
            return
        first = False
        try:
            yield number, json.loads(line.lstrip("\ufeff"))  # files joined with `cat` keep their marks
        except (ValueError, RecursionError):
            raise InputError(f"{path}:{number}: this line is not valid JSON.") from None


def _items(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """The items of a list, or indented objects one after another. ``json.loads`` would not tell their lines."""

    def after_space(at: int) -> int:
        return _SPACE.match(text, at).end()  # type: ignore[union-attr]

    decode, at = json.JSONDecoder().raw_decode, after_space(0)
    is_list, line, counted = text[at] == "[", 1, 0
    at = after_space(at + is_list)
    while text[at : at + 1] != ("]" if is_list else ""):
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = decode(text, at)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}:{getattr(error, 'lineno', line)}: this line is not valid JSON.") from None
        yield line, value
        at = after_space(at)
        at = after_space(at + text.startswith(",", at))
    if text[at + 1 :].strip():
        raise InputError(f"{path}:{line}: more follows the JSON list. Each document must be an object.")


def read_jsonl(path: Path) -> Iterator[Labelled]:
    """The documents of a file in our JSON Lines or in presidio-research's JSON. An error names file and line."""
    for line, record in json_records(path):
        try:
            yield _parse(fields_of(record), str(path), line)
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from None


def fields_of(record: Any) -> dict[str, Any]:
    """A document's or a span's fields, under our names and without the null ones."""
    if not isinstance(record, dict):
        raise InputError("each document and each span must be a JSON object.")
    fields = {name.strip().lower(): value for name, value in record.items() if value is not None}
    return {ours: fields[theirs] for theirs, ours in _SYNONYMS.items() if theirs in fields} | fields


def _parse(fields: dict[str, Any], file: str, line: int) -> Labelled:
    text, lang, scope, known = (fields.get(name) for name in ("text", "lang", "scope", "known"))
    if not isinstance(text, str):
        raise InputError("`text` is missing, or is not a string.")
    if not isinstance(lang, str | None):
        raise InputError("`lang` must be a string, such as de or en-GB.")
    if scope is not None and not (scope and isinstance(scope, list) and all(isinstance(x, str) for x in scope)):
        raise InputError("`scope` must list one label or more. Leave it out if every label is marked.")
    if not isinstance(known, dict | None):
        raise InputError("`known` must give each label a list of values.")
    spans = parse_marks(fields.get("spans"), text)
    scope = tuple(scope) if scope else None
    return Labelled(str(fields.get("id", line)), text, spans, lang or None, scope, known, file, line)


def parse_marks(spans: Any, text: str) -> tuple[Mark, ...]:
    """The `spans` of a JSON document, checked against its text."""
    if not isinstance(spans, list):
        raise InputError("`spans` is missing, or is not a list. A document without any has an empty list.")
    return tuple(_mark(fields_of(span), text, number) for number, span in enumerate(spans, 1))


def _mark(span: dict[str, Any], text: str, number: int) -> Mark:
    label, score = span.get("label"), span.get("score")
    edges = [_WHOLE.fullmatch(str(span.get(name))) for name in ("start", "end")]
    if not (edges[0] and edges[1]):
        raise InputError(f"span {number} needs `start` and `end` as whole numbers.")
    start, end = int(edges[0][1]), int(edges[1][1])
    if not isinstance(label, str) or not label.strip():
        raise InputError(f"span {number} needs a `label`.")
    if start > end:
        raise InputError(f"span {number} ({start}:{end}) ends before it starts.")
    if start < 0 or end > len(text):
        raise InputError(f"span {number} ({start}:{end}) lies outside its text of {len(text)} characters.")
    if score is not None and not _is_number(score):
        raise InputError(f"the `score` of span {number} is not a number.")
    details = (span.get(name) for name in ("source_label", "entity_id", "identifier_type"))
    source_label, entity_id, identifier_type = (None if value is None else str(value) for value in details)
    return Mark(start, end, label.strip(), source_label, entity_id, identifier_type, score)


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def write_jsonl(path: Path, documents: Iterable[Labelled]) -> None:
    def present(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: value for name, value in fields if value is not None and name not in ("file", "line")}

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for document in documents:
            file.write(json.dumps(asdict(document, dict_factory=present), ensure_ascii=False) + "\n")
