"""Reading the dates in a value, so that each number and word can be rewritten where it stands."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from spacy_pii.lang import Lang, read_with
from spacy_pii.lang.tables import tables, words
from spacy_pii.lang.vocabulary import VOWEL_SIGNS, patterns
from spacy_pii.text.numbers import read_spelled, spelled_pattern
from spacy_pii.text.words import normalise

#: Stands between two findings that are read together as a range.
JOINT = "\0"
RANGE_WORDS = "to|through|thru|until|till|and|or|bis(?: zum)?|und|al?|y|hasta|au|et|tot(?: en met)?|t/m|en|och"
_RANGE = re.compile(rf"{JOINT}|&|\b(?:{RANGE_WORDS})\b| - ", re.IGNORECASE)
_ENDING = r"(?i:st|nd|rd|th|er|ste|de|e|:[ae]|º|°)(?![^\W\d_])"
_WORD = rf"[^\W\d_]+(?:[{VOWEL_SIGNS}]+[^\W\d_]*)*"
_QUARTERS = list("111222333444")
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]
_AFTER_DAY, _BEFORE_YEAR = re.compile(r"\d(?:\. |[ ./-])$"), re.compile(r"[ ./-]{1,2}\d")
_PHRASE = re.compile(r"[^\W\d_]+(?:[ -][^\W\d_]+)*")
_MAX_YEAR_WORDS = 7
#: After a number in words, this shows that it is no day: "first week of May".
PART_OF_PERIOD = patterns(r"(?i)[mnrs]? <<dates.parts>>\b")
#: The year that a series of years in words begins with. It has two centuries.
FIRST_SPELLED_YEAR = 1900
#: A date and a time of day without separators.
COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
COMPACT_TIME = r"(?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d(?:\.\d{1,6})?)?(?:[+-][01]\d[034][05])?(?!\d)"
#: A day, and perhaps a time of day.
ISO_DATE = re.compile(r"([12]\d{3}-[01]\d-[0-3]\d)(?:[T ][\d:.]{5,18}(?:Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_TIME = (
    r"(?<=\d{4}-\d\d-\d\d[-_T])\d\d\.\d\d\.\d\d(?:\.\d+)?|"
    r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[+-]\d\d:?\d\d(?![./-]\d))?"
    rf"|(?:(?<=\dT)|(?<=\d{{8}})|(?<=\d{{8}}_)(?=\d{{6}})){COMPACT_TIME}"
    r"|(?:[01]?\d|2[0-3])(?:h[0-5]\d\b|(?:\.[0-5]\d)?(?= ?(?i:[ap]\.?m|h|uhr|uur|o'clock)\b(?! \d)))"
)
_TWO_SMALL_NUMBERS = re.compile(r"(?<![\d./])(\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|(?<!-)\d\d)(?!\d)")


class DateOrder(NamedTuple):
    """Whether the day comes first, in dates with dots and in the others."""

    dotted: bool
    other: bool


def date_order(values: Iterable[str], lang: Lang) -> DateOrder:
    """Return the order that a document's dates show. Where none shows it, or they disagree, it is the usual one.

    >>> date_order(["03/05/2021", "28/05/2021"], Lang("en", "US"))
    DateOrder(dotted=True, other=True)
    """
    dotted: set[bool] = set()
    other: set[bool] = set()
    for match in (match for value in values for match in _TWO_SMALL_NUMBERS.finditer(value)):
        first, second = int(match[1]), int(match[3])
        if 0 < min(first, second) <= 12 < max(first, second) <= 31:
            (dotted if match[2] == "." else other).add(first > 12)
    shown = other or dotted
    return DateOrder(dotted != {False}, True in shown if len(shown) == 1 else lang.day_first)


def shown_orders(values: Iterable[str]) -> set[bool]:
    """Return whether the day is first, for each date that fits only one order."""
    pairs = ((int(match[1]), int(match[3])) for value in values for match in _TWO_SMALL_NUMBERS.finditer(value))
    return {first > 12 for first, second in pairs if 0 < min(first, second) <= 12 < max(first, second) <= 31}


def ambiguous_dates(values: Iterable[str]) -> list[str]:
    """Return the dates that are another day in the other order."""
    matches = (match for value in values for match in _TWO_SMALL_NUMBERS.finditer(value))
    return [m[0] for m in matches if 0 < min(int(m[1]), int(m[3])) < max(int(m[1]), int(m[3])) <= 12]


@dataclass(slots=True)
class Token:
    """A number or a word. Its `sort` is Y (year), n (one or two digits), M (month), W (weekday), = (stays) or ?."""

    sort: str
    start: int
    end: int
    text: str
    number: int = 0
    ending: str = ""
    series: list[str] | None = None  # the words that it is one of
    short_series: list[str] | None = None  # set if it could as well be an abbreviation
    packed: bool = False


@dataclass(slots=True)
class Reading:
    """One date, perhaps partial. An end of a range borrows what it lacks from the other."""

    fields: dict[str, Token]  # by d, m and y
    day: int | None
    month: int | None
    year: int | None
    contradicts: bool = False
    lender: "Reading | None" = None

    def anchor(self) -> date | None:
        """The date itself, or the middle of its month or year. None if there is no such day."""
        year = self.year or (2000 if (self.month, self.day) == (2, 29) else 2001)
        try:
            if self.day is None:
                return date(year, 7, 2) if self.month is None else date(year, self.month, 15)
            return date(year, 1 if self.month is None else self.month, self.day)
        except ValueError:
            return None


@cache
def _calendar(name: str, code: str) -> dict[str, tuple[int, list[str], list[str] | None]]:
    """Each month or weekday: the language's own names win, and only English lends its abbreviations to others."""
    found: dict[str, tuple[int, list[str], list[str] | None]] = {}
    for other in [*reversed(read_with(code)), code]:
        data = tables(other)
        long, short = data[name]
        if other in ("en", code):
            for word, month in data.get("month_spellings", {}).items() if name == "months" else ():
                found[normalise(word)] = month - 1, short if len(word) < 5 else long, None
            found |= {normalise(word): (i, short, None) for i, word in enumerate(short)}
        found |= {normalise(word): (i, long, short if word == short[i] else None) for i, word in enumerate(long)}
        for series in data.get("more_months", ()) if name == "months" else ():  # other cases
            found |= {normalise(word): (i, series, None) for i, word in enumerate(series) if word != long[i]}
        if name == "weekdays":
            definite = [word + data["weekday_ending"] for word in long] if "weekday_ending" in data else []
            found |= {normalise(word): (i, definite, None) for i, word in enumerate(definite)}
            for word, day in data.get("weekday_spellings", {}).items():
                found[word] = day - 1, short if len(word) < 6 else long, None
    return found


