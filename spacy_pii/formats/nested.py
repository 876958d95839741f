"""A file inside another, such as an attachment, read and written by its own format."""

import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import Any, BinaryIO

from spacy_pii.detect.fields.roles import Fields
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Format, Piece, Unit

MAX_DEPTH = 3
#: A grey box in Base64, large enough to be seen where nothing gives its size.
GREY_GIF = (
    "R0lGODdhYAAwAIEAAMDAwAAAAAAAAAAAACwAAAAAYAAwAEAIbwABCBxIsKDBgwgTKlzIsKHDhxAjSpxIsaLFixgzatzIsaPHjyBD"
    "ihxJsqTJkyhTqlzJsqXLlzBjypxJs6bNmzhz6tzJs6fPn0CDCh1KtKjRo0iTKl3KtKnTp1CjSp1KtarVq1izat3KtavXrzADAgA7"
)


def read_whole(stream: BinaryIO, file_name: str, megabytes: int) -> bytes:
    """Read a file that must be held in memory, or refuse it if it is too large."""
    data = stream.read(megabytes * 1_000_000 + 1)
    if len(data) > megabytes * 1_000_000:
        raise InputError(f"{file_name} is larger than the limit of {megabytes} MB. Split it.")
    return data


class Nested:
    """The outer format yields `units` among its own, and calls `write` when their turn comes."""

    def __init__(self, outer: Format[Any], inner: Format[Any], units: list[Unit], place: str) -> None:
        self._outer, self.inner, self._read = outer, inner, units
        self.units = [
            unit._replace(place=f"{place}, {unit.place}" if unit.place else place) if isinstance(unit, Piece) else unit
            for unit in units
        ]

    def write(self, edited: Iterator[tuple[Any, Edits]]) -> bytes:
        """Take this file's units from `edited`, and return its new bytes. What it leaves out counts for the outer."""
        target = io.BytesIO()
        self.inner.write([(unit, next(edited)[1]) for unit in self._read], target)
        self._outer.left_out.update(self.inner.left_out)
        return target.getvalue()

    def unpack(self, written: bytes) -> Iterator[str]:
        return self.inner.unpack(io.BytesIO(written))


def read_nested(outer: Format[Any], name: str, data: bytes, place: str, encoding: str | None = None) -> Nested | None:
    """Read a file by the ending of its `name`. Return None if it cannot be read: leave it out then, and count it.

    `place` stands for the file in messages and spans, so it holds no data.
    """
    from spacy_pii.formats.registry import FORMATS  # the registry imports the formats that call this

    format = next((each for each in FORMATS.values() if each.claims(PurePath(name))), None)
    depth = outer.options.depth + 1
    if format is None or depth > MAX_DEPTH:
        return None
    options = replace(outer.options, encoding=encoding, delimiter=None, header_line=None, fields=Fields(), depth=depth)
    try:
        inner = format(io.BytesIO(data), f"{outer.file_name} ({place})", options)
        units = list(inner.read())
    except InputError:
        return None
    if any(not isinstance(unit, Piece) and unit.fault for unit in units):
        return None
    return Nested(outer, inner, units, place)
