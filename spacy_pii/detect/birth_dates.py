"""Tell dates of birth from other dates."""

import re
from collections.abc import Iterable

from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.findings import Finding
from spacy_pii.text.escapes import plain
from spacy_pii.text.words import normalise

_BIRTH_AFTER = re.compile(r"(?i)[ (]{1,3}(?:\w+ ){0,3}(?:geboren|birthday|birth ?date|date of birth|dob)\b")
_BIRTH_BEFORE = re.compile(
    r"(?i)\b(?:born|birthday|b-?day|geboren|geburtstag|nac[ií]\w*|cumpleaños|née?|anniversaire|verjaardag|jarig"
    r"|född\w*|födelsedag\w*|jahrgang)\b[^.!?\n\d]{0,40}$|(?:\bb\.|\(\*|\bgeb\.) ?$"
)


class BirthDates:
    """The dates that a text calls a birth date anywhere. Ask with ``finding in births``."""

    def __init__(self, text: str, findings: Iterable[Finding]) -> None:
        self._text = text
        self._values = {self._value(f) for f in findings if f.label == "DATE" and self._is_cued(f)}

    def __contains__(self, finding: Finding) -> bool:
        return finding.label == "DATE" and self._value(finding) in self._values

    def _value(self, finding: Finding) -> str:
        return normalise(plain(self._text[finding.start_char : finding.end_char]))

    def _is_cued(self, finding: Finding) -> bool:
        before = plain(self._text[max(0, finding.start_char - 80) : finding.start_char])
        return (
            finding.kind == "birth_date"
            or cue_before(before, len(before)).topic == "birth"
            or bool(_BIRTH_BEFORE.search(before) or _BIRTH_AFTER.match(self._text, finding.end_char))
        )
