"""Records such as {"name": "mrn", "value": "48213"}, in which one value is the header of another."""

from collections.abc import Sequence
from functools import lru_cache

from spacy_pii.cells import Cell, FieldPath, keys_of
from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.header_words import header_words
from spacy_pii.text.words import split

_MAX_NAME = 80


def as_keyed(cells: Sequence[Cell]) -> dict[Cell, Cell]:
    """The cells of each pair, as they would be if its name were a key.

    >>> cells = [Cell(0, 3, "mrn", ("name",)), Cell(4, 9, "48213", ("value",))]
    >>> [(cell.kind, cell.path) for cell in as_keyed(cells).values()]
    [('value', ('mrn',)), ('name', ('mrn',))]
    """
    names: dict[FieldPath, list[Cell]] = {}
    values = [cell for cell in cells if cell.kind == "value" and cell.path]
    if header_words().holding.isdisjoint(_last_word(key) for cell in values for key in cell.path):
        return {}
    for cell in values:
        if _last_word(cell.path[-1]) in header_words().naming and len(cell.text) <= _MAX_NAME and split(cell.text):
            names.setdefault(cell.path[:-1], []).append(cell)
    keyed = {}
    for cell in values if names else ():
        path = cell.path
        at = next((i for i in reversed(range(len(path))) if _last_word(path[i]) in header_words().holding), None)
        if at is None or path[:at] not in names:
            continue
        name = max(names[path[:at]], key=lambda name: bool(headers.meaning((name.text,))))
        if not headers.meaning(keys_of(path)):
            keyed[cell] = cell._replace(path=(*path[:at], name.text, *path[at + 1 :]))
        if _names_a_setting(name):
            keyed[name] = name._replace(path=(*path[:at], name.text), kind="name")
    return keyed


@lru_cache(maxsize=4096)
def _last_word(key: str | int) -> str:
    return "".join(split(key[-_MAX_NAME:])[-1:]) if isinstance(key, str) else ""


def _names_a_setting(name: Cell) -> bool:
    """A chart's {"name": "Okafor", "value": 3} has the same form, so a name is a person's until something says not."""
    words, above = split(name.text), keys_of(name.path)[-2:-1]
    if headers.is_header_word(name.text) or all(
        word in header_words().technical or headers.is_header_word(word) for word in words
    ):
        return True
    is_listed = bool(above) and _last_word(above[0]) in header_words().settings
    return " " not in name.text and (is_listed or words[0] == "x" or bool(headers.meaning((name.text,))))
