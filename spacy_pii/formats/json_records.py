"""JSON and JSON Lines. The standard parser judges the text; a scan then finds where its keys and values stand."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

from spacy_pii.cells import Cell, Edit, FieldPath
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Options
from spacy_pii.formats.fhir.records import FhirRecord, typed_records
from spacy_pii.formats.fhir.resources import Resources
from spacy_pii.formats.json_strings import write_value
from spacy_pii.formats.records import TOO_LONG, Record, read_lines, splice
from spacy_pii.formats.text import TextFormat

MAX_DEPTH = 100
#: The most characters in a JSON file, which is read whole.
MAX_DOCUMENT = 50_000_000

_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
_TOKEN = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"|[][{}]|[^][{}\s:,"]++')
_LINE_END = re.compile(r"\r\n?|\n")

Predicate = Callable[[FieldPath], bool]


class Json(TextFormat[Record]):
    name, units = "json", (Record,)
    endings: ClassVar[tuple[str, ...]] = (".json",)

    def read(self) -> Iterator[Record]:
        fields = self.options.fields
        return read_json(self.chunks, self.file_name, fields.is_dropped, fields.is_context, self.options)

    def apply(self, unit: Record, edits: Edits) -> str:
        ascii_only = "\\u" in unit.raw and (unit.raw.isascii() or self.options.restores)
        if isinstance(unit, FhirRecord):
            return splice(unit, edits, partial(unit.write, ascii_only=ascii_only))
        return splice(unit, edits, lambda raw, _, inside: write_value(raw, inside, ascii_only=ascii_only))


class JsonLines(Json):
    name, endings, can_skip_records = "jsonl", (".jsonl", ".ndjson"), True

    def read(self) -> Iterator[Record]:
        return read_json_lines(self.chunks, self.options.fields.is_dropped, self.options)


class _Broken(Exception):
    """What is wrong, and at which character."""


class _Item(NamedTuple):
    """An object in an array that no other array contains."""

    start: int
    end: int
    array: FieldPath


@dataclass(slots=True)
class _Level:
    """An open array or object."""

    path: FieldPath
    start: int
    is_array: bool
    is_dropped: bool
    #: The position, or the key, of the value that comes next; None while a key is awaited.
    key: str | int | None
    drops_value: bool = False
    has_kept: bool = False
    #: Where the last member ended, and where the cut that is under way began.
    end: int = 0
    cut_from: int | None = None


def read_json_lines(
    chunks: Iterable[str], is_dropped: Predicate = lambda path: False, options: Options | None = None
) -> Iterator[Record]:
    """A record for each line, or for each patient of a line of FHIR."""
    for number, line in enumerate(read_lines(chunks), 1):
        if line is None:
            yield Record(number, number, fault=TOO_LONG)
        elif line.isspace():
            yield Record(number, number, line, is_data=False)
        else:
            try:
                _check(line, "; if the whole file is one JSON value, give --format json" if number == 1 else "")
                found = list(_scan(line, is_dropped))
            except _Broken as broken:
                yield Record(number, number, fault=broken.args[0])
            else:
                whole = _record(line, 0, len(line), number, number, found, is_data=True)
                yield from _as_fhir(line, number, is_dropped, options or Options(), at_items=False) or [whole]


def read_json(
    chunks: Iterable[str],
    name: str,
    is_dropped: Predicate = lambda path: False,
    is_context: Predicate = lambda path: False,
    options: Options | None = None,
) -> Iterator[Record]:
    """A JSON file as one record, or, if it has one list of objects, a record for each.

    A field outside that list which `is_context` for the others, such as a patient's id, keeps the file in one piece.
    So do rows beside it that are lists, since it may name their columns.
    """
    pieces, size = [], 0
    for chunk in chunks:
        pieces.append(chunk)
        if (size := size + len(chunk)) > MAX_DOCUMENT:
            raise InputError(f"{name} is longer than the limit of {MAX_DOCUMENT:,} characters. JSON Lines has none.")
    text = "".join(pieces)
    del pieces
    try:
        _check(text)
        arrays, around_rows, is_whole = set(), set(), False
        for found in _scan(text, is_dropped):
            if isinstance(found, _Item):
                arrays.add(found.array)
            elif isinstance(found, Cell) and all(isinstance(key, str) for key in found.path):
                is_whole |= is_context(found.path)
            elif isinstance(found, Cell) and [type(key) for key in found.path[-3:]] == [str, int, int]:
                around_rows.add(found.path[:-3])
    except _Broken as broken:
        fault, at = broken.args
        raise InputError(f"{name}:{len(_LINE_END.findall(text, 0, at)) + 1}: {fault}.") from None
    is_whole |= any(array[:-1] in around_rows for array in arrays)
    at_items = len(arrays) == 1 and not is_whole
    fhir = _as_fhir(text, 1, is_dropped, options or Options(), at_items=at_items)
    yield from fhir or _split(text, _scan(text, is_dropped), at_items=at_items)


def _as_fhir(text: str, line: int, is_dropped: Predicate, options: Options, *, at_items: bool) -> list[Record]:
    """The typed records of valid JSON, or none if it holds no FHIR. Fields with a role keep the usual records."""
    if not (resources := Resources(text)):
        return []
    options.patients.update(resources.names())
    scan = _scan(text, lambda path: is_dropped(path) or (not options.restores and resources.is_stale(path)))
    if at_items and options.fields.context:
        wholes = list(_split(text, scan, at_items=True))
    else:
        wholes = [_record(text, 0, len(text), line, line, list(scan), is_data=True)]
    return [record for whole in wholes for record in typed_records(whole, resources, options)]


def _check(text: str, hint: str = "") -> None:
    try:
        json.loads(text, parse_int=len, object_pairs_hook=len)  # only the verdict is needed
    except RecursionError:
        raise _Broken(_TOO_DEEP, 0) from None
    except json.JSONDecodeError as error:
        rest = text[error.pos : error.pos + 2]
        if not text.strip():
            cause = "it is empty"
        elif rest.startswith(("//", "/*", "#", "``")):
            cause = "JSON has no comments or code fences"
        elif rest.startswith(("]", "}")) and text[: error.pos].rstrip().endswith(","):
            cause = "a comma follows the last item"
        elif error.msg == "Extra data" and text[: error.pos].rstrip(" \t").endswith(("\n", "\r")):
            cause = "a second value begins; for a value a line, give --format jsonl"
        else:
            cause = error.msg.removesuffix(" at").removesuffix(" starting").lower() + hint
        raise _Broken(f"not valid JSON ({cause})", error.pos) from None


def _scan(text: str, is_dropped: Predicate) -> Iterator[Cell | Edit | _Item]:
    """The keys, strings and numbers of valid JSON, the cuts that remove dropped members, and the ends of items."""
    stack = [_Level((), 0, is_array=False, is_dropped=False, key="")]
    for token in _TOKEN.finditer(text):
        (start, end), raw, level = token.span(), token[0], stack[-1]
        if raw in ("]", "}"):
            closed, level = stack.pop(), stack[-1]
            if closed.cut_from is not None:
                yield Edit(closed.cut_from, closed.end, "")
            if raw == "}" and level.is_array and not closed.is_dropped and sum(x.is_array for x in stack) == 1:
                yield _Item(closed.start, end, level.path)
        elif level.key is None:
            level.key = _string(raw)
            path = (*level.path, level.key)
            level.drops_value = not level.is_dropped and is_dropped(path)
            # A cut takes the comma before the member or, while no member has stayed, the one after it.
            if level.drops_value and level.cut_from is None:
                level.cut_from = level.end if level.has_kept else start
            elif not level.drops_value:
                if level.cut_from is not None:
                    yield Edit(level.cut_from, level.end if level.has_kept else start, "")
                level.cut_from, level.has_kept = None, True
            yield Cell(start, end, level.key, path, "name")
            continue
        else:
            path = (*level.path, level.key) if len(stack) > 1 else ()
            if raw in ("[", "{"):
                if len(stack) > MAX_DEPTH:
                    raise _Broken(_TOO_DEEP, start)
                dropped = level.is_dropped or level.drops_value
                stack.append(_Level(path, start, raw == "[", dropped, 0 if raw == "[" else None))
                continue
            if raw[0] == '"':
                yield Cell(start, end, _string(raw), path)
            elif raw[-1].isdigit():
                yield Cell(start, end, raw, path)
        level.end, level.key = end, level.key + 1 if isinstance(level.key, int) else None


def _string(raw: str) -> str:
    return str(json.loads(raw)) if "\\" in raw else raw[1:-1]


def _split(text: str, scan: Iterable[Cell | Edit | _Item], *, at_items: bool) -> Iterator[Record]:
    position, line, held = 0, 1, list[Cell | Edit | _Item]()

    def take(end: int, *, is_data: bool) -> Record:
        nonlocal position, line, held
        last_line = line + len(_LINE_END.findall(text, position, end))
        record = _record(text, position, end, line, last_line, [x for x in held if x.start < end], is_data=is_data)
        position, line, held = end, last_line, [x for x in held if x.start >= end]
        return record

    for found in scan:
        if at_items and isinstance(found, _Item):
            yield take(found.start, is_data=False)
            yield take(found.end, is_data=True)
        else:
            held.append(found)
    yield take(len(text), is_data=not at_items)


def _record(
    text: str, start: int, end: int, line: int, last_line: int, found: list[Cell | Edit | _Item], *, is_data: bool
) -> Record:
    if start:
        found = [x._replace(start=x.start - start, end=x.end - start) for x in found]
    cells, cuts = [x for x in found if isinstance(x, Cell)], [x for x in found if isinstance(x, Edit)]
    return Record(line, last_line, text[start:end], cells, cuts, is_data=is_data)
