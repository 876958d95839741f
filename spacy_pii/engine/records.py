"""Find and replace PII in the cells of a record: a row of a table, or a JSON value."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from spacy_pii.cells import PADDED, Cell, Column, Edit, FieldPath, Table, apply_edits, name_of
from spacy_pii.detect.cells import TEXT, CellDetector
from spacy_pii.detect.columns.values import NUMBER, key_of, unpadded
from spacy_pii.detect.fields.context import BrokenRecord, Context, read_context
from spacy_pii.detect.fields.date_parts import Part, read_parts
from spacy_pii.detect.fields.headers import core, says_nothing
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.detect.fields.serials import read_serial
from spacy_pii.engine.core import Engine
from spacy_pii.engine.corrections import Correction, correct, to_replace
from spacy_pii.engine.name_cells import marked_cells
from spacy_pii.engine.shortcut import Shortcut
from spacy_pii.errors import InputError
from spacy_pii.findings import Finding
from spacy_pii.policy.generalising import generalise
from spacy_pii.policy.kept_person import Seen
from spacy_pii.text.codings import may_continue
from spacy_pii.text.dates import DateOrder, ambiguous_dates, shown_orders
from spacy_pii.vault.store import checked_id

TO_PLAN = "Write a plan with `spacy-pii plan`, decide the column there, and give the plan as the policy."
#: A cell of so many words contradicts the sample of such a column.
_TOO_MANY_WORDS = {"code": 5, "measure": 5, "category": 10}


class UnknownColumn(InputError):
    """A column that the plan does not have."""


class Examined(NamedTuple):
    """The cells that were examined, those with findings, and what the record says about itself."""

    cells: dict[Cell, Column]
    hits: list[tuple[Cell, list[Finding]]]
    context: Context
    date_parts: dict[Cell, Part]
    generalised: dict[Cell, list[Edit]]
    #: In a record about several people, the subject of each item of its lists.
    subjects: dict[FieldPath, str]

    def corrected(
        self, corrections: Mapping[Cell, Sequence[Correction]]
    ) -> tuple["Examined", dict[Cell, list[Finding]]]:
        """Return the record after a reviewer's corrections, which beat its columns, and the marks of its cells."""
        if not corrections:
            return self, dict(self.hits)
        marks, generalised = dict(self.hits), dict(self.generalised)
        for cell, own in corrections.items():
            if generalised.pop(cell, None):
                marks[cell] = [Finding(0, len(cell.text), "MISC", source="column")]
            marks[cell] = correct(cell.text, marks.get(cell, []), own)
        in_order = sorted(marks.items(), key=lambda pair: pair[0].start)
        hits = [(cell, findings) for cell, own in in_order if (findings := to_replace(own))]
        cells = dict.fromkeys(corrections, TEXT) | self.cells
        return self._replace(cells=cells, hits=hits, generalised=generalised), marks


