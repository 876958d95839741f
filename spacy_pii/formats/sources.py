"""The files that a command reads, and where each one's result goes."""

import io
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from spacy_pii.errors import InputError, SettingError


@dataclass(frozen=True)
class Source:
    """A file, or standard input. `relative` is its place in an output folder. One with a `fault` is never opened."""

    path: Path | None
    relative: Path
    fault: str | None = None

    @property
    def name(self) -> str:
        return "standard input" if self.path is None else str(self.path)

    @property
    def error(self) -> InputError | None:
        return InputError(f"{self.name} {self.fault}.") if self.fault else None

    def open(self) -> AbstractContextManager[BinaryIO]:
        return nullcontext(sys.stdin.buffer) if self.path is None else self.path.open("rb")


def list_sources(paths: Sequence[Path], *, skips: bool = False) -> list[Source]:
    """The named files and those in the named folders, without hidden ones. No path, or ``-``, is standard input.

    What cannot be read is an error or, with `skips`, a source with a fault.
    """
    sources: list[Source] = []
    hidden: list[Path] = []
    for path in paths or [Path("-")]:
        if path == Path("-"):
            sources.append(Source(None, Path("stdin.txt")))
        elif path.is_dir():
            prefix = path.resolve().name if len(paths) > 1 else ""
            inside = [Source(file, prefix / file.relative_to(path), fault) for file, fault in _walk(path, hidden)]
            if not inside:
                raise InputError(f"{path} has no files.")
            sources += inside
        elif os.path.lexists(path):
            sources.append(Source(path, Path(path.name), _fault(path)))
        else:
            raise InputError(f"{path} does not exist.")
    if not skips and (error := next((source.error for source in sources if source.fault), None)):
        raise error
    if hidden:
        warnings.warn(f"Left out {len(hidden)} hidden file(s) or folder(s).", stacklevel=2)
    return sources


def _walk(folder: Path, hidden: list[Path]) -> Iterator[tuple[Path, str | None]]:
    for name in sorted(os.listdir(folder)):
        path = folder / name
        if name.startswith("."):
            hidden.append(path)
        elif fault := _fault(path):
            yield path, fault
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path, hidden)
        else:
            yield path, None if path.is_file() else "is not a regular file"


def _fault(path: Path) -> str | None:
    if os.access(path, os.R_OK):
        return None
    return "is a link that leads nowhere" if os.path.islink(path) and not os.path.exists(path) else "may not be read"


def check_output(output: Path | None, paths: Sequence[Path], sources: Sequence[Source], *, folder: bool) -> None:
    """Refuse an output that would overwrite an input, or merge two."""
    if output is None:
        if folder:
            raise SettingError("A folder or several files need an output folder: give it with -o.")
        return
    if output.exists():
        for source in sources:
            if output.is_file() and not source.fault and _is_same_file(source, output):
                raise InputError(f"{output} is an input, and an input is never overwritten.")
    if any(path.is_dir() and output.resolve().is_relative_to(path.resolve()) for path in paths):
        raise InputError(f"{output} lies inside an input folder. Choose a place outside it.")
    if folder and output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists. Name a new or empty folder.")
    if folder and len({source.relative for source in sources}) < len(sources):
        raise InputError("Two inputs have the same name, so one result would overwrite the other.")


def _is_same_file(source: Source, path: Path) -> bool:
    try:
        return os.path.samestat(source.path.stat() if source.path else os.fstat(sys.stdin.fileno()), path.stat())
    except io.UnsupportedOperation:  # standard input is no file at all
        return False
