"""Phone numbers, international and national."""

import re
import string

from spacy_pii.detect.rules.hit import END, Hit, Spot
from spacy_pii.lang import REGIONS
from spacy_pii.lang.vocabulary import patterns

_DIGITS = re.compile(r"\d{1,15}+(?:(?:\) ?-?| ?[-/] ?|[. ]| ?\((?=\d{1,5}\)))\d{1,12}+){0,8}")
_GROUP = re.compile(r"\d+")
_CLEAN_END = re.compile(rf"{END}(?!:\d)|(?=x\d|/\d{{3}}[-\d]{{4}})")
_OPENING = re.compile(r"(?:\(?\+ ?\(?|\()\Z")
# How any number that needs no cue begins.
_LIKELY = re.compile(r"\(?\+|\(?0\d|(?:1[-. ]?)?\(?\d{3}\D{1,2}\d\d|\d\d\D\d{3}|\d{5} \d{5}")
_INSIDE = re.compile(r"(?:\d:|\b[A-Z]{2}|\b[A-Z])\Z")  # the seconds of a time, or a code with letters in front
_PLUS_AND_GROUPS = re.compile(r"\+\d{1,3}[- (][-\d ()]+")
_EXTENSION = patterns(r"(?i),? ?<<phones.extension>> ?\d{1,6}\b")
# Layouts that nothing else has, so that a number counts even in a range that is not in use.
_NORTH_AMERICAN = re.compile(
    r"(?:(?:00)?1[-. ]?)?(?:\(\d{3}\)[- ]?\d{3}[-. ]?|\d{3}-\d{3}-|\d{3}\.\d{3}\.|[2-9]\d\d[ /]\d{3}-)\d{4}"
)
_FRENCH_OR_BRITISH = re.compile(
    r"0[1-9]([-. ])\d\d(?:\1\d\d){3}|0[17]\d{3} \d{3} ?\d{3}|01\d\d \d{3} \d{4}|02\d \d{4} \d{4}"
)
# Layouts of the regions that dial no leading zero, which must also be in use.
_WITHOUT_ZERO = patterns("<<phones.without_zero>>", own=True)
_DATE_LIKE = re.compile(
    r"\d\d?([-./])\d\d?\1\d{2,4}\b(?!\1\d)|(?:19|20)\d\d(?:-\d\d-\d\d|-(?:19|20)\d\d$)|0\d[./](?:19|20)\d\d\b"
    r"|\d\d?\.\d\d ?- ?\d\d?\.\d\d"
)
# Somewhere in a long row of readings, there is always a phone number.
_IN_ROW = re.compile(r"\d \Z")
_ROW_GOES_ON = re.compile(r" \d")


def phone(spot: Spot) -> Hit | None:
    """The longest run of digit groups from here that is a phone number."""
    text, start = spot.text, spot.start
    match = _DIGITS.match(text, start)
    if not match or len(match[0]) < 5 or _DATE_LIKE.match(match[0]):
        return None
    if opening := _OPENING.search(spot.before(3)):
        closed = ")" in match[0]
        start -= len(opening[0] if closed else opening[0].lstrip("("))
    cued = spot.cue.says("phone", 3) or spot.cue.says("call", 3)
    if not cued and (match[0] == string.digits or not _LIKELY.match(text, start)):
        return None
    ends = [group.end() for group in _GROUP.finditer(text, spot.start, match.end())]
    numbers = [text[start:end] for end in reversed(ends) if _CLEAN_END.match(text, end)]
    found = _choose([number for number in numbers if _count(number) <= 17], spot, cued)
    if not found:
        return None
    end = start + len(found[0])
    extension = _EXTENSION[spot.lang].match(text, end)
    return Hit(start, extension.end() if extension else end, "PHONE", "phone", None, found[1])


def _choose(numbers: list[str], spot: Spot, cued: bool) -> tuple[str, float] | None:
    """The best of the candidates, which are sorted longest first, and its score."""
    cue = spot.cue
    if cue.says("thing") or cue.says("version") or cue.says("time"):
        # A bare noun such as "line" or "room" does not outweigh a phone number's layout.
        numbers = [] if cue.numbered else [number for number in numbers if not number.isdigit()]
    for number in numbers:
        if _count(number) >= 7 and _is_phone(number, spot, cued):
            return number, 0.96 if cued or "+" in number else 0.8
    for number in numbers:
        least = 5 if cue.says("phone") else 7 if cue.says("phone", 3) else 9
        if (cued or (_PLUS_AND_GROUPS.fullmatch(number))) and _count(number) >= least:
            return number, 0.9 if cue.says("phone") else 0.7
    return None


def _is_phone(number: str, spot: Spot, cued: bool) -> bool:
    if "+" in number:
        return (cued or not re.fullmatch(r"\+\d+\.\d+", number)) and _in_use(number, None)
    inside_token = (spot.joined and spot.before(1) in "-_.") or _INSIDE.search(spot.before(3))
    if not cued and (inside_token or (spot.joined and number.isdigit())):
        return False
    if _NORTH_AMERICAN.fullmatch(number):
        return True
    if not cued and _IN_ROW.search(spot.before(2)) and _ROW_GOES_ON.match(spot.text, spot.start + len(number)):
        return False
    if _FRENCH_OR_BRITISH.fullmatch(number):
        return True
    if not (cued or _has_trunk_zero(number) or _WITHOUT_ZERO[spot.lang].fullmatch(number)):
        return False
    return any(_in_use(number, region) for region in REGIONS[spot.lang.code])


def _has_trunk_zero(number: str) -> bool:
    """Whether a number starts with an area code, and is neither a decimal nor a row of small numbers."""
    return bool(re.match(r"\(?0\d", number)) and _count(number) >= (10 if number.isdigit() else 9)


def _in_use(number: str, region: str | None) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


def _count(number: str) -> int:
    return sum(map(str.isdigit, number))