def month_spellings(code: str) -> set[str]:
    """Return every way in which a language writes a month: in lower case, with and without accents."""
    data = tables(code)
    lists = [*data["months"], *data.get("more_months", ()), data.get("month_spellings", ())]
    written = {word.lower() for listed in lists for word in listed}
    return written | set(map(normalise, written))


def is_weekday(word: str, lang: Lang) -> bool:
    """Whether a word names a weekday. "Sat" and "So" do, and "sat" and "so" do not."""
    known = _calendar("weekdays", lang.code).get(normalise(word))
    return known is not None and (len(word) > 3 or not word.islower() or known[1][0].islower())


@cache
def _years(code: str) -> dict[str, tuple[int, list[str]]]:
    """Each year in words, with all years in its style. Of two styles that spell a year alike, the later wins."""
    cardinals = tables(code)["numbers"].get("cardinals", ())
    found: dict[str, tuple[int, list[str]]] = {}
    plain: list[str] = []
    for fronts in tables(code).get("years", ()):
        series = [front + word for front in fronts for word in ["", *cardinals[1:]]]
        series = [re.sub(r"(?: and | en |und| )$", "", year) for year in series]
        if plain and code == "en" and fronts[1].count(" ") == 1:  # "twenty five" is no year
            series[:10], series[100:110] = plain[:10], plain[100:110]
        found |= {_year_key(year): (FIRST_SPELLED_YEAR + i, series) for i, year in enumerate(series)}
        plain = series
    return found


