"""Dates and ages. Years and months that stand alone are left to the model."""

import re

from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.detect.rules.hit import END, Hit, Spot

_MONTH_NAMES = {
    "en": "january february march april may june july august september october november december"
    " jan feb mar apr jun jul aug sep sept oct nov dec",
    "de": "januar jänner februar märz maerz april mai juni juli august september oktober november dezember"
    " mär mrz okt dez",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre setiembre octubre noviembre diciembre"
    " ene abr ago dic",
    "fr": "janvier février fevrier mars avril mai juin juillet août aout septembre octobre novembre décembre decembre"
    " janv févr fevr fév fev avr juil déc",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december mrt okt",
    "sv": "januari februari mars april maj juni juli augusti september oktober november december okt",
}
_MONTHS = {code: frozenset((names + " " + _MONTH_NAMES["en"]).split()) for code, names in _MONTH_NAMES.items()}
_ANY_MONTH = frozenset().union(*_MONTHS.values())
_ALSO_WORDS = frozenset({"may", "march", "mar", "ago", "sept"})

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[5-9]|20)\d\d"
_ORDINAL = r"(?i:st|nd|rd|th|er|ère|e|ste|de|:[ae]|\.?[º°])"
# A date may be followed by a time, or by the other end of a range.
_STOP = r"(?:(?=T\d\d)|(?![^\W_]|[./]\d|-\d{1,9}+(?![-./])))"
_NUMERIC = re.compile(
    rf"(?:{_YEAR}(?P<a>[-./]){_MONTH}(?P=a){_DAY}(?:(?=[-_]\d\d[-_:]?\d\d)|{_STOP})"
    rf"|(?:{_DAY} ?(?P<b>[-./]) ?{_MONTH} ?(?P=b)|{_MONTH}(?P<c>[-./]){_DAY}(?P=c)) ?{_YEAR}{_STOP}"
    rf"|(?:{_DAY}/{_MONTH}|{_MONTH}/{_DAY})/\d\d{_STOP}"
    rf"|{_DAY}/{_MONTH}[- ]{_YEAR}{_STOP}"
    rf"|(?:0[1-9]|1[0-2])/{_YEAR}{_STOP})"
)
# These could be versions or scores, unless both parts have two digits or the context helps.
_SHORT_YEAR = re.compile(rf"(?:{_DAY}(?P<a>[-.]){_MONTH}(?P=a)|{_MONTH}-{_DAY}-)\d\d{_STOP}")
_GERMAN_DAY = re.compile(rf"{_DAY}\.{_MONTH}\.(?![\w.])")
_GERMAN_LEAD = re.compile(r"(?i)\b(?:am|vom|bis|zum|seit|ab|den|dem) \Z")
_AFTER_CUE = re.compile(
    rf"(?:{_YEAR}[01]\d[0-3]\d|[0-3]\d[0-3]\d{_YEAR}|{_DAY} {_MONTH} {_YEAR}"
    rf"|{_MONTH}/(?:{_YEAR}|\d\d)|{_DAY}/{_MONTH}){END}"
)
_DAY_FIRST = re.compile(
    rf"{_DAY}(?P<ordinal>{_ORDINAL}(?=[ ,]))?(?:\.?\s?|[-/]| (?i:of|de|day of) )(?P<month>[^\W\d_]{{3,10}}+)"
    rf"(?:(?P<year>\.?(?:,?\s?|[-/]| (?i:del?|of) ){_YEAR}|[-/]\d\d|\d\d|\.? '\d\d)(?![^\W_]))?(?![^\W_])"
)
_YEAR_FIRST = re.compile(rf"{_YEAR}([- /])(?P<month>[^\W\d_]{{3,10}}+)\1{_DAY}{END}(?!:)")
_MONTH_BEFORE = re.compile(r"(?<![^\W_])([^\W\d_]{3,10}+)(?:\.?,?\s{1,2}|[-/.]| (?:of|del?|the) |)\Z")
_AFTER_MONTH = re.compile(
    rf"(?:(?P<year>{_DAY}{_ORDINAL}?(?:,\s?|\s|[-/]| of ){_YEAR}|{_DAY}{_ORDINAL}?,? '\d\d|{_YEAR})"
    rf"|{_DAY}(?P<ordinal>{_ORDINAL})?)"
    r"(?![^\W_]|[.:,]\d| ?%)"
)
_RANGE = re.compile(rf"({_DAY}){_ORDINAL}?\.?(?: ?- ?| (?:and|to|und|bis|y|al|et|au|en|tot|t/m|och|till) )(?=\d)")

