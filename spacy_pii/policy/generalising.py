"""Make a value coarser: a date its year, a postcode its prefix, a number its band, and a position its grid point."""

import re
from datetime import date
from decimal import Decimal

from spacy_pii.cells import Column
from spacy_pii.detect.fields.serials import read_serial
from spacy_pii.lang import Lang
from spacy_pii.policy import ages
from spacy_pii.settings.policy import Policy
from spacy_pii.text.dates import read, tokenise

_NUMBER = re.compile(r"[-+]?\d{1,15}(?:[.,]\d{1,20})?")


def generalise(value: str, column: Column, policy: Policy, lang: Lang) -> str | None:
    """Return the coarser value, or None if the value is not of the kind that can be made so.

    >>> from spacy_pii.lang import DEFAULT_LANG
    >>> cases = {"year": "3 May 1961", "prefix:3": "02155", "band:10": "47", "grid:0.1": "-71.1516"}
    >>> [generalise(value, Column("text", generalise=how), Policy(), DEFAULT_LANG) for how, value in cases.items()]
    ['1961', '021', '40-49', '-71.2']
    """
    how, _, size = (column.generalise or "").partition(":")
    limit = policy.group_ages_from
    if how == "prefix":
        return value[: int(size)].rstrip()
    if how == "year":
        year = _year(value, lang)
        if year and limit and column.detail == "birth_date":
            return ages.capped(year, lang, policy.as_of or date.today(), limit)
        return year
    if not _NUMBER.fullmatch(value) or (how == "band" and re.search(r"[1-9]\d{0,2}[.,]\d{3}$", value)):
        return None  # 52,000 and 52.000 may each be fifty-two, or as many thousands
    number, step = Decimal(value.replace(",", ".")), Decimal(size)
    if how == "grid":
        return str(round(number / step) * step).replace(".", "," if "," in value else ".")
    if limit and column.label == "AGE" and number >= limit:
        return f"{limit}+"
    low = int(number - (number % step + step) % step)
    return f"{low}-{low + int(step) - 1}"


def _year(value: str, lang: Lang) -> str | None:
    if serial := read_serial(value):
        return str(serial.day.year)
    years = [reading.fields["y"] for reading in read(value, tokenise(value, lang), lang) if "y" in reading.fields]
    return years[0].text if len(years) == 1 else None
