"""The values of a segment, typed by the standard's tables, which hl7apy holds."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Self

from spacy_pii.cells import Column
from spacy_pii.lang import DEFAULT_LANG
from spacy_pii.lang.names import lexicon

KEEP, KEY, TEXT, CODE = Column("keep"), Column("key"), Column("text"), Column("code")
#: The data of a file inside a message.
ATTACHMENT = Column("drop")
HEADERS = ("MSH", "BHS", "FHS")

_PROVIDER = {1: "ID", 2: "PERSON", 3: "PERSON", 4: "PERSON"}
#: The labels of a data type's components.
_LABELS = {
    "XPN": dict.fromkeys((1, 2, 3, 15), "PERSON"),
    **dict.fromkeys(("XCN", "PPN", "CNN"), _PROVIDER),
    "XAD": {1: "ADDRESS", 2: "ADDRESS", 5: "POSTCODE", 10: "ID", 19: "PERSON"}
    | dict.fromkeys((3, 4, 8, 9), "LOCATION"),
    "XTN": dict.fromkeys((1, 4, 6, 7, 8, 11, 12), "PHONE"),
    "XON": {1: "ORG", 3: "ID", 10: "ID"},
    **{kind: {1: "ID"} for kind in ("CX", "EI", "DLN", "AUI", "PLN", "RP")},
}
_OLD_TYPES = {"PN": "XPN", "AD": "XAD", "TN": "XTN", "CN": "XCN", "CK": "CX"}
_CODED, _DATES, _PROSE = ("CE", "CWE", "CNE", "CF"), ("TS", "DT", "DTM"), ("ST", "TX", "FT")
_ID_NAME = re.compile(r"SSN|(?<!SUB)(?<!VERSION)_ID$|(?<!LOT)_NUMBER$|_CERT_|(?:PLACER|FILLER)_FIELD|FILE_NAME")
_TIME = r"(?:\d\d){0,3}(?:\.\d{1,4})?"
_DATE = re.compile(rf"\s*(\d{{4}}(?:(?:0[1-9]|1[0-2])(?:[0-3]\d)?)?)(?:(?<=\d{{8}}){_TIME})?(?:[-+]\d{{4}})?\s*")
_DAY = re.compile(r"(?:19|20)\d{6}")
_WITH_MINUTES = len("YYYYMMDDHHMM")
_TOKEN = re.compile(r"[^\s@]{1,64}")
_NAME = re.compile(r"[^\W\d_]{2,}(?:[ '-][^\W\d_]+)?")


class Delimiters(NamedTuple):
    field: str = "|"
    component: str = "^"
    repetition: str = "~"
    escape: str = "\\"
    subcomponent: str = "&"

    def after(self, segment: str) -> Self:
        """Return the delimiters that a header segment declares. After any other, they stay."""
        marks = re.match(r"(?:MSH|BHS|FHS)([^\w\s]{5})", segment)
        return type(self)(*marks[1]) if marks and len(set(marks[1])) == 5 else self


class Value(NamedTuple):
    """A stretch between delimiters, or the day of a time. Its `place` is its field, repetition and component."""

    start: int
    end: int
    column: Column
    place: tuple[int, int, int]


@cache
def _tables() -> tuple[dict[str, tuple[str, str]], frozenset[str]]:
    """The type and the name of each field and component, and the segments. Version 2.5 has those withdrawn later."""
    from hl7apy import v2_5, v2_8_2

    tables = (table for version in (v2_5, v2_8_2) for table in (version.FIELDS, version.DATATYPES))
    types = {
        place: (entry[2], entry[3] or "") for table in tables for place, entry in table.items() if entry[2] != "WD"
    }
    return types, frozenset([*v2_5.SEGMENTS, *v2_8_2.SEGMENTS])


def is_standard(name: str) -> bool:
    return name in _tables()[1]


def values(segment: str, marks: Delimiters) -> Iterator[Value]:
    """Yield all that a segment holds but its name and its delimiters. A line that is no segment has untyped fields.

    >>> [(value.start, value.column.label) for value in values("NK1||DAY^JO", Delimiters())]
    [(5, 'PERSON'), (9, 'PERSON')]
    """
    fields = list(_split(segment, 0, marks.field))
    name = fields[0][1] if len(fields) > 1 and re.fullmatch(r"[A-Z][A-Z\d]{2}", fields[0][1]) else ""
    is_header = name in HEADERS
    for number, (start, field) in enumerate(fields, is_header):
        if (name and not start) or (is_header and number == 2 and not any(map(str.isalnum, field))):
            continue
        kind, title = _tables()[0].get(f"{name}_{number}", ("", ""))
        if (name, number) == ("OBX", 5):
            kind = _OLD_TYPES.get(fields[2][1], fields[2][1])
        for repetition, (at, text) in enumerate(_split(field, start, marks.repetition)):
            components = list(_split(text, at, marks.component))
            own_kind = _kind(kind, [text for _, text in components])
            for position, (at, text) in enumerate(components, 1):
                is_name = not kind and _is_name([text for _, text in components[max(0, position - 2) : position + 1]])
                for inner, (at_leaf, leaf) in enumerate(_split(text, at, marks.subcomponent), 1):
                    if not any(map(str.isalnum, leaf)):
                        continue
                    column = _column(leaf, own_kind, title, (position, inner), has_code=bool(components[0][1]))
                    if is_name and _NAME.fullmatch(leaf):
                        column = Column("personal", "PERSON")
                    day = _DATE.fullmatch(leaf) if column.label == "DATE" else None
                    first, last = day.span(1) if day else (0, len(leaf))
                    yield Value(at_leaf + first, at_leaf + last, column, (number, repetition, position))


def _split(text: str, start: int, mark: str) -> Iterator[tuple[int, str]]:
    for piece in text.split(mark):
        yield start, piece
        start += len(piece) + 1


def _kind(kind: str, components: list[str]) -> str:
    """A plain code may come with its description. A given name in place of a code's system shows a misplaced person."""
    if kind not in (*_CODED, "ID", "IS") or len(components) < 2:
        return kind
    given = "".join(components[2:3]).partition(" ")[0]
    return "XCN" if len(given) > 3 and _NAME.fullmatch(components[1]) and _is_listed(given) else "CWE"