class Records:
    """An engine applied to record after record. `given` holds the subject and the known values of all of them."""

    def __init__(
        self, engine: Engine, fields: Fields, given: Context, tenant: str | None = None, seen: Seen = None
    ) -> None:
        self._engine, self._fields, self._given, self._tenant, self._seen = engine, fields, given, tenant, seen
        self._detector = CellDetector(engine.detector, fields)
        self._keeps_one_offset = engine.settings.policy.keeps_one_offset
        self._shortcut: Shortcut | None = None

    def anonymize(self, record: Sequence[Cell], table: Table, *, is_data: bool = True) -> dict[Cell, list[Edit]]:
        """Return the edits to the cells of a record that change."""
        chosen = [cell for cell in record if self._fields.role(cell.path) not in ("keep", "drop")]
        return self.edits(self.examine(record, chosen, table, is_data=is_data))

    def examine(self, record: Sequence[Cell], chosen: list[Cell], table: Table, *, is_data: bool = True) -> Examined:
        """Find the PII in the `chosen` cells of a record. A header row is not `is_data`, and needs no subject."""
        context = sought = read_context(record, self._fields, self._given, is_data=is_data)
        columns = {cell: self._column(cell, table, context) for cell in chosen if cell.kind != "context"}
        values = {cell: column for cell, column in columns.items() if cell.kind == "value"}
        ids = [(cell, column) for cell, column in values.items() if column.kind == "subject"]
        if not self._keeps_one_offset:
            ids += ((cell, TEXT) for cell in record if cell.kind == "context" and cell.column == Column("subject"))
        by_item: dict[FieldPath, set[str]] = {}
        for cell, column in ids:
            if not says_nothing(cell.text):
                key = key_of(cell.text[slice(*core(cell.text))])
                by_item.setdefault(_item(cell.path), set()).add(unpadded(key) if column.detail == PADDED else key)
        subjects = set().union(*by_item.values())
        is_mixed = context.subject is None and len(subjects) > 1
        items = {item: min(keys) for item, keys in by_item.items() if is_mixed and item and len(keys) == 1}
        if context.subject is None and len(subjects) == 1:
            context = Context(subjects.pop(), context.lang, context.known, None, context)
            sought = replace(context, subject_id=context.subject)
        for cell, column in values.items():
            if not cell.column and (fault := self._contradiction(cell.text, column, table)):
                raise BrokenRecord(f"the column {self.shown(cell.path, sought, table)} {fault}. {TO_PLAN[:-1]}")
        generalised = {c: self._generalised(c, column, table) for c, column in values.items() if column.generalise}
        columns = {
            c: column for c, column in columns.items() if column.kind not in ("keep", "drop") and c not in generalised
        }
        parts = read_parts(cell for cell in columns if not cell.column)
        found = self._detector.examine(columns, sought, record, parts)
        hits = [(cell, findings) for cell, findings in zip(columns, found, strict=True) if findings]
        return Examined(columns, hits, context, parts, generalised, items)

    def shown(self, path: FieldPath, context: Context, table: Table) -> str:
        """Return a field's name for a message or a report, with a star for each key that is itself personal."""
        return self._detector.shown(path, context, table)

    def edits(self, record: Examined) -> dict[Cell, list[Edit]]:
        """Return the edits to each cell's text. Dates in another order than the rest are replaced by themselves."""
        if not (record.generalised or record.subjects) and (edits := self._by_shortcut(record)) is not None:
            return edits
        if person := self._engine.person:
            languages = self._engine.languages.choose("", record.context.lang)
            record = record._replace(hits=marked_cells(person, record.hits, languages, self._seen))
        groups: dict[tuple[DateOrder | None, str | None], list[tuple[Cell, list[Finding]]]] = {}
        orders = [self._order(cell.text, record.cells[cell]) for cell, _ in record.hits]
        usual = next(filter(None, orders), None)
        for hit, order in zip(record.hits, orders, strict=True):
            subject = record.subjects.get(_item(hit[0].path)) if record.subjects else None
            groups.setdefault((order or usual, subject), []).append(hit)
        edits = dict(record.generalised)
        for (order, subject), hits in groups.items():
            its = record._replace(context=replace(record.context, subject=subject)) if subject else record
            edits |= self._replace(hits, its, order)
        return _keep_names_apart(record.cells, edits)

    def _by_shortcut(self, record: Examined) -> dict[Cell, list[Edit]] | None:
        if not record.hits or any(len(found) > 1 or cell.kind != "value" for cell, found in record.hits):
            return None
        if self._shortcut is None:  # the first row goes the long way, which checks the tenant and warns of a random key
            self._shortcut = Shortcut(self._engine, checked_id(self._tenant, "tenant"))
            return None
        values = [(cell.text[slice(*found[0].span)], found[0]) for cell, found in record.hits]
        new = self._shortcut.replace(values, checked_id(record.context.subject, "subject"))
        if new is None:
            return None
        return {cell: [Edit(*found[0].span, text)] for (cell, found), text in zip(record.hits, new, strict=True)}

    def _column(self, cell: Cell, table: Table, context: Context) -> Column:
        if cell.column or cell.kind == "title":
            return cell.column or TEXT
        name = name_of(cell.path)
        if column := table.columns.get(name):
            return TEXT if cell.kind == "name" and not table.is_schema(cell.path) else column
        if not table.is_planned:
            return TEXT
        shown = self.shown(cell.path, context, table)
        starred = name_of((shown,))
        if cell.kind == "name" and any(f"{known}.".startswith((f"{name}.", f"{starred}.")) for known in table.columns):
            return TEXT
        if starred not in table.columns:
            raise UnknownColumn(f"The plan does not know the column {shown}. Add it to the plan.")
        return table.columns[starred]

    def _day_first(self, text: str, column: Column) -> bool | None:
        if column.day_first is None and column.label == "DATE" and not self._fields.lang:
            return text.count(".") >= 2 or self._engine.languages.choose("", self._given.lang).read.day_first
        return column.day_first

    def _order(self, text: str, column: Column) -> DateOrder | None:
        """The order in which to read a cell's dates, if it matters and is not left to the record."""
        if not (column.label == "DATE" or column.day_first is not None):
            return None
        shown = shown_orders([text])
        if not (shown or ambiguous_dates([text])):
            return None
        day_first = shown.pop() if len(shown) == 1 else self._day_first(text, column)
        return None if day_first is None else DateOrder(day_first or not column.label or "/" in text, day_first)

    def _contradiction(self, text: str, column: Column, table: Table) -> str | None:
        if column.label == "DATE" and not column.generalise and (shown := shown_orders([text])):
            day_first = self._day_first(text, column)
            if day_first is not None and shown != {day_first}:
                return f"has the {'day' if day_first else 'month'} first, and this date does not"
        if (
            column.kind in _TOO_MANY_WORDS
            and not table.is_planned
            and len(text.split()) >= _TOO_MANY_WORDS[column.kind]
        ):
            return None if NUMBER.fullmatch(text.strip()) else f"was taken for a {column.kind}, and has free text here"
        return None

    def _generalised(self, cell: Cell, column: Column, table: Table) -> list[Edit]:
        if says_nothing(cell.text):
            return []
        settings = self._engine.settings
        new = generalise(cell.text.strip(), column, settings.policy, settings.default_lang)
        if new is None:
            shown = self.shown(cell.path, self._given, table)
            raise BrokenRecord(f"the column {shown} has a value that `{column.generalise}` cannot generalise")
        return [Edit(0, len(cell.text), new)]

    def _replace(
        self, hits: list[tuple[Cell, list[Finding]]], record: Examined, order: DateOrder | None
    ) -> dict[Cell, list[Edit]]:
        """A serial number, or a part of a date, is replaced as its date."""
        texts, found, days = [cell.text for cell, _ in hits], [findings for _, findings in hits], {}
        for i, (cell, [first, *others]) in enumerate(hits):
            if first.label != "DATE" or others:
                continue
            form = record.date_parts.get(cell) or read_serial(cell.text[first.start_char : first.end_char])
            if form and form.day:
                days[i], texts[i] = (first, form), str(form.day)
                found[i] = [replace(first, start_char=0, end_char=len(texts[i]))]
        edits = self.replace_texts(texts, found, record.context, order=order)
        for i, (first, form) in days.items():
            edits[i] = [Edit(first.start_char, first.end_char, form.moved_to(edits[i][0].new))]
        return {cell: inside for (cell, _), inside in zip(hits, edits, strict=True)}

    def replace_texts(
        self,
        texts: list[str],
        found: list[list[Finding]],
        context: Context,
        earlier: Any = None,
        *,
        is_running_text: bool = False,
        prose: str | None = None,
        order: DateOrder | None = None,
    ) -> list[list[Edit]]:
        """Replace the findings of several texts as one document's, so that two names in a row never merge."""
        if not any(found) and earlier is None:
            return [[] for _ in texts]
        texts = [text + "\n" * may_continue(text) for text in texts]
        offsets = [0]
        for text in texts:
            offsets.append(offsets[-1] + len(text) + 1)
        moved = [f.moved(offset) for offset, findings in zip(offsets, found, strict=False) for f in findings]
        # A guess for each row would read one column's dates in two orders, so only running text is guessed at.
        sample = prose if prose is not None else texts[0] if is_running_text else ""
        languages = self._engine.languages.choose(sample, context.lang)
        result = self._engine.replace_in(
            languages,
            "\n".join(texts),
            moved,
            shows_language=prose is None,
            subject=context.subject,
            tenant=self._tenant,
            known=context.known,
            earlier=earlier,
            order=order,
            seen=self._seen,
        )
        edits: list[list[Edit]] = [[] for _ in texts]
        index = 0
        for f in result.findings:
            while f.start_char >= offsets[index + 1]:
                index += 1
            edits[index].append(Edit(f.start_char - offsets[index], f.end_char - offsets[index], f.replacement or ""))
        return edits


def _item(path: FieldPath) -> FieldPath:
    """The path of the outermost list's item that a cell is in. It is empty outside lists."""
    return next((path[: i + 1] for i, key in enumerate(path) if isinstance(key, int)), ())


def _keep_names_apart(cells: Iterable[Cell], edits: dict[Cell, list[Edit]]) -> dict[Cell, list[Edit]]:
    """Number the keys of an object that a mask would make equal, since a reader would keep only one of them."""
    renamed = [cell for cell in edits if cell.kind == "name"]
    if not renamed:
        return edits
    taken = Counter((cell.path[:-1], cell.text) for cell in cells if cell.kind == "name" and cell not in edits)
    for cell in renamed:
        place = (cell.path[:-1], apply_edits(cell.text, edits[cell]))
        taken[place] += 1
        if taken[place] > 1:
            edits[cell].append(Edit(len(cell.text), len(cell.text), f" ({taken[place]})"))
    return edits