def _year_key(year: str) -> str:
    """Number words often gain or lose a plural ending, as in "deux milles"."""
    return normalise(year).replace("s", "")


def _spelled_years(value: str, code: str) -> list[Token]:
    tokens = []
    for phrase in _PHRASE.finditer(value):
        spans = [(phrase.start() + w.start(), phrase.start() + w.end()) for w in re.finditer("[^ -]+", phrase[0])]
        position = 0
        for at, (start, _) in enumerate(spans):
            for _, end in reversed(spans[at : at + _MAX_YEAR_WORDS]) if start >= position else ():
                if end - start > 6 and (year := _years(code).get(_year_key(value[start:end]))):
                    tokens.append(Token("Y", start, position := end, value[start:end], year[0], series=year[1]))
                    break
    return tokens


@cache
def _tokens_pattern(code: str | None) -> re.Pattern[str]:
    spelled = f"(?P<spelled>{spelled_pattern(code)})(?P<inflection>[mnr])?|" if code else ""
    number = rf"{COMPACT_DATE}(?={COMPACT_TIME})|\d+"
    return re.compile(rf"(?P<time>{_TIME})|(?P<number>{number})(?P<ending>{_ENDING})?|{spelled}(?P<word>{_WORD})")


def tokenise(value: str, lang: Lang) -> list[Token]:
    """The numbers, months and weekdays of a value."""
    tokens, years = _tokenise(value, lang, None), []
    if not any(token.sort == "Y" for token in tokens) and (years := _spelled_years(value, lang.code)):
        chars = list(value)  # blanked out, so that no day is read in them
        for year in years:
            chars[year.start : year.end] = " " * len(year.text)
        value = "".join(chars)
    lacks_month = "".join(token.sort for token in tokens + years) in ("nY", "Y")
    misspelt = _misspelt_month(value, (tokens + years)[-1], lang) if lacks_month else []
    if any(token.sort == "M" for token in tokens + misspelt) and not any(token.sort == "n" for token in tokens):
        with_day = _tokenise(value, lang, lang.code)  # the day may be in words, but a lone "sept" is a month
        tokens = with_day if any(token.sort == "M" for token in with_day + misspelt) else tokens
    if years or misspelt:
        tokens = sorted(tokens + years + misspelt, key=lambda token: token.start)
    # In Spanish and French, "mar" is Tuesday as well as March.
    has_another_month = len(tokens) > 3 or (len(tokens) == 3 and tokens[2].sort == "M")
    if has_another_month and (weekday := _calendar("weekdays", lang.code).get(normalise(tokens[0].text))):
        tokens[0].sort = "W"
        tokens[0].number, tokens[0].series, _ = weekday
    return tokens


def _misspelt_month(value: str, year: Token, lang: Lang) -> list[Token]:
    """The month of a date that seems to have none, as in "3 Mrach 1961"."""
    months = _calendar("months", lang.code)
    for word in re.finditer(r"\b[^\W\d_]{4,12}\b", value[: year.start]):
        normal = normalise(word[0])
        is_known = normal in words("dates", "ages", "ordinary") or read_spelled(normal, lang.code)
        if not is_known and (close := get_close_matches(normal, months, 1, 0.75)):
            index, series, _ = months[close[0]]
            return [Token("M", *word.span(), word[0], index + 1, series=series)]
    return []


