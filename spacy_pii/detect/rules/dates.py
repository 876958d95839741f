"""Dates and ages. Years and months that stand alone are left to the model."""

import re

from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.detect.rules.hit import END, Hit, Spot
from spacy_pii.lang.tables import tables
from spacy_pii.lang.vocabulary import VOWEL_SIGNS, PerLanguage, entry, patterns, word_sets
from spacy_pii.text.dates import COMPACT_DATE, COMPACT_TIME, month_spellings
from spacy_pii.text.numbers import stdnum_check

_MONTHS = PerLanguage(lambda v: month_spellings("en").union(*map(month_spellings, v.codes)), own=True)
_ANY_MONTH = PerLanguage(lambda v: set[str]().union(*map(month_spellings, v.codes)))
_ALSO_WORDS = word_sets("dates.ordinary_months")

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[5-9]|20)\d\d"
_MONTH_WORD = rf"(?>[^\W\d_]{{3,14}}+(?![{VOWEL_SIGNS}])|[\u0900-\u0963]{{2,14}})"
_ORDINAL = "(?i:<<dates.ordinal_endings>>)"
# A date may be followed by a time, or by the other end of a range.
_STOP = r"(?:(?=T\d\d)|(?![^\W_]|[./]\d|-\d{1,9}+(?![-./])))"
_NUMERIC = re.compile(
    rf"(?:{_YEAR}(?P<a>[-./]){_MONTH}(?P=a){_DAY}(?:(?=[-_]\d\d[-_:]?\d\d)|{_STOP})"
    rf"|(?:{_DAY} ?(?P<b>[-./]) ?{_MONTH} ?(?P=b)|{_MONTH}(?P<c>[-./]){_DAY}(?P=c)) ?{_YEAR}{_STOP}"
    rf"|(?:{_DAY}/{_MONTH}|{_MONTH}/{_DAY})/\d\d{_STOP}"
    rf"|{_DAY}/{_MONTH}[- ]{_YEAR}{_STOP}"
    rf"|{_MONTH}/\d\d-{_MONTH}/\d\d{_STOP}"
    rf"|(?:0[1-9]|1[0-2])/{_YEAR}{_STOP})"
)
_WHOLE = re.compile(
    rf"(?:{_YEAR}(?:-{_MONTH}-|/{_MONTH}/|\.{_MONTH}\.){_DAY}"
    rf"|(?:{_DAY}/{_MONTH}|{_MONTH}/{_DAY})/(?:{_YEAR}|\d\d)"
    rf"|(?:(?:{_DAY}-{_MONTH}|{_MONTH}-{_DAY})-|{_DAY}\.{_MONTH}\.){_YEAR}"
    rf"|(?=\d\d\D\d\d)(?:(?:{_DAY}-{_MONTH}|{_MONTH}-{_DAY})-|{_DAY}\.{_MONTH}\.)\d\d)(?!\d)"
)
_SERIES = re.compile(rf"{_WHOLE.pattern}(?:(?:[^\w\r\n]|_){{1,3}}{_WHOLE.pattern}){{1,100}}{_STOP}")
# No version is written like this, whatever its cue.
_SLASHED = re.compile(r"\d{1,4}/\d\d?/\d")
_TIMESTAMP = re.compile(rf"{COMPACT_DATE}(?:(?=T{COMPACT_TIME})|(?P<time>{COMPACT_TIME})(?=Z?{END}))")
# These could be versions or scores, unless both parts have two digits or the context helps.
_SHORT_YEAR = re.compile(rf"(?:{_DAY}(?P<a>[-.]){_MONTH}(?P=a)|{_MONTH}-{_DAY}-)\d\d{_STOP}")
_DOTTED_DAY = re.compile(rf"{_DAY}\.{_MONTH}\.(?![\w.])")
_DOTTED_LEAD = patterns(r"(?i)\b<<dates.before_dotted_day>> \Z", own=True)
_AFTER_CUE = re.compile(
    rf"(?:{_YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{_YEAR}|{_DAY} {_MONTH} {_YEAR}"
    rf"|{_MONTH}/(?:{_YEAR}|\d\d)|{_DAY}/{_MONTH}){END}"
)
_DAY_FIRST = patterns(
    rf"{_DAY}(?P<ordinal>{_ORDINAL}(?=[ ,]))?(?:\.?\s?|[-/]| (?i:<<dates.after_day>>) )(?P<month>{_MONTH_WORD})"
    rf"(?:(?P<year>\.?(?:,?\s?|[-/]| (?i:<<dates.before_year>>) ){_YEAR}|[-/]\d\d|\d\d|\.? '\d\d)(?![^\W_]))?(?![^\W_])"
)
# In a listing, "14 Jul  9  2025" is a file's size and then its date.
_LISTED_DAY = re.compile(rf" {{1,2}}{_DAY} (?: {_YEAR}|\d\d:\d\d) ")
_YEAR_FIRST = re.compile(rf"{_YEAR}([- /])(?P<month>{_MONTH_WORD})\1{_DAY}{END}(?!:)")
_MONTH_BEFORE = patterns(rf"(?<![^\W_])({_MONTH_WORD})(?:\.?,?\s{{1,2}}|[-/.]| <<dates.after_month>> |)\Z")
_AFTER_MONTH = patterns(
    rf"(?:(?P<year>{_DAY}{_ORDINAL}?(?:,\s?|\s|  |[-/]| of ){_YEAR}|{_DAY}{_ORDINAL}?,? '\d\d|{_YEAR})"
    rf"|{_DAY}(?P<ordinal>{_ORDINAL})?)"
    r"(?![^\W_]|[.:,]\d| ?%)"
)
_RANGE = patterns(rf"({_DAY}){_ORDINAL}?\.?(?: ?- ?| <<dates.range_words>> )(?=\d)")

