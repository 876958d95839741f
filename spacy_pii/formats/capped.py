"""A format whose parsers are written in C, run in a child process."""

import io
import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, BinaryIO

from spacy_pii.formats import child
from spacy_pii.formats.base import Edits, Format, Options, Unit


def open_as(format: type[Format[Any]], stream: BinaryIO, file_name: str, options: Options) -> Format[Any]:
    """Open a file, under the cap if its format needs that. A file inside such a file shares its cap."""
    if format.needs_cap and not child.is_child():
        return _Capped(format, stream, file_name, options)
    return format(stream, file_name, options)


class _Capped(Format[Unit]):
    """Between two steps, the open file is held here as a pickle, so that one child serves any number of files."""

    def __init__(self, format: type[Format[Any]], stream: BinaryIO, file_name: str, options: Options) -> None:
        super().__init__(stream if stream.seekable() else io.BytesIO(stream.read()), file_name, options)
        self._format, self._state, self._size = format, b"", 0

    def read(self) -> Iterator[Unit]:
        for unit, size in self._run(partial(_read, self._format, self.file_name, self.options)):
            self._size = size
            yield unit

    def size(self, unit: Unit) -> int:
        return self._size

    def write(self, edited: Iterable[tuple[Unit, Edits]], target: BinaryIO) -> None:
        following = partial(next, iter(edited), None)
        [left_out] = self._run(_write, output=partial(_access, target), following=following, renamed=self.renamed)
        self.left_out.update(left_out)

    def unpack(self, output: BinaryIO) -> Iterator[str]:
        return self._run(_unpack, output=partial(_access, output))

    def _run(self, job: Callable[[], Iterator[Any]], **lent: Callable[..., Any]) -> Iterator[Any]:
        lent |= {"input": partial(_access, self.stream), "load": lambda: self._state, "save": self._save}
        return child.run(self.file_name, job, lent)

    def _save(self, state: bytes) -> None:
        self._state = state


def _access(stream: BinaryIO, method: str, position: int = 0, argument: Any = None) -> Any:
    if method == "size":
        return stream.seek(0, io.SEEK_END)
    stream.seek(position)
    return getattr(stream, method)(argument)


# The rest runs in the child.


def _read(format: type[Format[Any]], file_name: str, options: Options) -> Iterator[tuple[Unit, int]]:
    document = format(_Stream("input"), file_name, options)
    yield from ((unit, document.size(unit)) for unit in document.read())
    child.ask("save", pickle.dumps(document))


def _write() -> Iterator[object]:
    def edited() -> Iterator[tuple[Unit, Edits]]:
        while pair := child.ask("following"):
            child.start_step()
            yield pair

    document, target = pickle.loads(child.ask("load")), _Stream("output")
    document.renamed = partial(child.ask, "renamed")
    document.write(edited(), target)
    target.flush()
    child.ask("save", pickle.dumps(document))
    yield document.left_out


def _unpack() -> Iterator[str]:
    yield from pickle.loads(child.ask("load")).unpack(_Stream("output"))


class _Stream(io.BufferedRandom):
    """One of the parent's streams, so that no copy of a document is held in memory or put on disk."""

    def __init__(self, name: str) -> None:
        super().__init__(_RawStream(name))
        self._name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stream, (self._name,)

    def __del__(self) -> None:
        """Write nothing more: the parent may be at another job by now."""


class _RawStream(io.RawIOBase):
    def __init__(self, name: str) -> None:
        self._ask = partial(child.ask, name)
        self._position: int = 0
        self._size: int = self._ask("size")

    def readable(self) -> bool:
        return True

    writable = seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self._size)[whence]) < 0:
            raise OSError("Cannot seek before the start.")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._ask("read", self._position, len(buffer)) if self._position < self._size else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def write(self, data: Any) -> int:
        count: int = self._ask("write", self._position, bytes(data))
        self._position += count
        self._size = max(self._size, self._position)
        return count
