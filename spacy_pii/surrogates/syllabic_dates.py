"""Dates whose parts are marked by characters, as in 2021年5月3日 and 2021년 5월 3일, and numbers in Han numerals."""

import re
from datetime import date, timedelta

from spacy_pii.keys import Key
from spacy_pii.lang import Lang
from spacy_pii.surrogates.dates import Dates
from spacy_pii.surrogates.shapes import reshape

#: The year before the first of each Japanese era, and of the Republic of China.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "民国": 1911, "民國": 1911}
_DATE = re.compile(
    rf"(?=\d|{'|'.join(_ERAS)})(?<!\d)(?:(?P<era>{'|'.join(_ERAS)})? ?(?P<y>\d{{1,4}}|元) ?[年년](?!代|대))?"
    r"(?: ?(?P<m>\d\d?) ?[月월])?(?: ?(?P<d>\d\d?) ?[日号號일])?"
)
_TIME_OR_DECADE = re.compile(r"\d+ ?(?:[时時点點分秒시분초]|[年년][代대]|世[纪紀]|세기)|\d\d?(?::\d\d){1,2}")
_WEEKDAY = re.compile(
    r"(?:星期|[周週]|礼拜|禮拜)[1-6日天]|[月火水木金土日]曜日?|[월화수목금토일]요일|\([月火水木金土日월화수목금토일]\)"
)
_NUMERALS = re.compile("[〇零一二两兩三四五六七八九十][〇零一二两兩三四五六七八九十百千]*")
_DIGITS = str.maketrans("〇零一二两兩三四五六七八九", "0012223456789")
_POWERS = {"十": 10, "百": 100, "千": 1000}


def in_digits(value: str) -> str:
    """Write Han numerals below 10,000 as digits.

    >>> in_digits("二〇二一年十二月"), in_digits("三千五百万元")
    ('2021年12月', '3500万元')
    """

    def number(run: re.Match[str]) -> str:
        groups = re.findall(r"(\d*)([十百千]|\Z)", digits := run[0].translate(_DIGITS))
        if digits.isdecimal():
            return digits
        return str(sum(int(count or bool(power)) * _POWERS.get(power, 1) for count, power in groups))

    return _NUMERALS.sub(number, value)


def shift_marked(value: str, dates: Dates, key: Key, lang: Lang) -> str:
    """Move each marked date. A weekday is left out, since it would give the offset away."""
    value = _WEEKDAY.sub("", in_digits(value))
    pieces, position = [], 0
    for match in (match for match in re.finditer(rf"{_TIME_OR_DECADE.pattern}|{_DATE.pattern}", value) if match[0]):
        pieces += [dates.beside(value[position : match.start()]), _moved(match, dates.days, key)]
        position = match.end()
    if not pieces and not re.search(r"\d", value):  # a feast or a season
        return f"{1 + key.number('month', value) % 12}{'월' if lang.code == 'ko' else '月'}"
    return "".join([*pieces, dates.beside(value[position:])])


def _moved(match: re.Match[str], days: int, key: Key) -> str:
    given = {name: int(match[name].replace("元", "1")) for name in "ymd" if match[name]}
    if not given:
        return match[0]
    base = _ERAS.get(match["era"], {2: 2000, 3: 1911}.get(len(match["y"] or "00"), 0))
    month = given.get("m", 1 if "d" in given else 7)
    try:
        moved = date(base + given.get("y", 4), month, given.get("d", 15 if "m" in given else 2)) + timedelta(days)
    except (ValueError, OverflowError):
        return re.sub(r"\d+", lambda number: reshape(key, number[0]), match[0])
    year = moved.year % 100 if base == 2000 else moved.year - base
    new = {"y": year, "m": moved.month, "d": moved.day}
    if year < 1 and base != 2000:  # it has left its era
        new["y"] = moved.year
    text = match[0]
    for name in reversed(given):
        start, end = (at - match.start() for at in match.span(name))
        text = f"{text[:start]}{new[name]:0{2 if match[name][0] == '0' else 1}}{text[end:]}"
    return text.replace(match["era"], "") if match["era"] and year < 1 else text
