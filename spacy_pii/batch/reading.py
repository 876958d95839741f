"""A run's files as a stream of tasks."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from spacy_pii.batch.processor import Task
from spacy_pii.batch.tally import Tally
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Format, Options, Piece, Unit
from spacy_pii.formats.sources import Source

_TASK_BYTES = 20_000
_TASK_UNITS = 200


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
    tally: Tally = field(default_factory=Tally)
    opened: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        self.document = None
        self.opened.close()


#: A task's file, its units, and the bytes that they stand for.
Tag = tuple[File, Sequence[Unit], int]


def read_tasks(files: Iterable[File], options: Options, *, skips: bool) -> Iterator[tuple[Tag, Task]]:
    """Yield at least one task for each file."""
    for file in files:
        try:
            for number, (units, size) in enumerate(_batches(file, options)):
                yield (file, units, size), Task(file.source.name, units, not number)
        except InputError as error:  # raised in its turn, after the faults of the records before it
            file.error = error
        yield (file, (), 0), Task(file.source.name, (), False)
        if file.error and not skips:
            return


def _batches(file: File, options: Options) -> Iterator[tuple[list[Unit], int]]:
    if not file.format or file.is_resumed:
        return
    stream: Any = file.opened.enter_context(file.source.open())
    pipe = None if stream.seekable() else _HashedPipe(stream)
    file.document = document = file.format(io.BufferedReader(pipe) if pipe else stream, file.source.name, options)
    held: list[Unit] = []
    size = 0
    for unit in document.read():
        held.append(unit)
        size += document.size(unit)
        # A fault is handed on at once, so that a run which it stops reads no further.
        if size >= _TASK_BYTES or len(held) >= _TASK_UNITS or (not isinstance(unit, Piece) and unit.fault):
            yield held, size
            held, size = [], 0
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
    """A pipe cannot be read twice, so it is hashed on the way."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.digest = stream, hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self.digest.update(data)
        return len(data)
