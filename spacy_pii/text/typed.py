"""Numbers, dates and ids that have a type, as the text that a file would hold, and back."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from spacy_pii.errors import InputError

JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


def as_text(value: Any) -> str | None:
    """Return the text to examine, or None for a value that says nothing about a person, such as a null or a flag.

    >>> as_text(date(1984, 3, 9)), as_text(Decimal("1E+3")), as_text(float("nan"))
    ('1984-03-09', '1000', None)
    """
    if isinstance(value, str):
        return str.__str__(value)
    if value is None or isinstance(value, bool | time | timedelta):
        return None
    if isinstance(value, int | float | Decimal):
        number = Decimal(repr(float(value)) if isinstance(value, float) else value)
        return f"{number:f}" if number.is_finite() else None
    if isinstance(value, date | UUID):
        return value.isoformat() if isinstance(value, date) else str(value)
    raise InputError(f"A value of the type {type(value).__name__} cannot be examined. Convert it, or leave it out.")


def as_type_of(old: Any, text: str) -> Any:
    """Return the new text as a value like `old`, or as it is if it is none, as a tag is no date.

    >>> as_type_of(date(1984, 3, 9), "1984-05-20"), as_type_of(4711, "0815"), as_type_of(4711, "<ID_1>")
    (datetime.date(1984, 5, 20), 815, '<ID_1>')
    """
    try:
        if isinstance(old, datetime):  # the day moves, and the clock and its zone stay
            new = datetime.fromisoformat(text)
            return old.replace(year=new.year, month=new.month, day=new.day)
        if isinstance(old, date):
            return date.fromisoformat(text)
        if isinstance(old, UUID):
            return UUID(text)
        for kind in (int, float, Decimal):
            if isinstance(old, kind) and re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", text):
                return kind(text)
    except ValueError:
        pass
    return text
