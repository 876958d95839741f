"""Dates whose year, month and day are fields of their own, as in `dob.year` or `birth_month`."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from spacy_pii.cells import Cell, FieldPath, keys_of
from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.header_words import header_words
from spacy_pii.text.words import split

_SHAPES = [re.compile(shape) for shape in (r"[12][0-9]{3}|[0-9]{2}", r"[0-9]{1,2}|[^\W\d_]{3,10}", r"[0-9]{1,2}")]
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)")


class Part(NamedTuple):
    """A cell with a date's year, month or day (`unit` 0, 1 or 2). `day` is None if the cells make no date."""

    unit: int
    value: str
    kind: str | None
    day: date | None = None

    def moved_to(self, new: str) -> str:
        """This part of the date's replacement, or all of a tag or a mask."""
        moved = _ISO.fullmatch(new)
        return moved[self.unit + 1].lstrip("" if self.value.startswith("0") else "0") if moved else new


def read_parts(cells: Iterable[Cell]) -> dict[Cell, Part]:
    """Each cell that holds a part of a date."""
    groups: dict[tuple[FieldPath, str], dict[Cell, Part]] = {}
    for cell in cells:
        if cell.kind == "value" and (named := _named(keys_of(cell.path)[-2:])):
            stem, unit, kind = named
            value = cell.text[slice(*headers.core(cell.text))]
            if _SHAPES[unit].fullmatch(value) and not headers.says_nothing(value):
                groups.setdefault((cell.path[:-1], stem), {})[cell] = Part(unit, value, kind)
    parts: dict[Cell, Part] = {}
    for group in groups.values():
        day = _day(list(group.values()))
        parts |= {cell: part._replace(day=day) for cell, part in group.items()}
    return parts


@lru_cache(maxsize=4096)
def _named(keys: tuple[str, ...]) -> tuple[str, int, str | None] | None:
    """What a key says besides its unit, the unit, and the kind of date."""
    words = split(keys[-1][-80:]) if keys else []
    units = [word for word in words if word in header_words().date_units]
    if len(units) != 1:
        return None
    stem = " ".join(word for word in words if word not in units)
    meaning = headers.meaning((stem,) if stem else keys[:-1])
    return (stem, header_words().date_units[units[0]], meaning.kind) if meaning and meaning.label == "DATE" else None


def _day(parts: list[Part]) -> date | None:
    """A missing day is the middle of its month, and a missing year a leap year."""
    values = {part.unit: part.value for part in parts}
    if len(values) < len(parts) or len(values.get(0, "2000")) < 4:
        return None
    try:
        return date(int(values.get(0, 2000)), int(values[1]), int(values.get(2, 15)))
    except (KeyError, ValueError):
        return None