_AGE = re.compile(r"(?:1[01]\d|[1-9]?\d)(?![0-9]|[.,/:]\d)")
_AGE_UNIT = re.compile(
    r"(?i)[- ]?(?:(?:years?|yrs?|months?|weeks?)\.?[- ]?(?:olds?|of age)\b|(?:y/o|y\.o\.?|yo)[mf]?(?!\w)"
    r"|j(?:ä|ae)hrige[nmr]?\b|(?:jahre|monate) alt|(?:años|meses) de (?:edad|vida)"
    r"|jaar oud|jarige\b|år gam(?:mal|la)\b|års ålder|åring|åriga?\b)"
)
# "Mujer de 63 años" and "I am 40 years" are ages, where "hace 3 años" is a duration.
_YEARS_WORD = re.compile(
    r"(?i) ?(?:años|meses|ans|mois|jaar|år|jahre)\b(?! (?:geleden|sedan|plus|después|antes|de evolución))"
)
_PERSON_BEFORE = re.compile(
    r"(?i)\b(?:(?:paciente|mujer|hombre|varón|niñ[oa]|joven|femenin[oa]|masculino|patiente?|homme|femme|enfant|fille|garçon"
    r"|man|vrouw|patiënte?|kvinna|pojke|flicka),? (?:de|van|på)|tengo|j'ai|(?:il|elle) a|ik ben|jag är|ich bin) \Z"
)
_NAME_BEFORE = re.compile(r"[A-ZÅÉÖ][^\W\d_]{1,30}(?:, | \()\Z")
_MEASURE = re.compile(r" ?(?:%|mm|[mk]g|[smhd]\b)")
_AGED_THING = re.compile(
    r"(?i)\w* (?:building|house|tree|car|compan|firm|law|tradition|whisk|record|bestehen|jubiläum|geschichte"
    r"|haft|laufzeit|anleihe|krieg|bestaan|jubileum|oorlog|avtal|kontrakt)"
)


def date(spot: Spot) -> Hit | None:
    """A date with at least two of day, month and year."""
    if not spot.text[spot.start].isdigit() or spot.cue.says("version"):
        return None
    start, end, cue = spot.start, _numeric(spot) or _day_first(spot, spot.start), spot.cue
    if not end and (span := _month_first(spot)):
        start, end = span
        cue = cue_before(spot.text, start)
    if not end and (first := _RANGE.match(spot.text, start)) and not spot.joined and _day_first(spot, first.end()):
        end = first.end(1)
    if not end:
        return None
    return Hit(start, end, "DATE", "date", "birth_date" if cue.says("birth", 2) else None, 0.9)


def _numeric(spot: Spot) -> int | None:
    text, start = spot.text, spot.start
    if re.fullmatch(r"\d[./]|.?[vV]", spot.before(2)):
        return None
    cued = spot.cue.says("birth", 2) or spot.cue.says("date", 1)
    match = _NUMERIC.match(text, start) or (_AFTER_CUE.match(text, start) if cued else None)
    if match:
        return match.end()
    led = spot.lang.code == "de" and _GERMAN_LEAD.search(spot.before(6))
    if match := _SHORT_YEAR.match(text, start):
        return match.end() if cued or led or (len(match[0]) == 8 and not spot.joined) else None
    if spot.lang.code == "de" and (match := _GERMAN_DAY.match(text, start)):
        return match.end() if led or len(match[0]) == 6 or text.startswith((",", ")", ":"), match.end()) else None
    return None


def _day_first(spot: Spot, start: int) -> int | None:
    if (match := _DAY_FIRST.match(spot.text, start)) and not re.fullmatch(r"\d[:.,]|.?[^\W\d]", spot.before(2)):
        return match.end() if _is_month(match["month"], spot, match["year"], match["ordinal"]) else None
    match = _YEAR_FIRST.match(spot.text, start)
    return match.end() if match and match["month"].lower() in _ANY_MONTH else None


def _month_first(spot: Spot) -> tuple[int, int] | None:
    month = _MONTH_BEFORE.search(spot.text, max(0, spot.start - 15), spot.start)
    if not month or month[1].lower() not in _ANY_MONTH or not (rest := _AFTER_MONTH.match(spot.text, spot.start)):
        return None
    if not rest["year"] and (spot.lang.code != "en" or "," in month[0]):
        return None
    return (month.start(), rest.end()) if _is_month(month[1], spot, rest["year"], rest["ordinal"]) else None


def _is_month(word: str, spot: Spot, year: str | None, ordinal: str | None) -> bool:
    """With a year, a month of any language counts. Without one, "3 may be enough" must stay."""
    if year:
        return word.lower() in _ANY_MONTH
    return word.lower() in _MONTHS[spot.lang.code] and (word not in _ALSO_WORDS or bool(ordinal))


def age(spot: Spot) -> Hit | None:
    """The number in an age."""
    text = spot.text
    if not (number := _AGE.match(text, spot.start)) or re.fullmatch(r"\d[.,]|.?[^\W\d]", spot.before(2)):
        return None
    end = number.end()
    if unit := _AGE_UNIT.match(text, end):
        found = not _AGED_THING.match(text, unit.end())
    elif spot.cue.says("age"):
        found = not re.search(r"(?i)max[-_]?age", spot.before(12)) and not _MEASURE.match(text, end)
    elif unit := _YEARS_WORD.match(text, end):
        in_apposition = _NAME_BEFORE.search(spot.before(34)) and text.startswith((",", ")"), unit.end())
        found = bool(in_apposition or _PERSON_BEFORE.search(spot.before(20)))
    else:
        found = False
    return Hit(spot.start, end, "AGE", "age", None, 0.9) if found else None
