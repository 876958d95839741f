"""Edits to a JSON string or number as it is written."""

import json
import re
from collections.abc import Sequence

from spacy_pii.cells import Edit, apply_edits
from spacy_pii.text.typed import JSON_NUMBER

_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_LINE_BREAKERS = {0x85: r"\u0085", 0x2028: r"\u2028", 0x2029: r"\u2029"}


def places(raw: str) -> Sequence[int]:
    """Where each character of a string is written, and then its closing quote."""
    return [match.start() for match in _CHARACTER.finditer(raw, 1)] if "\\" in raw else range(1, len(raw))


def write_value(raw: str, edits: Sequence[Edit], *, ascii_only: bool) -> str:
    """A string or a number with edits made to its text. Other escapes stay, and a number stays one if it can.

    >>> write_value("4711", [Edit(0, 4, "8302")], ascii_only=False), write_value("47", [Edit(0, 2, "**")], ascii_only=0)
    ('8302', '"**"')
    """
    if not raw.startswith('"'):
        new = apply_edits(raw, edits)
        return new if JSON_NUMBER.fullmatch(new) else json.dumps(new, ensure_ascii=ascii_only)
    at = places(raw)
    escaped = (json.dumps(edit.new, ensure_ascii=ascii_only)[1:-1].translate(_LINE_BREAKERS) for edit in edits)
    return apply_edits(raw, (Edit(at[e.start], at[e.end], new) for e, new in zip(edits, escaped, strict=True)))