def _is_listed(word: str) -> bool:
    return len(word) > 2 and lexicon(DEFAULT_LANG).has(word.lower())


def _is_name(neighbours: list[str]) -> bool:
    """Whether components of no known type, as in DAY^HOPE, are a name. One word alone tells the model too little."""
    words = [word for word in neighbours if _NAME.fullmatch(word)]
    return len(words) > 1 and any(map(_is_listed, words))


def _column(text: str, kind: str, title: str, positions: tuple[int, ...], *, has_code: bool) -> Column:
    """Descend from a field's type to that of a value. Senders misplace values, so one that does not fit is examined."""
    is_day = bool((date := _DATE.fullmatch(text)) and _DAY.fullmatch(date[1]))
    is_time = is_day and len(text) >= _WITH_MINUTES
    if re.search("BIRTH_PLACE|COUNTY|ACCIDENT_LOCATION", title) and positions[0] <= 2:
        return Column("personal", "ADDRESS" if "ACCIDENT" in title else "LOCATION")
    for position in positions:
        if label := _LABELS.get(kind, {}).get(position):
            return KEY if label == "ID" else Column("personal", "EMAIL" if "@" in text else label)
        if kind == "ED" and position == 5:
            return ATTACHMENT
        if kind in _CODED and position <= 8 and not is_time:
            if position in (2, 5):
                return CODE if has_code else TEXT
            return KEEP if _TOKEN.fullmatch(text) else TEXT
        if kind == "HD" and position == 1 and "FACILITY" in title:
            return Column("personal", "ORG")
        if kind in _DATES and position == 1:
            break
        if inner := _tables()[0].get(f"{kind}_{position}"):
            kind, title = inner
        elif position > 1:
            kind = title = ""
    is_misplaced_date = is_time or (is_day and kind != "NM" and not _ID_NAME.search(title))
    if is_misplaced_date or (kind in _DATES and any(map(str.isdecimal, text))):
        return Column("personal", "DATE", "birth_date" if "BIRTH" in title else None)
    if re.match(
        "PREFIX|SUFFIX|DEGREE|SOFTWARE_(?:CERTIFIED|BINARY)|PROFESSIONAL|UNIVERSAL_ID|REFERENCES_RANGE|OBSERVATION_SUB",
        title,
    ):
        return KEEP if _TOKEN.fullmatch(text) else TEXT
    if (kind == "ST" and _ID_NAME.search(title)) or (not kind and re.fullmatch(r"[A-Z]{0,4}-?\d{6,}", text)):
        return KEY
    is_prose = not kind or kind in _PROSE or kind in _DATES or not _TOKEN.fullmatch(text)
    return TEXT if is_prose else KEEP
