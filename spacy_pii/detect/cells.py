"""The findings in each cell of a record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from spacy_pii.cells import Cell, FieldPath, keys_of, name_of
from spacy_pii.detect.detector import Detector, Known
from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.context import Context
from spacy_pii.detect.fields.date_parts import Part
from spacy_pii.detect.fields.field import Field
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.findings import Finding, is_prediction, merge

_CACHED_LENGTH = 200
_WORD_BEFORE = re.compile(r"([^\W\d_]+)\W{0,3}\Z")
_INNER = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)


class CellDetector:
    """Reads a cell as "header: value", unless its header or its role settles what it is."""

    def __init__(self, detector: Detector, fields: Fields) -> None:
        self._detector, self._fields = detector, fields
        # Keys, and the values of most columns, recur in every record.
        self._cached = lru_cache(maxsize=4096)(lambda field, lang: self._detect(field, lang, {}))

    def examine(
        self, cells: Sequence[Cell], context: Context, keyed: Mapping[Cell, Cell], parts: Mapping[Cell, Part]
    ) -> list[list[Finding]]:
        """Each cell's findings, as offsets into its text. `keyed` has the cells that are read under another key."""
        by_role = [self._by_role(cell) for cell in cells]
        by_key = [
            None if finding else self._by_key(keyed.get(cell, cell), parts.get(cell))
            for cell, finding in zip(cells, by_role, strict=True)
        ]
        # A name in a column of names is known in the rest of its row.
        wider = context.with_known(
            ("PERSON", cell.text[finding.start_char : finding.end_char])
            for cell, finding in zip(cells, by_key, strict=True)
            if finding and finding.label == "PERSON"
        )
        found = []
        for cell, role, key in zip(cells, by_role, by_key, strict=True):
            if role and name_of(cell.path) == self._fields.subject_name:
                found.append([role])
            elif whole := role or key:
                found.append(self._with_id(cell.text, [whole], context))
            else:
                cell = keyed.get(cell, cell)
                inside = self._in_name(cell.path, context) if cell.kind == "name" else self._in_value(cell, wider)
                found.append(self._with_id(cell.text, inside, context))
        return found

    def shown(self, path: FieldPath, context: Context) -> str:
        """A field's name for a message or a report, with a star for each key that is itself personal."""
        return ".".join(
            "*" if self._with_id(key, self._in_name(path[: i + 1], context), context) else key[:80]
            for i, key in enumerate(path)
            if isinstance(key, str)
        )

    def _by_role(self, cell: Cell) -> Finding | None:
        if cell.kind == "value" and self._fields.is_context(cell.path) and not headers.says_nothing(cell.text):
            name = name_of(cell.path)
            if name == self._fields.subject_name:
                return Finding(*headers.core(cell.text), "ID", source="subject")
            if label := self._fields.known_labels.get(name):
                meaning = headers.meaning(keys_of(cell.path))
                kind = meaning.kind if meaning and meaning.label == label else None
                return Finding(*headers.core(cell.text), label, kind, source="known")
        return None

    def _by_key(self, cell: Cell, part: Part | None) -> Finding | None:
        if cell.kind == "name" or headers.says_nothing(cell.text):
            return None
        if part:
            return self._if_wanted(cell, Finding(*headers.core(cell.text), "DATE", part.kind, source="header"))
        return self._by_header(cell, sure=True)

    def _by_header(self, cell: Cell, *, sure: bool) -> Finding | None:
        meaning = headers.meaning(keys_of(cell.path))
        finding = headers.whole_cell(cell.text, meaning) if meaning and meaning.sure == sure else None
        if finding and cell.kind == "title" and headers.is_header_word(cell.text):  # a row of group headers
            return None
        return self._if_wanted(cell, finding)

    def _if_wanted(self, cell: Cell, finding: Finding | None) -> Finding | None:
        return finding if finding and self._detector.lets_through(cell.text, finding) else None

    def _in_name(self, path: FieldPath, context: Context) -> list[Finding]:
        text = str(path[-1])
        if self._fields.is_schema(path):
            return []
        found = self._find(Field.header(keys_of(path)), context)
        # A patient called Price does not rename the key `price`, and `@timestamp` is no one's handle.
        return (
            [f for f in found if f.source != "known" and f.kind != "handle"] if headers.is_header_word(text) else found
        )

    def _in_value(self, cell: Cell, context: Context) -> list[Finding]:
        keys, text = keys_of(cell.path), cell.text
        found = self._find(Field.value(keys, text), context)
        whole = self._by_header(cell, sure=False)
        if whole and whole.label == "DATE":
            if any(f.label == "DATE" and not is_prediction(f) for f in found):  # a rule knows where the date ends
                return [replace(f, kind=f.kind or whole.kind) if f.label == "DATE" else f for f in found]
            return [whole] if all(map(is_prediction, found)) or text.strip().isdecimal() else merge([whole, *found])
        # A column of names may hold a firm's, and the detectors can tell.
        if not whole or any(f.start_char <= whole.start_char and whole.end_char <= f.end_char for f in found):
            return found
        return merge([whole, *found])

    def _find(self, field: Field, context: Context) -> list[Finding]:
        if not any(map(str.isalnum, field.text)):
            return []
        if (known := context.known_in(field.text)) or len(field.text) > _CACHED_LENGTH:
            return self._detect(field, context.lang, known)
        return self._cached(field, context.lang)

    def _detect(self, field: Field, lang: str | None, known: Known) -> list[Finding]:
        return self._detector.detect_field(field, self._detector.language(field.text, lang), known)

    def _with_id(self, text: str, found: list[Finding], context: Context) -> list[Finding]:
        """Make each mention of the subject's id a finding by itself, so that it becomes what its column becomes."""
        ids = []
        spans = context.occurrences_of_id(text)
        if not spans:
            return found
        index = 0
        for start, end in spans:
            while index < len(found) and found[index].end_char <= start:
                index += 1
            around = found[index] if index < len(found) and found[index].start_char <= start else None
            is_exact = around and (around.start_char, around.end_char) == (start, end)
            if around and not is_exact and not is_prediction(around) and around.end_char >= end:
                continue  # a piece of a date, or of another number
            if context.has_short_id and not (around and around.label == "ID") and not _follows_a_cue(text, start):
                continue
            ids.append(Finding(start, end, "ID", source="subject"))
        ids = merge(ids)
        return sorted([*ids, *_outside(text, found, ids)], key=lambda finding: finding.start_char)


def _follows_a_cue(text: str, start: int) -> bool:
    word = _WORD_BEFORE.search(text[max(0, start - 40) : start])
    meaning = headers.meaning((word[1],)) if word else None
    return bool(word and (word[1].lower() == "id" or (meaning and meaning.label in ("ID", "PERSON"))))


def _outside(text: str, found: Sequence[Finding], holes: Sequence[Finding]) -> Iterator[Finding]:
    """What is left of sorted findings when sorted holes are cut out of them."""
    first = 0
    for finding in found:
        while first < len(holes) and holes[first].end_char <= finding.start_char:
            first += 1
        edges, index = [finding.start_char], first
        while index < len(holes) and holes[index].start_char < finding.end_char:
            edges += [holes[index].start_char, holes[index].end_char]
            index += 1
        if len(edges) == 1:
            yield finding
            continue
        for start, end in zip(edges[::2], [*edges[1::2], finding.end_char], strict=True):
            if rest := _INNER.search(text, start, max(start, end)):
                yield replace(finding, start_char=rest.start(), end_char=rest.end())
