"""`anonymize` and `detect` on files, folders and standard input."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, groupby
from pathlib import Path

from spacy_pii.batch.decisions import hash_inputs, read_decisions, read_searched
from spacy_pii.batch.incomplete import IncompleteFolder, job_key
from spacy_pii.batch.job import Job
from spacy_pii.batch.namesakes import survey
from spacy_pii.batch.naming import Links, NewNames
from spacy_pii.batch.patients import learn_patients
from spacy_pii.batch.processor import Done, Outcome, Processor
from spacy_pii.batch.reading import File, Tag, read_tasks, read_units, sample
from spacy_pii.batch.report import report
from spacy_pii.batch.tally import Tally
from spacy_pii.batch.workers import in_order
from spacy_pii.batch.writing import Writer
from spacy_pii.cells import Column
from spacy_pii.detect.fields.context import Context
from spacy_pii.engine.core import Engine
from spacy_pii.engine.plans import SAMPLE_RECORDS, Plan, decide, shown_tables, table_name, undecided, write_plan
from spacy_pii.engine.replacer import DateOrderWarning
from spacy_pii.errors import InputError, SettingError
from spacy_pii.formats.base import Piece, Unit
from spacy_pii.formats.child import stop_idle
from spacy_pii.formats.output import whole_output
from spacy_pii.formats.records import Record
from spacy_pii.formats.registry import FORMATS, format_of
from spacy_pii.formats.sources import check_output, list_sources
from spacy_pii.keys import resolve_key
from spacy_pii.labels import CLASSES
from spacy_pii.policy.name_forms import Mention
from spacy_pii.text.folding import fold
from spacy_pii.text.terms import Terms


class Run:
    """A job on some paths. All that can be checked without reading them is checked when it is made."""

    def __init__(
        self,
        job: Job,
        paths: Sequence[Path],
        output: Path | None,
        report: Path | None = None,
        *,
        engine: Engine | None = None,
        decisions: Path | None = None,
    ) -> None:
        self.key = job.settings.key or resolve_key()
        settings = job.settings.changed(key=self.key)
        self.job = job = replace(job, settings=settings, fields=job.fields.over(settings.policy.fields))
        self._output, self._report, self._options = output, report, job.format_options()
        sources = list_sources(paths, skips=job.skips)
        self._decisions = decisions
        self._into_folder = job.replaces and (len(paths) > 1 or any(path.is_dir() for path in paths))
        check_output(output, paths, sources, folder=self._into_folder)
        if report:
            check_output(report, paths, sources, folder=False)
        self.files = [File(source) for source in sources]
        self._check_targets()
        self._check_formats()
        self._check_subject()
        engine = engine or Engine(job.settings)
        # A wrong label or id fails now, and not as a fault of the first record.
        engine.detect("", known={**job.known, **{label: [] for label in job.fields.known.values()}})
        if job.replaces:
            engine.replace("", [], subject=job.subject, tenant=job.tenant)
        self._processor = Processor(engine, job)
        self._engine, self._given, self._vault = engine, Context(job.subject, None, job.known), engine.vault
        self._plan = Plan({})
        self.total = Tally()
        self.skipped = 0

    @property
    def size(self) -> int | None:
        """The bytes to read, if that is known."""
        return (
            sum(file.source.path.stat().st_size for file in self.files if file.source.path and not file.error) or None
        )

    @property
    def labels(self) -> frozenset[str]:
        """The labels that a reviewer can give."""
        return self._engine.detector.possible_labels.union(CLASSES)

    def prepare(self) -> frozenset[Mention]:
        """Learn from all files what is needed to read each one. Return the mentions of the kept person's name."""
        self._decide(is_draft=not self.job.replaces)
        learn_patients(self.files if len(self.files) > 1 else (), self._options)
        return survey(self._engine, self.job, self.files, self._options)

    def units(self, file: File) -> Iterator[Unit]:
        """Read a file of a prepared run."""
        return read_units(file, self._options)

    def execute(self, advance: Callable[[int], None], tell: Callable[[str], None]) -> None:
        """Write the output, and the report, whole or not at all. `tell` hears of each thing that is skipped."""
        with ExitStack() as stack:
            stack.callback(stop_idle)
            for file in self.files:
                stack.callback(file.close)
            self._processor.seen = seen = self.prepare()
            hidden = self._take_decisions(self._decisions) if self._decisions else None
            record = stack.enter_context(whole_output(self._report)) if self._report else None
            folder, writer = None, Writer(self.job, self._engine.detector, advance)
            if self._into_folder and self._output:
                key = job_key(self.job, self.key, self._vault)
                folder = stack.enter_context(IncompleteFolder(self._output, key, self.files, seen))
                rename = partial(self._processor.file_name, tally=self.total, key_marks=self._plan.key_marks)
                names = NewNames(partial(rename, hidden=hidden), folder.resumed)
                links = Links(names, (file.source for file in self.files))
                write = partial(writer.into_folder, folder=folder, names=names, links=links)
            else:
                write = partial(writer.to_stream, target=stack.enter_context(whole_output(self._output)))
            tasks = read_tasks(self.files, self._options, skips=self.job.skips)
            results = stack.enter_context(closing(in_order(self._processor, tasks, self._workers())))
            for file, of_file in groupby(results, key=lambda result: result[0][0]):
                write(file, self._outcomes(file, of_file, advance, tell))
                file.close()
                if file.error and (not self.job.skips or len(self.files) == 1):
                    raise file.error
                if file.error:
                    self.skipped += 1
                    tell(str(file.error))
                else:
                    self.total.add(file.tally)
            self._check_result(folder)
            if record:
                record.write(json.dumps(report(self.job, self.files, self.total), indent=2).encode() + b"\n")
            if folder:
                folder.publish()
        for lang, dates in self.total.contradicting.items():
            warnings.warn(DateOrderWarning(dates, lang), stacklevel=2)

    def write_plan(self) -> list[str]:
        """Write the decisions as a policy, and return a line for each column that is left for the user to decide."""
        with ExitStack() as stack:
            stack.callback(stop_idle)
            for file in self.files:
                stack.callback(file.close)
            self._decide(is_draft=True)
        if not any(table.columns for table in self._plan.tables.values()):
            raise InputError("The input has no table or JSON that can be read, so there is nothing to plan.")
        with whole_output(self._output) as target:
            target.write(write_plan(self._engine, self._plan, self.job.fields, self._given).encode(errors="replace"))
        columns = undecided(self._engine, self._plan, self._given)
        return [f"Decide the column {column} of {table}: {reason}." for table, column, reason in columns]

    def tables(self) -> Iterator[tuple[str, dict[str, Column]]]:
        """Yield each table's name and decisions, as they may be shown."""
        return shown_tables(self._engine, self._plan, self._given)

    def _take_decisions(self, path: Path) -> Terms:
        """Give each file its decisions, and return the hidden values, which the files' names must lose too."""
        hashed, values, with_lines = hash_inputs(self.files), dict[str, str](), set[str]()
        whole = lru_cache(1)(lambda file: list(self.units(file)))  # a scan is too slow to read once more

        def read(file: File) -> Iterable[Unit]:
            return whole(file) if file.format and file.format.is_document() else self.units(file)

        for digest, decided in read_decisions(path, hashed, self.labels, read):
            with_lines.add(digest)
            for file in hashed[digest]:
                file.decided = decided
            if self._into_folder and decided.spans:
                values.update(decided.hidden_values(read(hashed[digest][0])))
        for digest in read_searched(path).missing(hashed, with_lines):
            if self._is_readable(file := hashed[digest][0]):  # any other fails later, for its own reason
                raise InputError(
                    f"{file.source.name} is new or has changed, and lacks the decisions that were made for everywhere. "
                    "Start the review again, which adds them."
                )
        hidden = Terms(values.items(), "decisions", forms=False)
        for file in self.files:
            file.hidden_in_name = list(hidden.find(fold(str(file.source.relative))))
        return hidden

    def _is_readable(self, file: File) -> bool:
        try:
            return not file.error and sum(1 for _ in self.units(file)) > 0
        except InputError:
            return False

    def _decide(self, *, is_draft: bool) -> None:
        """Sample all tables before any is written, since a key in one may be joined from another."""
        parts: dict[str, list[File]] = {}
        for file in self.files:
            if file.format and Record in file.format.units:
                parts.setdefault(table_name(file.source.relative), []).append(file)
        records = {
            name: chain.from_iterable(
                map(partial(sample, options=self._options, records=max(10, SAMPLE_RECORDS // len(files))), files)
            )
            for name, files in parts.items()
        }
        letters = sum(bool(f.format and f.format.is_document() and f.format.name != "xlsx") for f in self.files)
        is_one_case = 2 * letters >= len(self.files) > 0
        self._plan = decide(
            self._engine, records, self.job.fields, self._given, is_draft=is_draft, is_one_case=is_one_case
        )
        for name, files in parts.items():
            for file in files:
                file.table = self._plan.tables[name]

    def _outcomes(
        self,
        file: File,
        results: Iterable[tuple[Tag, Done]],
        advance: Callable[[int], None],
        tell: Callable[[str], None],
    ) -> Iterator[tuple[Unit, Outcome]]:
        """Yield a file's sound units. A fault of the whole file is raised last, so that no writer finishes it."""
        for (_, units, size), done in results:
            for unit, outcome in zip(units, done.outcomes, strict=False):
                if isinstance(unit, Piece) or not outcome.fault:
                    yield unit, outcome
                    continue
                error = unit.error(file.source.name, outcome.fault)
                if not self.job.skips:
                    raise error
                if file.format and file.format.can_skip_records:
                    self.skipped += 1
                    file.skipped_lines.append((unit.line, unit.last_line))
                    tell(str(error))
                else:
                    file.error = file.error or error
            for message in done.warnings:
                warnings.warn(message, stacklevel=1)
            file.tally.add(done.tally)
            later = size // 2 if self.job.replaces and file.format and file.format.is_document() else 0
            file.unshown += later
            advance(size - later)
        if file.error:
            raise file.error

    def _workers(self) -> int:
        has_text = any(file.format and Piece in file.format.units for file in self.files)
        if self.job.workers > 1 and self.job.replaces and has_text and "tag" in self.job.modes.values():
            warnings.warn("Tags are numbered through a whole text, so one worker does all the work.", stacklevel=2)
            return 1
        return self.job.workers

    def _check_targets(self) -> None:
        """No result may take the place of another, or of a file that the settings name."""
        ours = [path.resolve() for path in (self._output, self._report) if path and not path.is_char_device()]
        if len(ours) == 2 and ours[1].is_relative_to(ours[0]):
            raise SettingError("--report needs a place of its own, outside the output.")
        if self._decisions and self._decisions.resolve() in (
            f.source.path and f.source.path.resolve() for f in self.files
        ):
            raise InputError(f"{self._decisions} is among the inputs, so it would be released. Move it elsewhere.")
        named = {"vault": self.job.settings.vault, "policy": self.job.settings.policy.path}
        for setting, used in (named | {"decisions file": self._decisions}).items():
            if used and used.expanduser().resolve() in ours:
                raise InputError(f"{used} is the {setting}, and an input is never overwritten.")

    def _check_formats(self) -> None:
        for file in self.files:
            try:
                if fault := file.source.error:
                    raise fault
                file.format = format_of(file.source.relative, file.source.name, self.job.format)
            except InputError as error:
                if not self.job.skips or len(self.files) == 1:
                    raise
                file.error = error
        if self.job.fields.required and not any(file.format and Record in file.format.units for file in self.files):
            *others, last = (
                name for name, format in FORMATS.items() if Record in format.units and not format.is_document()
            )
            raise SettingError(
                f"Fields are named, but the input is read as plain text. Give --format {', '.join(others)} or {last}."
            )

    def _check_subject(self) -> None:
        if self.job.fields.subject is None or not self.job.replaces:
            return
        if self.job.subject is not None:
            raise SettingError("Give either --subject or a subject field, not both.")
        if self.key.is_random:
            raise SettingError(
                "A subject field needs a key, or the ids would differ in each delivery. "
                "Make one with `spacy-pii keygen`, and set SPACY_PII_KEY."
            )
        if self.job.modes.get("ID", self.job.modes["default"]) not in ("surrogate", "hash"):
            raise SettingError("A subject's id is replaced one-to-one, so the mode for ID must be surrogate or hash.")

    def _check_result(self, folder: IncompleteFolder | None) -> None:
        if all(file.error for file in self.files):
            raise InputError("Every file was skipped, so nothing was written.")
        if self.total.records and (missing := self.job.fields.required - self.total.seen):
            if folder:  # the files may hold the field that a misspelt --drop was meant for
                folder.discard()
            raise InputError(f"The input has no field named {', '.join(sorted(missing))}.")
