"""The machine-readable lines of passports, visas and identity cards (ICAO Doc 9303)."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.hit import Hit
from spacy_pii.text.words import has_ascii_run

_LINE = re.compile(r"(?<![\w<])[A-Z0-9<]{20,}+(?![a-z_])")
#: The kind of document, and the state that issued it.
_HEAD = re.compile(r"(?:[PVIAC]<|ID|P[A-Z](?=[A-Z<]{42}\Z))(?:[A-Z]{3}|D<<)|I[A-Z][A-Z]{3}(?=[A-Z]{0,4}\d)")
#: A birth date, the sex and a date of expiry, with their check digits.
_DATES = re.compile(r"\d{7}[MFX<]\d{7}")
_NAMES = re.compile(r"[A-Z]<<[A-Z][A-Z<]*(?:<<<|(?<=.{30})\Z)")
_FIELD = re.compile(r"[A-Z0-9]{2,}|(?<=<)[A-Z](?=<)")


def machine_readable_lines(text: str) -> Iterator[Hit]:
    """The names and the numbers in each line. The fillers, the kind of document and its issuer stay."""
    for line in _LINE.finditer(text) if has_ascii_run(text, 20) else ():
        value = line[0][:90]
        head = _HEAD.match(value) if "<<" in value else None
        has_dates = _DATES.search(value) and ("<" in value or len(value) in (30, 36, 44))
        if not (head or has_dates or _NAMES.search(value)):
            continue
        for field in _FIELD.finditer(text, line.start() + (head.end() if head else 0), line.end()):
            if not field[0].isalpha():
                yield Hit(*field.span(), "ID", "passport_line", "record", 1.0)
            elif not has_dates:
                yield Hit(*field.span(), "PERSON", "passport_line", None, 1.0)
