"""A weekday that stayed beside a moved date would give the offset away, modulo 7. So it joins the date's finding."""

from dataclasses import replace

from spacy_pii.detect.birth_dates import BirthDates
from spacy_pii.findings import Finding
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.text.dates import is_weekday, read, tokenise
from spacy_pii.text.escapes import plain

_WORD = r"(?<![^\W\d_])([^\W\d_]{2,11}?)\.?,?[ \u00a0]{1,2}(?:(?i:<<dates.before_day>>)[ \u00a0])?"
_BEFORE, _LEADING = patterns(rf"{_WORD}\Z"), patterns(_WORD)
_REACH = 24


def with_weekdays(text: str, findings: list[Finding], lang: Lang) -> list[Finding]:
    """The findings, with each date of a day and a month grown by the weekday right before it."""
    dates = [finding for finding in findings if finding.label == "DATE"]
    starts = {date: start for date in dates if (start := _weekday_start(text, date, lang)) is not None}
    if not starts:
        return findings
    other_ends = {finding.end_char for finding in findings if finding.label != "DATE"}  # as of "Herr Freitag"
    # A birth date is recognised elsewhere by its words, which are about to differ.
    births = BirthDates(text, dates, lang)

    def grown(date: Finding) -> Finding:
        start = starts.get(date, date.start_char)
        is_free = other_ends.isdisjoint(range(start + 1, date.start_char))
        kind = "birth_date" if date in births else date.kind
        return replace(date, start_char=start if is_free else date.start_char, kind=kind)

    return [grown(finding) if finding.label == "DATE" else finding for finding in findings]


def without_weekday(value: str, lang: Lang) -> str:
    """A date without the weekday that it starts with."""
    match = _LEADING[lang].match(value)
    return value[match.end() :] if match and is_weekday(match[1], lang) else value


def _weekday_start(text: str, date: Finding, lang: Lang) -> int | None:
    match = _BEFORE[lang].search(text, max(0, date.start_char - _REACH), date.start_char)
    if not match or not is_weekday(match[1], lang):
        return None
    value = plain(text[date.start_char : date.end_char])
    return match.start() if any(day.day and day.month for day in read(value, tokenise(value, lang), lang)) else None
