"""The findings in each cell of a record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from spacy_pii.cells import PADDED, Cell, Column, Edit, FieldPath, Table, apply_edits, keys_of, name_of
from spacy_pii.detect.columns.headings import read_heading
from spacy_pii.detect.columns.values import NUMBER, is_code, is_supported_name, key_spans, may_hold_a_name, unpadded
from spacy_pii.detect.detector import Detector, Known
from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.context import Context
from spacy_pii.detect.fields.date_parts import Part
from spacy_pii.detect.fields.field import Field
from spacy_pii.detect.fields.pairs import as_keyed
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.detect.fields.rows import under_column_names
from spacy_pii.detect.rules.national import is_national
from spacy_pii.findings import Finding, is_listed, is_prediction, merge
from spacy_pii.labels import CLASSES, DEFAULT_LABELS, ON_REQUEST
from spacy_pii.text.dates import ISO_DATE

#: For a cell that no decision covers.
TEXT = Column("text")

_CACHED_LENGTH = 200
#: A shorter key cannot be told from a count in free text.
_LEAST_SOUGHT = 4
#: A longer cell in such a column is read as free text.
_MOST_WORDS = {"code": 0, "measure": 0, "category": 3, "description": 100}
#: The findings in such a column depend on the value alone.
_BY_VALUE = frozenset({"key", "subject", *_MOST_WORDS})
_WORD = re.compile(r"[^\W\d_]{4}")
_PROSE = re.compile(r"@|[^\W\d_]{3} [^\W\d_]{3}")
_ANGLE = re.compile(r"[-+]?(\d{1,3}[.,]\d+)")
_INITIAL = re.compile(r"[A-Z]\.?")
#: A number that is joined to letters, as in NDA020800, from the character before it.
_IN_CODE = re.compile(r"\W?[^\W\d_]+\d")
_LONG_NUMBER = re.compile(r"\d{5}")
_WORD_BEFORE = re.compile(r"([^\W\d_]+)\W{0,3}\Z")
_INNER = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)


class CellDetector:
    """Treats a cell as its column or its role says. Free text is read as "header: value"."""

    def __init__(self, detector: Detector, fields: Fields) -> None:
        self._detector, self._fields = detector, fields
        # Keys, and the values of most columns, recur in every record.
        self._cached = lru_cache(maxsize=4096)(lambda field, lang: self._detect(field, lang, {}))
        self._decided = lru_cache(maxsize=20_000)(
            lambda text, column, lang: self._by_column(Cell(0, 0, text, ()), column, None, Context(lang=lang))
        )

    def examine(
        self, columns: Mapping[Cell, Column], context: Context, record: Sequence[Cell], parts: Mapping[Cell, Part]
    ) -> list[list[Finding]]:
        """Return the findings in some of a record's cells, as offsets into their texts."""
        undecided = [cell for cell in record if not cell.column]
        keyed = as_keyed(undecided) | under_column_names(undecided)
        found: dict[Cell, list[Finding]] = {}
        for cell, column in columns.items():
            read = keyed.get(cell, cell)
            # In {"name": "mrn", "value": 48213}, the name says more than the column does.
            if read is not cell and (read.kind == "name" or headers.meaning(keys_of(read.path))):
                column = TEXT
            elif read is not cell and column.kind == "text" and read_heading("", keys_of(read.path)).is_category:
                column = Column("category")
            is_alone = column.kind in _BY_VALUE and cell.kind == "value" and len(cell.text) <= _CACHED_LENGTH
            if role := self._by_role(cell):
                is_subject = name_of(cell.path) == self._fields.subject_name
                found[cell] = [role] if is_subject else self._with_id(cell.text, [role], context)
            elif is_alone and not (context.known or cell.column or cell in parts):
                if (decided := self._decided(cell.text, column, context.lang)) is not None:
                    found[cell] = decided
            elif (decided := self._by_column(read, column, parts.get(cell), context)) is not None:
                found[cell] = decided
        if len(found) == len(columns):
            return list(found.values())
        # A name in a column of names is known in the rest of its row. An initial would be found in "hepatitis B".
        names = [cell.text for cell in record if cell.kind == "context" and cell.column and cell.column.label]
        names += (
            cell.text[slice(*f.span)]
            for cell, findings in found.items()
            for f in findings
            if f.label == "PERSON" and f.source == "header"
        )
        wider = context.with_known(("PERSON", name) for name in names if not _INITIAL.fullmatch(name))
        keys = (
            key
            for cell, column in columns.items()
            if column.kind in ("key", "subject") and cell.kind == "value" and found.get(cell)
            if not (cell.column or is_national(column.detail or ""))
            for span in key_spans(cell.text[: headers.core(cell.text)[1]])
            if len(key := cell.text[slice(*span)]) >= _LEAST_SOUGHT
        )
        context = replace(context, keys=list(keys))
        for cell in columns.keys() - found.keys():
            read = keyed.get(cell, cell)
            inside = self._in_name(read.path, context) if read.kind == "name" else self._in_value(read, wider)
            found[cell] = self._with_id(cell.text, inside, context)
        return [found[cell] for cell in columns]

    def shown(self, path: FieldPath, context: Context, table: Table) -> str:
        """A field's name for a message or a report, with a star for each key that is itself personal."""
        keys = keys_of(path)
        if len(keys) == 1 and table.is_schema(keys) and not (context.known or context.subject_id):
            return keys[0][:80]
        return ".".join(
            "*" if self._is_personal(keys[: i + 1], context, table) else key[:80] for i, key in enumerate(keys)
        )

    def personal_names(self, paths: Sequence[tuple[str, ...]], table: Table, context: Context) -> dict[str, str]:
        """Return `Table.shown`. One word, such as `Barthel`, is a person only among others, and beside no subject."""
        found = {keys: self._in_name(keys, context) for keys in paths if keys}
        siblings: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for keys in found:
            siblings.setdefault(keys[:-1], []).append(keys)
        columns: dict[str, Column] = {}
        for above, group in siblings.items():
            decided = [table.columns[name_of(keys)] for keys in group]
            is_about_one = any(column.kind in ("subject", "key") or column.label == "PERSON" for column in decided)
            are_people = 2 * sum(bool(found[keys]) for keys in group) >= len(group) and not is_about_one
            are_people |= bool(above) and headers.lists_people(above[-1])
            for keys in group:
                is_one_word = all(is_prediction(f) and keys[-1][slice(*f.span)].isalpha() for f in found[keys])
                if (not found[keys] or (is_one_word and not are_people)) and not _LONG_NUMBER.search(keys[-1]):
                    columns[name_of(keys)] = TEXT
        shown = {name_of(keys): name_of((self.shown(keys, context, Table(columns)),)) for keys in found}
        return {name: starred for name, starred in shown.items() if "*" in starred}

    def _is_personal(self, keys: tuple[str, ...], context: Context, table: Table) -> bool:
        found = self._in_name(keys, context, uses_model=not table.is_schema(keys))
        return bool(self._with_id(keys[-1], found, context) or _LONG_NUMBER.search(keys[-1]))

    def _by_column(self, cell: Cell, column: Column, part: Part | None, context: Context) -> list[Finding] | None:
        """None for a cell that must be read as free text."""
        text = cell.text
        if cell.kind == "name":
            if column is TEXT:
                return None
            return self._with_id(text, self._in_name(cell.path, context, uses_model=False), context)
        if headers.says_nothing(text):
            return None if column.kind == "text" else self._find(Field(text, uses_model=False), context)
        if part or column.kind in ("text", "undecided"):
            whole = self._by_key(cell, part)
            return self._with_id(text, [whole], context) if whole else None
        start, end = headers.core(text)
        if column.kind in ("key", "subject"):
            if _PROSE.search(text) and not cell.column:
                return None
            keys = (Finding(*span, "ID", column.detail, source="column") for span in key_spans(text[:end]))
            if column.detail == PADDED:
                keys = (
                    Finding(k.end_char - len(unpadded(text[slice(*k.span)])), k.end_char, "ID", source="column")
                    for k in keys
                )
            return [key for key in keys if self._if_wanted(cell, key)]
        if column.kind == "position":
            angle = _ANGLE.fullmatch(text, start, len(text.rstrip()))
            position = angle and Finding(*angle.span(1), "LOCATION", "coordinates", source="column")
            return ([position] if self._if_wanted(cell, position) else []) if position else None
        if column.label:
            return self._in_personal(cell, headers.Meaning(column.label, column.detail), context)
        return self._in_staying(cell, column, context)

    def _in_personal(self, cell: Cell, meaning: headers.Meaning, context: Context) -> list[Finding] | None:
        whole: Finding | None
        if meaning.label == "DATE" and (day := ISO_DATE.fullmatch(cell.text)):
            whole = Finding(*day.span(1), "DATE", meaning.kind, source="header")
        elif cell.column:
            whole = Finding(*headers.core(cell.text), meaning.label, meaning.kind, source="header")
        elif meaning.label == "DATE" and (dates := self._find(Field(cell.text, "date", uses_model=False), context)):
            rest = apply_edits(cell.text, (Edit(*f.span, "") for f in dates))
            return None if _WORD.search(rest) else [replace(f, kind=f.kind or meaning.kind) for f in dates]
        else:
            whole = headers.whole_cell(cell.text, meaning)
        if whole is None:
            return None
        return [whole] if self._if_wanted(cell, whole) else []

    def _in_staying(self, cell: Cell, column: Column, context: Context) -> list[Finding] | None:
        """A code, a measure or a category stays, but for a stray address or number, and the name of a person."""
        text, words = cell.text, len(cell.text.split())
        is_plain = column.kind == "code" and (words == 1 or cell.column is not None)
        is_plain = is_plain or bool(NUMBER.fullmatch(text.strip())) or is_code(text.strip())
        if not is_plain and words > _MOST_WORDS[column.kind]:
            return None
        wants_more = not self._detector.labels.issubset(DEFAULT_LABELS)
        uses_model = not is_plain and (wants_more or may_hold_a_name(text, self._detector))
        found = self._find(Field(text, uses_model=uses_model), context)
        return [f for f in found if self._stands_in_staying(text, f, column)]

    def _stands_in_staying(self, text: str, finding: Finding, column: Column) -> bool:
        if is_listed(finding) or finding.label in ON_REQUEST or finding.label not in CLASSES:
            return True
        if is_prediction(finding):
            return is_supported_name(text, finding, self._detector)
        if finding.source in ("rule:record", "rule:phone") and column.kind in ("code", "description"):
            return not _IN_CODE.match(text, max(0, finding.start_char - 1))
        if finding.label == "DATE":  # a code such as 2069-3 is none
            return len(re.findall(r"[^\W_]+", text[slice(*finding.span)])) >= 3
        return finding.label not in ("AGE", "MONEY", "POSTCODE")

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

    def _in_name(self, path: FieldPath, context: Context, *, uses_model: bool = True) -> list[Finding]:
        text = str(path[-1])
        if self._fields.is_schema(path):
            return []
        found = self._find(Field.header(keys_of(path))._replace(uses_model=uses_model), context)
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
            if (
                context.has_short_id
                and end - start < _LEAST_SOUGHT
                and not (around and around.label == "ID")
                and not _follows_a_cue(text, start)
            ):
                continue
            ids.append(Finding(start, end, "ID", source="subject"))
        ids = merge(ids)
        return sorted([*ids, *outside(text, found, ids)], key=lambda finding: finding.start_char)


def _follows_a_cue(text: str, start: int) -> bool:
    word = _WORD_BEFORE.search(text[max(0, start - 40) : start])
    meaning = headers.meaning((word[1],)) if word else None
    return bool(word and (word[1].lower() == "id" or (meaning and meaning.label in ("ID", "PERSON"))))


def outside(text: str, found: Sequence[Finding], holes: Sequence[Finding]) -> Iterator[Finding]:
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