_AGE = re.compile(r"(?:1[01]\d|[1-9]?\d)(?:\.\d\d?|,\d)?(?![0-9]|[.,/:]\d)")
_AGE_UNIT = patterns(r"(?i)[- ]?<<ages.units>>")
# "Mujer de 63 años" and "I am 40 years" are ages, where "hace 3 años" is a duration.
_YEARS_WORD = patterns(r"(?i) ?<<ages.years>>\b(?! <<ages.durations>>)")
_PERSON_BEFORE = patterns(r"(?i)\b(?:<<ages.people>>,? <<ages.of>>|<<ages.speakers>>) \Z")
_NAME_BEFORE = re.compile(r"[A-ZÅÉÖ][^\W\d_]{1,30}(?:, | \()\Z")
_MEASURE = re.compile(r" ?(?:%|mm|[mk]g|[smhd]\b)")
_AGED_THING = patterns(r"(?i)\w* <<ages.things>>")
# "96F presents" is a patient, where "101F" may be a fever, "16F" a catheter and "96M" an amount of memory.
_SEX = patterns(r" ?<<ages.sexes>>(?:,? (?P<history>(?i:<<ages.history>>))(?![^\W_])|(?=[,.;](?!\d)|[\r\n]|\Z))")
_CHART_LEAD = patterns(r"(?i)(?:\b(?P<cue><<ages.chart_cues>>)[:,]? |\b<<ages.articles>> |(?:\A|\n|\. )[-* ]*)\Z")
_BEFORE_DECADE = patterns(r"(?i)\b<<ages.before_decade>>\Z")
_DECADE = re.compile(r"[1-9]0'?s\b")
_CONSTRUCTOR = re.compile(r"(?:\bdate(?:time)?|LocalDate(?:Time)?\.of|DateTime|DateOnly)\(\Z")
_ARGUMENTS = re.compile(rf"{_YEAR}, ?{_MONTH}, ?{_DAY}(?=[,)])")


def date(spot: Spot) -> Hit | None:
    """A date with at least two of day, month and year."""
    if not spot.text[spot.start].isdigit() or (spot.cue.says("version") and not _SLASHED.match(spot.text, spot.start)):
        return None
    start, end, cue = spot.start, _numeric(spot) or _day_first(spot, spot.start), spot.cue
    if not end and (span := _month_first(spot)):
        start, end = span
        cue = cue_before(spot.text, start, spot.lang)
    if (
        not end
        and (first := _RANGE[spot.lang].match(spot.text, start))
        and not spot.joined
        and _day_first(spot, first.end())
    ):
        end = first.end(1)
    if not end:
        return None
    return Hit(start, end, "DATE", "date", "birth_date" if cue.says("birth", 2) else None, 0.9)


def series(spot: Spot) -> list[Hit]:
    """Whole dates with only signs between them, which other rules would read as one long number."""
    if not (match := _SERIES.match(spot.text, spot.start)) or re.fullmatch(r"\d[./]", spot.before(2)):
        return []
    found = _WHOLE.finditer(spot.text, *match.span())
    kind = "birth_date" if spot.cue.says("birth", 2) else None
    return [Hit(*each.span(), "DATE", "date", None if i else kind, 0.9) for i, each in enumerate(found)]