def _tokenise(value: str, lang: Lang, spelled_in: str | None) -> list[Token]:
    tokens = []
    for match in _tokens_pattern(spelled_in).finditer(value):
        start, end = match.span()
        if digits := match["number"]:
            tokens += _number_tokens(digits, match["ending"] or "", start, value, lang)
        elif match["time"]:
            tokens.append(Token("=", start, end, match[0]))
        elif (word := match["word"]) and _is_roman_month(value, match):
            tokens.append(Token("M", start, end, word, _ROMAN.index(word.upper()) + 1, series=_ROMAN))
        elif word:
            for sort, name in (("M", "months"), ("W", "weekdays")):
                if known := _calendar(name, lang.code).get(normalise(word)):
                    index, series, short = known
                    tokens.append(Token(sort, start, end, word, index + (sort == "M"), "", series, short))
                    break
        elif (spelled := read_spelled(match["spelled"], lang.code)) and not PART_OF_PERIOD[lang].match(value, end):
            tokens.append(Token("n", start, end, match["spelled"], spelled[0], match["inflection"] or "", spelled[1]))
    return tokens


def _is_roman_month(value: str, word: re.Match[str]) -> bool:
    """As in 3.XI.2021 and XI/21."""
    start, end = word.span()
    if word[0].upper() not in _ROMAN or not _BEFORE_YEAR.match(value, end):
        return False
    return bool(_AFTER_DAY.search(value, max(start - 3, 0), start)) if start else value[end] in "./"


def _number_tokens(digits: str, ending: str, start: int, value: str, lang: Lang) -> list[Token]:
    end = start + len(digits) + len(ending)
    if len(digits) <= 2:
        if value[start - 1 : start] == "Q" and digits + ending in _QUARTERS:
            return [Token("M", start, end, digits, 3 * int(digits) - 1, series=_QUARTERS)]  # as its middle month
        return [Token("n", start, end, digits, int(digits), ending)]
    if len(digits) == 4 and digits[0] in "12":
        decade = digits[3] == "0" and (ending == "er" or re.match(r"'?s\b|-tal", value[end : end + 4]))
        return [Token("=" if decade else "Y", start, end, digits, int(digits), ending)]
    if len(digits) not in (6, 8) or ending:
        return [Token("?", start, end, digits)]
    year_first = digits[:2] in ("19", "20") and "01" <= digits[4:6] <= "12"
    widths = (2, 2, 2) if len(digits) == 6 else (4, 2, 2) if year_first else (2, 2, 4)
    tokens = []
    for width in widths:
        text = value[start : start + width]
        sort = "n" if width == 2 else "Y" if text[0] in "12" else "?"
        tokens.append(Token(sort, start, start := start + width, text, int(text), packed=True))
    return tokens


def read(value: str, tokens: list[Token], lang: Lang, order: DateOrder | None = None) -> list[Reading]:
    """The dates that the tokens make, taking the longest first. `order` is that of their document."""
    order = order or DateOrder(True, lang.day_first)
    readings: list[Reading] = []
    for group in _ends(value, [token for token in tokens if token.sort in "YnM"]):
        at = 0
        while at < len(group):
            previous = readings[-1] if readings else None
            sizes = range(min(3, len(group) - at), 0, -1)
            found = (_reading(value, group[at : at + size], lang, order, previous) for size in sizes)
            if reading := next(filter(None, found), None):
                readings.append(reading)
            at += len(reading.fields) if reading else 1
    for first, second in pairwise(readings):
        _borrow(second, first, later=True)
        _borrow(first, second, later=False)
    return [reading for reading in readings if reading.anchor()]


