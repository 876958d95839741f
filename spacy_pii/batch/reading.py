"""A run's files as a stream of tasks."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, cast

from spacy_pii.batch.job import Job
from spacy_pii.batch.processor import Task
from spacy_pii.batch.tally import Tally
from spacy_pii.cells import name_of
from spacy_pii.detect.fields.headers import familiarity
from spacy_pii.errors import InputError
from spacy_pii.findings import cut
from spacy_pii.formats.decoding import read_text
from spacy_pii.formats.json_records import read_json, read_json_lines
from spacy_pii.formats.records import Record
from spacy_pii.formats.sources import Source
from spacy_pii.formats.tables import read_table

_TASK_CHARACTERS = 20_000
_TASK_RECORDS = 200


@dataclass(eq=False)
class File:
    """One input, and what became of it."""

    source: Source
    format: str = "text"
    encoding: str = "utf-8"
    bom: str = ""
    input_sha256: str | None = None
    output_sha256: str | None = None
    #: Why the whole file was left out.
    error: InputError | None = None
    skipped_lines: list[tuple[int, int]] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)


def read_tasks(files: Iterable[File], job: Job) -> Iterator[tuple[tuple[File, int], Task]]:
    """At least one task for each file, tagged with the file and the bytes that it stands for."""
    for file in files:
        try:
            file.source.format()  # refuses an unsupported type
            with file.source.open() as raw:
                stream = _Hashed(raw)
                text = read_text(cast(BinaryIO, stream), file.source.name, job.encoding)
                file.encoding, file.bom = text.encoding, text.bom
                for task in _tasks(file, text.chunks, job):
                    size = len("".join([task.text, *(record.raw for record in task.records)]).encode(file.encoding))
                    yield (file, size), task
                file.input_sha256 = stream.digest.hexdigest()
        except InputError as error:  # raised in its turn, after the faults of the records before it
            file.error = error
        yield (file, 0), Task(file.source.name)
        if file.error and not job.skips:
            return


def broken(name: str, record: Record) -> InputError:
    lines = f"{record.line}-{record.last_line}" if record.last_line > record.line else record.line
    return InputError(f"{name}:{lines}: {record.fault}.")


def _tasks(file: File, chunks: Iterator[str], job: Job) -> Iterator[Task]:
    name = file.source.name
    if file.format == "text":
        offset = 0
        for part in cut(chunks):
            yield Task(name, text=part, offset=offset)
            offset += len(part)
        return
    held: list[Record] = []
    size = 0
    for record in _records(file, chunks, job):
        held.append(record)
        size += len(record.raw)
        # A fault is handed on at once, so that a run which it stops reads no further.
        if size >= _TASK_CHARACTERS or len(held) >= _TASK_RECORDS or record.fault:
            yield Task(name, held)
            held, size = [], 0
    yield Task(name, held)


def _records(file: File, chunks: Iterator[str], job: Job) -> Iterator[Record]:
    fields, name = job.fields, file.source.name
    if file.format == "jsonl":
        return read_json_lines(chunks, fields.is_dropped)
    if file.format == "json":
        return read_json(chunks, name, fields.is_dropped, fields.is_context)
    return read_table(
        chunks,
        name,
        tabs=file.format == "tsv",
        delimiter=job.delimiter,
        header_line=job.header_line,
        familiarity=lambda header: 2 if name_of((header[:200],)) in fields.named else familiarity(header),
        is_dropped=fields.is_dropped,
    )


class _Hashed:
    """A stream that hashes each byte once, also where it is read twice."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._position, self._hashed = stream, 0, 0
        self.digest = hashlib.sha256()
        self.seekable, self.tell = stream.seekable, stream.tell

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self.digest.update(data[self._hashed - self._position :])
        self._position += len(data)
        self._hashed = max(self._hashed, self._position)
        return data

    def seek(self, position: int) -> None:
        self._position += position - self._stream.tell()
        self._stream.seek(position)
