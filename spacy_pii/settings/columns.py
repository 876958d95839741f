"""A column's decision as it is written in a plan, such as "DATE day-first year"."""

import re
from typing import Any, get_args

from spacy_pii.cells import Column, ColumnKind
from spacy_pii.errors import SettingError

_KINDS = [kind for kind in get_args(ColumnKind) if kind not in ("personal", "undecided")]
_ORDERS = {"day-first": True, "month-first": False}
_GENERALISATION = re.compile(r"year|(?:prefix|band):[1-9]\d{0,8}|grid:(?=.*[1-9])\d{1,2}(?:\.\d{1,6})?")
_DETAIL = re.compile(r"\(([a-z_.]{1,40})\)")


def read_column(text: str, where: str) -> Column:
    """Read a decision. `where` names it in a message.

    >>> write_column(read_column("DATE (birth_date), year", "dob"))
    'DATE (birth_date) year'
    """
    first, *others = text.replace(",", " ").split() or [""]
    if first == "undecided":
        raise SettingError(f'{where} is undecided. Give it a kind, such as "DATE day-first", "key" or "text".')
    if first not in _KINDS and not re.fullmatch(r"[A-Z][A-Z\d_]*", first):
        raise SettingError(f"{where} must begin with a LABEL, or with one of {', '.join(_KINDS)}.")
    given: dict[str, Any] = {"kind": first} if first in _KINDS else {"kind": "personal", "label": first}
    for word in others:
        entry: dict[str, Any] = {}
        if word in _ORDERS:
            entry = {"day_first": _ORDERS[word]}
        elif _DETAIL.fullmatch(word):
            entry = {"detail": word[1:-1]}
        elif _GENERALISATION.fullmatch(word) and first not in ("keep", "drop"):
            entry = {"generalise": word}
        if entry.keys() <= given.keys():
            raise SettingError(
                f"{where} can add day-first or month-first, and one of year, prefix:3, band:10 and grid:0.1."
            )
        given |= entry
    return Column(**given, reason="the plan says so")


def write_column(column: Column) -> str:
    order = next((word for word, day_first in _ORDERS.items() if day_first == column.day_first), None)
    words = column.label or column.kind, column.detail and f"({column.detail})", order, column.generalise
    return " ".join(filter(None, words))
