"""Latitudes and longitudes. Each is a hit of its own."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.hit import Hit
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.text.coordinates import ANGLE, RECEIVER_ANGLE
from spacy_pii.text.words import split

_REACH = 60
#: Every form has a degree sign, two decimals or a hemisphere.
_SIGN = re.compile(r"[°º˚]|\d(?:[.,]\d\d| ?deg\b|[ms]? ?[NS]\b)")
_START = re.compile(r"(?<![\d.])(?:(?<![^\W\d_])|(?<=\b[NSEWO]))\d")
_ANGLE = re.compile(rf"{ANGLE}(?!\d|\.\d)")
_ANY = re.sub(r"\?P<\w+>", "?:", ANGLE)
_RECEIVER = re.sub(r"\?P<\w+>", "?:", RECEIVER_ANGLE)
_GAP = r"\s{0,2}[,;/]?\s{0,2}"
_WITH_HEMISPHERES = (
    re.compile(rf"({_ANY} ?[NS]){_GAP}({_ANY} ?[EWO])\b"),
    re.compile(rf"({_ANY} ?[EWO]){_GAP}({_ANY} ?[NS])\b"),
    re.compile(rf"(?:(?<=\b[NS])|(?<=\b[NS] ))({_ANY}){_GAP}[EWO] ?({_ANY})"),
)
_FROM_RECEIVER = re.compile(rf"({_RECEIVER}),[NS],({_RECEIVER}),[EW]\b")
_DECIMAL = r"\d{1,3}\.\d{2,20}+(?!\.\d)°?"
_PAIR = re.compile(rf"({_DECIMAL})(?: ?[,;/] ?[-+]?| [-+]?|[-+]|,\s{{1,40}}-?)({_DECIMAL})")
_COMMA_PAIR = re.compile(r"(\d{1,3},\d{3,20}+°?) ?[,;/]? -?(\d{1,3},\d{3,20}+°?)")
_MORE_NUMBERS_BEFORE = re.compile(r"(?:\d[,;]\s{0,40}|\.\d{1,20} {1,20}|[*/]\s?)[-+]?\Z")
_MORE_NUMBERS_AFTER = re.compile(r"(?:[,;]\s{0,40}| {0,20})[-+]?\d{1,4}\.\d|[\w%]")
_AFTER_AXIS = patterns(r"(?:^| )<<coordinates.axes>>(?: deg(?:rees)?)?\Z")
_NEAR_POSITION = patterns(r"(?i)(?<![^\W\d_])<<coordinates.positions>>(?![^\W\d_])|/@-?\Z")
_AFTER_KEY = re.compile(r"""[^\W\d_][\s"':=>()\]]{0,12}(?:value=")?[-+]?\Z""")
_HEMISPHERE = re.compile(r" ?[NSEW]\b")
_SCALED = re.compile(r"""(?i)(?:lat|latitude|lng|lon|longitude)_?E7["']? ?[:=] ?(-?\d{6,10})\b""")


def coordinates(text: str, lang: Lang) -> Iterator[Hit]:
    """Angles with their hemispheres, after a word such as "lat" or "GPS", or as a precise pair on its own."""
    for scaled in _SCALED.finditer(text):
        yield Hit(*scaled.span(1), "LOCATION", "coordinates", "coordinates", 1.0)
    position, pair_end = 0, -_REACH
    while sign := _SIGN.search(text, position):
        for start in _START.finditer(text, max(position, sign.start() - 12), sign.start() + 1):
            # The points of a route or a polygon follow one another.
            goes_on = start.start() - pair_end < _REACH and not re.search(r"\w", text[pair_end : start.start()])
            if spans := _at(text, start.start(), lang, goes_on and pair_end > 0):
                for first, last in spans:
                    has_sign = text[first - 1 : first] == "-" and not text[max(0, first - 2) : first - 1].isalnum()
                    yield Hit(first - has_sign, last, "LOCATION", "coordinates", "coordinates", 1.0)
                position = spans[-1][1]
                pair_end = position if len(spans) == 2 else pair_end
                break
        position = max(position, sign.end())


def is_axis(name: str, lang: Lang) -> bool:
    """Return whether a column of this name holds latitudes or longitudes."""
    return bool(_AFTER_AXIS[lang].search(" ".join(split(name))))


def _at(text: str, start: int, lang: Lang, goes_on: bool) -> list[tuple[int, int]]:
    if match := _FROM_RECEIVER.match(text, start):
        return [match.span(1), match.span(2)]
    if not (angle := _ANGLE.match(text, start)) or _size(angle[0]) > 180:
        return []
    for form in _WITH_HEMISPHERES:
        if (match := form.match(text, start)) and _fits(match) and re.search(r"[°º˚]|\d\D+\d", match[1]):
            return [match.span(1), match.span(2)]
    before = text[max(0, start - _REACH) : start]
    pair = _PAIR.match(text, start) or _COMMA_PAIR.match(text, start)
    if pair and _fits(pair) and (goes_on or _NEAR_POSITION[lang].search(before) or _stands_alone(pair, before)):
        return [pair.span(1), pair.span(2)]
    if angle["minutes"] and "°" in angle[0] and (side := _HEMISPHERE.match(text, angle.end())):
        return [(start, side.end())]
    is_precise = angle["minutes"] or re.search(r"[.,]\d\d", angle[0])
    if not is_precise or text[angle.end() : angle.end() + 1].islower() or not _AFTER_KEY.search(before):
        return []
    if not _AFTER_AXIS[lang].search(" ".join(split(before)).removesuffix(" value")):
        return []
    return [pair.span(1), pair.span(2)] if pair and _fits(pair) else [angle.span()]


def _size(angle: str) -> int:
    return int(re.split(r"\D", angle)[0])


def _fits(pair: re.Match[str]) -> bool:
    low, high = sorted(map(_size, pair.groups()))
    return low < 90 and 0 < high < 180


def _stands_alone(pair: re.Match[str], before: str) -> bool:
    """Return whether two numbers have the precision of a map's, and are not part of a row of measurements."""
    first, second = (len(number.rstrip("°").partition(".")[2]) for number in pair.groups())
    is_precise = 4 <= first <= 8 and abs(first - second) <= 1 and max(map(_size, pair.groups())) >= 10
    is_joined = "," in pair[0] or "°" in pair[0] or before.endswith("+")
    in_row = _MORE_NUMBERS_BEFORE.search(before) or _MORE_NUMBERS_AFTER.match(pair.string, pair.end())
    return is_precise and is_joined and "\n" not in pair[0] and not in_row
