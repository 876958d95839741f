"""Tell dates of birth from other dates."""

import re
from collections.abc import Iterable

from spacy_pii.detect.pasted_tables import birth_date_cells
from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.findings import Finding, paint
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.text.escapes import plain
from spacy_pii.text.words import normalise

_BIRTH_AFTER = patterns(r"(?i)[ (]{1,3}(?:\w+ ){0,3}<<dates.born_after>>\b")
_BIRTH_BEFORE = patterns(r"(?i)\b<<dates.born_before>>\b[^.!?\n\d]{0,40}$|(?:\bb\.|\(\*|\bgeb\.) ?$")
_CONSTRUCTOR = re.compile(r"""(?i)(?:\bnew )?(?<![\w.])(?=[\w.]*(?:date|time))[\w.]++\(["']?\Z""")


class BirthDates:
    """The dates that a text calls a birth date anywhere. Ask with ``finding in births``."""

    def __init__(self, text: str, findings: Iterable[Finding], lang: Lang) -> None:
        self._text, self._lang = text, lang
        dates = [finding for finding in findings if finding.label == "DATE"]
        in_column = paint(len(text), birth_date_cells(text) if dates else ())
        self._values = {self._value(f) for f in dates if in_column[f.start_char] or self._is_cued(f)}

    def __contains__(self, finding: Finding) -> bool:
        return finding.label == "DATE" and self._value(finding) in self._values

    def _value(self, finding: Finding) -> str:
        return normalise(plain(self._text[finding.start_char : finding.end_char]))

    def _is_cued(self, finding: Finding) -> bool:
        before = plain(self._text[max(0, finding.start_char - 80) : finding.start_char])
        outside = _CONSTRUCTOR.sub("", before)  # 'dob': datetime.date(1971, 6, 2)
        return (
            finding.kind == "birth_date"
            or any(cue_before(words, len(words), self._lang).topic == "birth" for words in {before, outside})
            or bool(
                _BIRTH_BEFORE[self._lang].search(before) or _BIRTH_AFTER[self._lang].match(self._text, finding.end_char)
            )
        )
