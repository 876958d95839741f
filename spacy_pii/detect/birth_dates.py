"""Tell dates of birth from other dates."""

import re
from collections.abc import Iterable
from functools import cached_property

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
        self._mentions: dict[str, list[Finding]] = {}
        self._answers: dict[str, bool] = {}
        for finding in findings:
            if finding.label == "DATE":
                self._mentions.setdefault(self._value(finding), []).append(finding)

    def __contains__(self, finding: Finding) -> bool:
        if finding.label != "DATE":
            return False
        if (value := self._value(finding)) not in self._answers:
            mentions = self._mentions.get(value, ())
            self._answers[value] = any(self._is_cued(f) or self._in_column[f.start_char] for f in mentions)
        return self._answers[value]

    @cached_property
    def _in_column(self) -> bytearray:
        return paint(len(self._text), birth_date_cells(self._text))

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
