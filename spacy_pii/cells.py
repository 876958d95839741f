"""Cells, their columns, and edits to a text. Formats produce cells, and the engine answers with edits."""

from collections.abc import Iterable, Mapping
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


ColumnKind = Literal[
    "subject",
    "key",
    "personal",
    "position",
    "code",
    "category",
    "description",
    "measure",
    "text",
    "keep",
    "drop",
    "undecided",
]


class Column(NamedTuple):
    """What is done with all the cells of a column or a JSON path. docs/tables.md describes the kinds."""

    kind: ColumnKind
    #: The `label` and the `kind` of the findings in a "personal" column.
    label: str | None = None
    detail: str | None = None
    day_first: bool | None = None
    #: How to make a value coarser instead of replacing it, such as "year" or "band:10".
    generalise: str | None = None
    reason: str = ""


#: The `detail` of a key whose leading zeros stay, and are no part of it.
PADDED = "padded"


class Table(NamedTuple):
    """The columns of a table, by `name_of` their paths. If it `is_planned`, any other stops the run."""

    columns: Mapping[str, Column] = {}
    is_planned: bool = False
    #: For each column whose name is itself personal, that name with a star in its place.
    shown: Mapping[str, str] = {}

    def is_schema(self, path: FieldPath) -> bool:
        """Whether a header or a key is the name of a column, and no data."""
        return name_of(path) in self.columns and name_of(path) not in self.shown

    @property
    def unread(self) -> dict[str, str]:
        """The columns that are kept or dropped without being examined, with that role."""
        return {name: column.kind for name, column in self.columns.items() if column.kind in ("keep", "drop")}


class Cell(NamedTuple):
    """A value, a name (a header or a key), or a cell above the header.

    `start` and `end` are its place in the record's raw text, with its quotes. `text` is what it says.
    A "context" cell has no place: it gives the record's subject, or one of their names, from elsewhere.
    """

    start: int
    end: int
    text: str
    path: FieldPath
    kind: Literal["value", "name", "title", "context"] = "value"
    #: A decision that the format has made already.
    column: Column | None = None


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


@lru_cache(maxsize=4096)
def keys_of(path: FieldPath) -> tuple[str, ...]:
    """A path without its array positions."""
    return tuple([key for key in path if isinstance(key, str)])


@lru_cache(maxsize=4096)
def name_of(path: FieldPath) -> str:
    """The form in which names are compared.

    >>> name_of(("Patient ", "phones", 0))
    'patient.phones'
    """
    return ".".join(" ".join(normalize("NFKC", key).casefold().split()) for key in keys_of(path))