def _numeric(spot: Spot) -> int | None:
    text, start = spot.text, spot.start
    if re.fullmatch(r"\d[./]|.?[vV]", spot.before(2)):
        return None
    cued = spot.cue.says("birth", 2) or spot.cue.says("date", 1)
    match = _NUMERIC.match(text, start) or (_AFTER_CUE.match(text, start) if cued else None)
    if match or ((match := _ARGUMENTS.match(text, start)) and _CONSTRUCTOR.search(spot.before(20))):
        return match.end()
    if (match := _TIMESTAMP.match(text, start)) and _is_timestamp(match["time"], spot):
        return match.start("time") if len(match["time"] or "") == 6 else match.end()
    led = _DOTTED_LEAD[spot.lang].search(spot.before(8))
    if match := _SHORT_YEAR.match(text, start):
        return match.end() if cued or led or (len(match[0]) == 8 and not spot.joined) else None
    if entry(spot.lang.code, "dates.before_dotted_day") and (match := _DOTTED_DAY.match(text, start)):
        return match.end() if led or len(match[0]) == 6 or text.startswith((",", ")", ":"), match.end()) else None
    return None


def _is_timestamp(joined_time: str | None, spot: Spot) -> bool:
    """Without a T, it may as well be a record's or a person's number, whose last digits must not stay."""
    if not joined_time or spot.cue.says("date", 1) or spot.cue.says("time", 1):
        return True
    if spot.cue.topic or spot.joined:
        return False
    is_personal = stdnum_check("se.personnummer")(spot.text[spot.start : spot.start + 12])
    return len(joined_time) > 4 or (spot.before(1) == "|" and not is_personal)


def _day_first(spot: Spot, start: int) -> int | None:
    if (match := _DAY_FIRST[spot.lang].match(spot.text, start)) and not re.fullmatch(
        r"\d[:.,]|.?[^\W\d]", spot.before(2)
    ):
        is_size = not match["year"] and _LISTED_DAY.match(spot.text, match.end())
        return match.end() if not is_size and _is_month(match["month"], spot, match["year"], match["ordinal"]) else None
    match = _YEAR_FIRST.match(spot.text, start)
    return match.end() if match and match["month"].lower() in _ANY_MONTH[spot.lang] else None


def _month_first(spot: Spot) -> tuple[int, int] | None:
    month = _MONTH_BEFORE[spot.lang].search(spot.text, max(0, spot.start - 19), spot.start)
    if not month or month[1].lower() not in _ANY_MONTH[spot.lang]:
        return None
    if not (rest := _AFTER_MONTH[spot.lang].match(spot.text, spot.start)):
        return None
    if not rest["year"] and (not tables(spot.lang.code).get("month_then_day") or "," in month[0]):
        return None
    return (month.start(), rest.end()) if _is_month(month[1], spot, rest["year"], rest["ordinal"]) else None


def _is_month(word: str, spot: Spot, year: str | None, ordinal: str | None) -> bool:
    """With a year, a month of any language counts. Without one, "3 may be enough" must stay."""
    if year:
        return word.lower() in _ANY_MONTH[spot.lang]
    return word.lower() in _MONTHS[spot.lang] and (word not in _ALSO_WORDS[spot.lang] or bool(ordinal))


def age(spot: Spot) -> Hit | None:
    """The number in an age."""
    text = spot.text
    if not (number := _AGE.match(text, spot.start)) or re.fullmatch(r"\d[.,]|.?[^\W\d]", spot.before(2)):
        return None
    end = number.end()
    if unit := _AGE_UNIT[spot.lang].match(text, end):
        found = not _AGED_THING[spot.lang].match(text, unit.end())
    elif spot.cue.says("age"):
        found = not re.search(r"(?i)max[-_]?age", spot.before(12)) and not _MEASURE.match(text, end)
    elif unit := _YEARS_WORD[spot.lang].match(text, end):
        in_apposition = _NAME_BEFORE.search(spot.before(34)) and text.startswith((",", ")"), unit.end())
        found = bool(in_apposition or _PERSON_BEFORE[spot.lang].search(spot.before(20)))
    elif (sex := _SEX[spot.lang].match(text, end)) and (lead := _CHART_LEAD[spot.lang].search(spot.before(24))):
        found = number[0].isdecimal() and bool(sex["history"] or lead["cue"])
    elif (decade := _DECADE.match(text, spot.start)) and _BEFORE_DECADE[spot.lang].search(spot.before(24)):
        found, end = True, decade.end()
    else:
        found = False
    return Hit(spot.start, end, "AGE", "age", None, 0.9) if found else None
