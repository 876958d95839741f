"""A first reading of a run's files, to learn who else has a part of the kept person's name."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice

from spacy_pii.batch.job import Job
from spacy_pii.batch.processor import Task
from spacy_pii.batch.reading import File, read_ahead
from spacy_pii.batch.workers import in_order
from spacy_pii.cells import Table
from spacy_pii.detect.fields.context import BrokenRecord, Context
from spacy_pii.engine.core import Engine
from spacy_pii.engine.name_cells import cell_mentions
from spacy_pii.engine.records import Records, UnknownColumn
from spacy_pii.findings import Finding, Part
from spacy_pii.formats.base import Options, Piece, Unit
from spacy_pii.lang import Languages
from spacy_pii.policy.kept_person import KEPT, verdict
from spacy_pii.policy.name_forms import Mention
from spacy_pii.text.decoded import decode_layers

NOT_FOUND = "The name of the person to keep was found nowhere, so no name was kept. Check its spelling."
_TASK_UNITS = 20


def survey(engine: Engine, job: Job, files: Sequence[File], options: Options) -> frozenset[Mention]:
    """Return the mentions in the files and in their names. Warn if none of them is the kept person's."""
    if not engine.person or not job.replaces:
        return frozenset()
    with closing(in_order(_Reader(engine, job), _tasks(files, options), job.workers)) as results:
        seen = frozenset(mention for _, mentions in results for mention in mentions)
    if not any(verdict(mention, seen) == KEPT for mention in seen):
        warnings.warn(NOT_FOUND, stacklevel=1)
    return seen


def _tasks(files: Sequence[File], options: Options) -> Iterator[tuple[None, Task]]:
    for file in (file for file in files if file.format):
        names = file.source.relative.parts
        words = [Piece(name.translate(str.maketrans("_.-", "   "))) for name in names]
        yield None, Task(file.source.name, words, False, file.table)
        units = read_ahead(file, options)
        while some := list(islice(units, _TASK_UNITS)):
            yield None, Task(file.source.name, some, False, file.table)


class _Reader:
    """What a worker runs. The second reading reports the faults and gives the warnings."""

    def __init__(self, engine: Engine, job: Job) -> None:
        self._engine, self._job = engine, job

    def __call__(self, task: Task) -> set[Mention]:
        records = Records(self._engine, self._job.fields, Context(self._job.subject, None, self._job.known))
        mentions: set[Mention] = set()
        with warnings.catch_warnings(action="ignore"):
            for unit in task.units:
                with suppress(BrokenRecord, UnknownColumn):
                    mentions.update(self._in_unit(unit, task.table, records))
        return mentions

    def _in_unit(self, unit: Unit, table: Table, records: Records) -> Iterator[Mention]:
        engine = self._engine
        assert engine.person
        if isinstance(unit, Piece):
            part, languages = (
                Part(unit.text, 0, unit.before, unit.after),
                engine.languages.choose(unit.language_sample, None),
            )
            found, _ = engine.detector.detect_part(part, languages.read, self._job.known)
            yield from self._in_text(unit.text + unit.after, found, languages)
            return
        chosen = [cell for cell in unit.cells if self._job.fields.role(cell.path) != "drop"]
        examined = records.examine(unit.cells, chosen, table, is_data=unit.is_data)
        languages = engine.languages.choose("", examined.context.lang)
        together = dict(cell_mentions(engine.person, examined.hits, languages))
        yield from together.values()
        for cell, found in examined.hits:
            yield from () if cell in together else self._in_text(cell.text, found, languages)

    def _in_text(self, text: str, found: Sequence[Finding], languages: Languages) -> Iterator[Mention]:
        assert self._engine.person
        _, text, found = decode_layers(text, found)
        yield from (mention for _, mention in self._engine.person.read(text, found, languages) if mention)
