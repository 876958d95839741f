"""The cells of a record, and edits to a text. Formats produce cells, and the engine answers with edits."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple
from unicodedata import normalize

#: A column's name, or the keys and array positions that lead to a JSON value.
FieldPath = tuple[str | int, ...]


class Edit(NamedTuple):
    """What takes the place of a stretch of text."""

    start: int
    end: int
    new: str


class Cell(NamedTuple):
    """A value, a name (a header or a key), or a cell above the header.

    `start` and `end` are its place in the record's raw text, with its quotes. `text` is what it says.
    """

    start: int
    end: int
    text: str
    path: FieldPath
    kind: Literal["value", "name", "title"] = "value"


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Make edits, in any order. One that lies inside another is void.

    >>> apply_edits("a,b,c", [Edit(2, 3, "B"), Edit(1, 3, ""), Edit(4, 5, "C")])
    'a,C'
    """
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end, edit.new)):
        if edit.start >= position:
            pieces += [text[position : edit.start], edit.new]
            position = edit.end
    return "".join([*pieces, text[position:]])


def keys_of(path: FieldPath) -> tuple[str, ...]:
    """A path without its array positions."""
    return tuple([key for key in path if isinstance(key, str)])


def name_of(path: FieldPath) -> str:
    """The form in which names are compared.

    >>> name_of(("Patient ", "phones", 0))
    'patient.phones'
    """
    return _name(keys_of(path))


@lru_cache(maxsize=4096)
def _name(keys: tuple[str, ...]) -> str:
    return ".".join(" ".join(normalize("NFKC", key).casefold().split()) for key in keys)
