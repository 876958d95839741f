"""One table in memory, under the decisions that the command line would make for its file."""

from collections.abc import Iterable
from copy import copy
from itertools import chain, islice, takewhile
from pathlib import PurePath

from spacy_pii.cells import Cell, FieldPath, Table, name_of
from spacy_pii.detect.fields.context import BrokenRecord, Context
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.engine.core import Engine
from spacy_pii.engine.languages import LanguageChooser
from spacy_pii.engine.plans import SAMPLE_RECORDS, decide, table_name
from spacy_pii.engine.records import Records
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits
from spacy_pii.formats.records import Record
from spacy_pii.lang import parse_lang
from spacy_pii.settings.lists import Values
from spacy_pii.vault.store import checked_id


class TableRun:
    """Call `decide` with the records, and then `edits` with each."""

    def __init__(
        self,
        engine: Engine,
        name: str,
        *,
        lang: str | None = None,
        subject: str | int | None = None,
        tenant: str | int | None = None,
        known: Values | None = None,
    ) -> None:
        self._engine, self._given, checked_tenant = for_call(engine, lang, subject, tenant, known)
        self._name = table_name(PurePath(f"{name}.json")) if name else ""
        #: The policy's roles. `fields` has those of the plan as well.
        self.fields = self._named = Fields().over(engine.settings.policy.fields)
        self._records = Records(self._engine, self.fields, self._given, checked_tenant)
        self._table = Table()

    def decide(self, sample: Iterable[Record]) -> None:
        records = (record.cells for record in sample if record.cells)
        cells, missing = list(islice(records, SAMPLE_RECORDS)), set(self._named.required)
        for record in takewhile(lambda _: missing, chain(cells, records)):  # a misspelt "drop" would leave data in
            missing.difference_update(name_of(cell.path) for cell in record)
        if cells and missing:
            raise InputError(f"The input has no field named {', '.join(sorted(missing))}.")
        self._table = decide(self._engine, {self._name: cells}, self.fields, self._given).tables[self._name]
        self.fields = self.fields.over(self._table.unread)

    def edits(self, record: Record) -> Edits:
        try:
            if record.fault:
                raise BrokenRecord(record.fault)
            if self._named.examine and any(map(self._lacks_role, record.cells)):
                raise BrokenRecord("with the role `field` in the policy, every field must have a role")
            edits = self._records.anonymize(record.cells, self._table, is_data=record.is_data)
        except BrokenRecord as error:
            raise InputError(f"Record {record.line}: {error}.") from None
        return [edits.get(cell, ()) for cell in record.cells]

    def is_dropped(self, path: FieldPath) -> bool:
        return self.fields.is_dropped(path)

    def is_exempt(self, path: FieldPath) -> bool:
        """Whether a field is kept or dropped unseen."""
        return self.fields.role(path) in ("keep", "drop")

    def _lacks_role(self, cell: Cell) -> bool:
        return self._named.role(cell.path) is None and not (cell.kind == "name" and self._named.is_schema(cell.path))


def for_call(
    engine: Engine, lang: str | None, subject: str | int | None, tenant: str | int | None, known: Values | None
) -> tuple[Engine, Context, str | None]:
    """Check a call's keywords, and return its engine, what it gives for every record, and its tenant."""
    engine.detector.check()
    engine = engine if lang is None else _in_language(engine, lang)
    given = Context(checked_id(subject, "subject"), None, engine.detector.known(known))
    return engine, given, checked_id(tenant, "tenant")


def _in_language(original: Engine, lang: str) -> Engine:
    """Return the engine as ``--lang`` would make it. It shares the model, the term lists and the open vault."""
    engine = copy(original)
    engine.detector = copy(original.detector)
    engine.settings = engine.detector.settings = original.settings.model_copy(update={"lang": parse_lang(lang)})
    engine.languages = LanguageChooser(engine.detector)
    return engine
