"""A document in memory, through the processor that the command line uses."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from spacy_pii.batch.job import Job
from spacy_pii.batch.processor import Done, Processor, Task
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.engine.core import Engine
from spacy_pii.engine.languages import LanguageChooser
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Format, Unit
from spacy_pii.lang import parse_lang
from spacy_pii.settings.lists import Values, by_label
from spacy_pii.vault.store import checked_id


def prepare(
    engine: Engine,
    *,
    lang: str | None = None,
    subject: str | int | None = None,
    tenant: str | int | None = None,
    known: Values | None = None,
) -> tuple[Engine, Job]:
    """Return the engine and the job that the command line has with these options."""
    if lang is not None:
        original, engine = engine, copy(engine)  # it shares the model, the term lists and the open vault
        engine.detector = copy(original.detector)
        engine.settings = engine.detector.settings = original.settings.model_copy(update={"lang": parse_lang(lang)})
        engine.languages = LanguageChooser(engine.detector)
    engine.detect("", known=known)  # a wrong label fails even if the data is empty
    fields = Fields().over(engine.settings.policy.fields)
    ids = checked_id(tenant, "tenant"), checked_id(subject, "subject")
    return engine, Job(engine.settings, True, fields, *ids, by_label(known, "known"))


def edited(engine: Engine, job: Job, document: Format[Any]) -> Iterator[tuple[Unit, Edits]]:
    """Yield each of the document's units with its edits."""
    processor = Processor(engine, job)
    for unit in document.read():
        done = Done()
        processor._process(Task(document.file_name, [unit], False), done)
        if fault := done.outcomes[0].fault:
            raise InputError(f"{document.file_name}: {fault}.")
        yield unit, done.outcomes[0].edits
