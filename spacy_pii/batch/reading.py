"""A run's files as a stream of tasks."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from spacy_pii.batch.decided import Decided
from spacy_pii.batch.places import numbered
from spacy_pii.batch.processor import Task
from spacy_pii.batch.tally import Tally
from spacy_pii.cells import Cell, Table
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Format, Options, Piece, Unit
from spacy_pii.formats.capped import open_as
from spacy_pii.formats.records import Record
from spacy_pii.formats.sources import Source

_TASK_BYTES = 20_000
_TASK_UNITS = 200
_SAMPLE_BYTES = 2_000_000


@dataclass(eq=False)
class File:
    """One input, and what became of it. Its `document` is open from its first task until it has been written."""

    source: Source
    format: type[Format[Any]] | None = None
    document: Format[Any] | None = None
    encoding: str | None = None
    input_sha256: str | None = None
    output_sha256: str | None = None
    #: Why the whole file was left out.
    error: InputError | None = None
    #: Whether an earlier run has written it.
    is_resumed: bool = False
    skipped_lines: list[tuple[int, int]] = field(default_factory=list)
    table: Table = field(default_factory=Table)
    decided: Decided = field(default_factory=Decided)
    #: Where its path holds a value that a reviewer hides, and under which label.
    hidden_in_name: list[tuple[int, int, str]] = field(default_factory=list)
    #: The bytes that sampling has taken from a pipe, which cannot be opened again.
    pipe: "_HashedPipe | None" = None
    tally: Tally = field(default_factory=Tally)
    #: The bytes of a document that the progress bar has yet to pass, while it is written and checked.
    unshown: int = 0
    opened: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        self.document = None
        self.opened.close()


#: A task's file, its units, and the bytes that they stand for.
Tag = tuple[File, Sequence[Unit], int]


def read_tasks(files: Iterable[File], options: Options, *, skips: bool) -> Iterator[tuple[Tag, Task]]:
    """Yield at least one task for each file."""
    for file in files:
        is_document, records = bool(file.format and file.format.is_document()), 0
        try:
            for number, (units, size) in enumerate(_batches(file, options)):
                decided = [file.decided.of(*each) for each in numbered(units, records)] if file.decided.spans else ()
                task = Task(file.source.name, units, not number, file.table, is_document, records, decided)
                yield (file, units, size), task
                records += sum(isinstance(unit, Record) for unit in units)
        except InputError as error:  # raised in its turn, after the faults of the records before it
            file.error = error
        yield (file, (), 0), Task(file.source.name, (), False, Table())
        if file.error and not skips:
            return


def sample(file: File, options: Options, records: int) -> Iterator[Sequence[Cell]]:
    """Yield the cells of a file's first records, and leave it to be read again. A fault is raised only then."""
    assert file.format
    with ExitStack() as opened, suppress(InputError):
        options = replace(options, needs_only_rows=True)
        document, size = open_as(file.format, _open_ahead(file, opened), file.source.name, options), 0
        for unit in islice((u for u in document.read() if isinstance(u, Piece) or u.cells or u.fault), records):
            if isinstance(unit, Record):
                yield unit.cells
            if (size := size + document.size(unit)) > _SAMPLE_BYTES:
                break


def read_units(file: File, options: Options) -> Iterator[Unit]:
    """Yield the units of a file as a run reads them, without touching the run's own reading of it."""
    copy = File(file.source, file.format, table=file.table)
    with closing(copy):
        for units, _ in _batches(copy, options):
            yield from units


def read_ahead(file: File, options: Options) -> Iterator[Unit]:
    """Yield all of a file's units, and leave it to be read again. A pipe is held in memory for that."""
    assert file.format
    with ExitStack() as opened, suppress(InputError):
        stream = None if file.pipe else _open_ahead(file, opened)
        if file.pipe:
            file.pipe.readall()
            stream = io.BufferedReader(file.pipe.again())
        assert stream
        yield from open_as(file.format, stream, file.source.name, options).read()


def _open_ahead(file: File, opened: ExitStack) -> Any:
    stream: Any = opened.enter_context(file.source.open())
    if stream.seekable():
        opened.callback(stream.seek, stream.tell())
        return stream
    file.opened.enter_context(opened.pop_all())
    file.pipe = _HashedPipe(stream, taken=bytearray())
    return io.BufferedReader(file.pipe)


def _batches(file: File, options: Options) -> Iterator[tuple[list[Unit], int]]:
    if not file.format or file.is_resumed:
        return
    stream: Any = None if file.pipe else file.opened.enter_context(file.source.open())
    pipe = file.pipe.again() if file.pipe else None if stream.seekable() else _HashedPipe(stream)
    options = replace(options, fields=options.fields.over(file.table.unread))
    source = io.BufferedReader(pipe) if pipe else stream
    file.document = document = open_as(file.format, source, file.source.name, options)
    held: list[Unit] = []
    size = characters = 0
    for unit in document.read():
        held.append(unit)
        size += document.size(unit)
        characters += len(unit.text) if isinstance(unit, Piece) else 0  # a compressed file has more than its size
        is_full = max(size, characters) >= _TASK_BYTES or len(held) >= _TASK_UNITS
        # A fault is handed on at once, so that a run which it stops reads no further.
        if is_full or (not isinstance(unit, Piece) and unit.fault):
            yield held, size
            held, size, characters = [], 0, 0
    file.encoding, file.input_sha256 = document.encoding, pipe.digest.hexdigest() if pipe else sha256(stream)
    yield held, size


def sha256(stream: Any) -> str:
    """Hash all of a seekable stream, and leave it where it was."""
    position = stream.tell()
    stream.seek(0)
    digest = hashlib.file_digest(stream, "sha256")
    stream.seek(position)
    return digest.hexdigest()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return sha256(file)


class _HashedPipe(io.RawIOBase):
    """A pipe cannot be read twice, so it is hashed on the way. It gives `head` first, and fills `taken`."""

    def __init__(self, stream: BinaryIO, head: bytes = b"", taken: bytearray | None = None) -> None:
        self._stream, self._head, self._taken, self.digest = stream, io.BytesIO(head), taken, hashlib.sha256()

    def again(self) -> "_HashedPipe":
        return _HashedPipe(self._stream, bytes(self._taken or b""))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._stream.read(len(buffer))
        if self._taken is not None:
            self._taken += data
        buffer[: len(data)] = data
        self.digest.update(data)
        return len(data)
