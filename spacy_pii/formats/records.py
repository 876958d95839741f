"""Rows and JSON values as their raw text and the cells in it, so that all that is not replaced stays byte for byte."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spacy_pii.cells import Cell, Edit

#: The most characters in one row, or one line of JSON Lines.
MAX_RECORD = 5_000_000
TOO_LONG = f"the record is longer than the limit of {MAX_RECORD:,} characters"


_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")


@dataclass(frozen=True, slots=True)
class Record:
    """A piece of a file, from `line` to `last_line`. The `raw` texts of a file's records add up to the file.

    `cuts` remove the dropped fields. `delimiter` is None in JSON. Headers, titles, blank lines and the brackets
    around a JSON array are not `is_data`. A record with a `fault` is broken, and has no text.
    """

    line: int
    last_line: int
    raw: str = ""
    cells: Sequence[Cell] = ()
    cuts: Sequence[Edit] = ()
    delimiter: str | None = None
    is_data: bool = True
    fault: str | None = None


def read_lines(chunks: Iterable[str]) -> Iterator[str | None]:
    """Each line with its line end. None stands for a line past the limit, and comes before the rest of it is read.

    >>> list(read_lines(["a\\r", "\\nb\\rc"]))
    ['a\\r\\n', 'b\\r', 'c']
    """
    held: list[str] = []
    size, carried = 0, ""
    for chunk in chunks:
        chunk = carried + chunk
        carried = "\r" * chunk.endswith("\r")  # its line feed may be in the next chunk
        for piece in _LINE.findall(chunk.removesuffix(carried)):
            was_too_long, size = size > MAX_RECORD, size + len(piece)
            if size <= MAX_RECORD:
                held.append(piece)
            elif not was_too_long:
                held = []
                yield None
            if piece[-1] in "\r\n":
                if held:
                    yield "".join(held)
                held, size = [], 0
    if size <= MAX_RECORD and (held or carried):
        yield "".join(held) + carried
