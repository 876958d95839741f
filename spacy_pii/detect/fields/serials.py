"""Dates that a table holds as numbers: a spreadsheet's days, or Unix seconds or milliseconds."""

import re
from datetime import date, timedelta
from typing import NamedTuple

#: By the number of digits: the first day, and the units in a day.
_SCALES = {5: (date(1899, 12, 30), 1), 10: (date(1970, 1, 1), 86_400), 13: (date(1970, 1, 1), 86_400_000)}
_COMPACT_DATE = re.compile(r"(?:19[0-9]|20[0-9])[0-9][01][0-9][0-3][0-9]")


class Serial(NamedTuple):
    """A number and the day that it stands for, which is moved like any other date."""

    number: int
    day: date
    per_day: int

    def moved_to(self, replacement: str) -> str:
        """The number for the day's replacement, at the same time of day; or the replacement, if it is no date."""
        try:
            return str(self.number + (date.fromisoformat(replacement) - self.day).days * self.per_day)
        except ValueError:
            return replacement


def read_serial(value: str) -> Serial | None:
    """The day of a number that is known to be a date.

    >>> serial = read_serial("44197")
    >>> str(serial.day), serial.moved_to("2020-12-01")
    ('2021-01-01', '44166')
    """
    if len(value) not in _SCALES or not re.fullmatch(r"[1-9][0-9]*", value) or _COMPACT_DATE.match(value):
        return None
    first, per_day = _SCALES[len(value)]
    return Serial(int(value), first + timedelta(int(value) // per_day), per_day)
