"""Rows and JSON values as their raw text and the cells in it, so that all that is not replaced stays byte for byte."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from spacy_pii.cells import Cell, Edit, apply_edits
from spacy_pii.errors import InputError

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
    #: How many attachments the cuts remove, because they cannot be read.
    left_out: int = 0

    def numbered_cells(self) -> Iterator[tuple[int, Cell]]:
        """Yield a row's cells with their columns, or another record's keys in their order."""
        if not self.delimiter:
            yield from enumerate((cell for cell in self.cells if cell.kind == "name"), 1)
            return
        column, position = 1, 0
        for cell in self.cells:  # empty cells are not listed
            column += self.raw.count(self.delimiter, position, cell.start)
            position = cell.end
            yield column, cell

    def error(self, file_name: str, fault: str) -> InputError:
        lines = f"{self.line}-{self.last_line}" if self.last_line > self.line else self.line
        return InputError(f"{file_name}:{lines}: {fault}.")


def splice(record: Record, edits: Sequence[Sequence[Edit]], write: Callable[[str, Cell, Sequence[Edit]], str]) -> str:
    """Return a record's raw text without its cuts, and with each edited cell as `write` makes it from its raw text."""
    written = (
        Edit(cell.start, cell.end, write(record.raw[cell.start : cell.end], cell, inside))
        for cell, inside in zip(record.cells, edits, strict=True)
        if inside and cell.kind != "context"
    )
    return apply_edits(record.raw, [*record.cuts, *written])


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