def _ends(value: str, tokens: list[Token]) -> list[list[Token]]:
    """Split the tokens of a range into its ends."""
    gaps = [value[a.end : b.start] for a, b in pairwise(tokens)]
    if len(gaps) == 2 and gaps[0] == gaps[1]:
        return [tokens]
    # Among other separators, a single hyphen joins a range, unless a lone year follows it.
    hyphen = len(gaps) > 1 and sum("-" in gap for gap in gaps) == 1 and not ("-" in gaps[-1] and tokens[-1].sort == "Y")
    groups = [tokens[:1]]
    for gap, token in zip(gaps, tokens[1:], strict=True):
        if _RANGE.search(gap) or (hyphen and "-" in gap):
            groups.append([])
        groups[-1].append(token)
    return groups


_ORDERS = {
    "nMY": ["dmy"], "MnY": ["mdy"], "YMn": ["ymd"], "Ynn": ["ymd"], "nMn": ["dmy", "ymd"], "Mnn": ["mdy"],
    "MY": ["my"], "YM": ["ym"], "nY": ["my"], "Yn": ["ym"], "nM": ["dm"], "Y": ["y"], "M": ["m"],
}  # fmt: skip


def _reading(value: str, tokens: list[Token], lang: Lang, shown: DateOrder, previous: Reading | None) -> Reading | None:
    sorts = "".join([token.sort for token in tokens])
    is_dotted = len(tokens) > 1 and value[tokens[0].end : tokens[1].start].strip() == "."
    is_dotted = is_dotted and value[tokens[1].end :].lstrip().startswith(".")  # 04.30 is more likely a time
    usual, other = ("dm", "md") if (shown.dotted if is_dotted else shown.other) else ("md", "dm")
    unexpected = "md" if is_dotted or lang.day_first else "dm"
    last = tokens[-1]
    elided = value[last.start - 1 : last.start] in ("'", "‘")
    open_before = previous is not None and previous.year is None and "".join(previous.fields) == "md"
    if sorts == "nnY":
        orders = [usual + "y", other + "y"]
    elif sorts == "nnn":
        is_iso = value[tokens[0].end : tokens[1].start] in ("-", "")
        year_first = tables(lang.code).get("year_first") and (is_iso or not lang.day_first)
        orders = ["ymd", "dmy", "mdy"] if year_first else [usual + "y", other + "y", "ymd"]
    elif sorts == "nn":
        orders = [usual, "my", other] if len(last.text) == 2 else [usual, other]
    elif sorts == "Mn":
        orders = ["my"] if elided or not tables(lang.code).get("month_then_day") else ["md", "my"]
    elif sorts == "nY" and open_before:  # May 3-5, 2021
        orders = ["dy"]
    elif sorts == "n":
        after_year = previous is not None and list(previous.fields) == ["y"]  # 2019-21
        orders = ["y"] if elided or after_year else ["d", "y"]
    else:
        orders = _ORDERS.get(sorts, [])
    for order in orders:
        fields = dict(zip(order, tokens, strict=True))
        day, month, year = (fields[name].number if name in fields else None for name in "dmy")
        if year is not None and fields["y"].sort == "n":
            if len(fields["y"].text) != 2 or fields["y"].series:
                continue
            year += 2000  # the century matters only to leap days
        reading = Reading(fields, day, month, year, sorts.startswith("nn") and order.startswith(unexpected))
        if reading.anchor():
            return reading
    return None


def _borrow(reading: Reading, lender: Reading, *, later: bool) -> None:
    if reading.day and reading.month is None and "d" in lender.fields and "m" in lender.fields:
        reading.month, reading.lender = lender.month, lender
    elif not later and [*reading.fields, *lender.fields] == ["d", "m", "y"] and reading.month is None:
        first = reading.fields["d"]
        if first.number <= 12 and lender.fields["m"].sort == "n":  # 03-06/2022 is March to June
            reading.fields, reading.day, reading.month, reading.lender = {"m": first}, None, first.number, lender
    if reading.year is None and reading.month and lender.year and lender.month:
        wraps = reading.month < lender.month if later else reading.month > lender.month
        reading.year = lender.year + (wraps if later else -wraps)
