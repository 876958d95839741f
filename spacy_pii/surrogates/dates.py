"""Dates move by one secret offset for each subject, and keep their format and language."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache, cached_property

from spacy_pii.keys import Key
from spacy_pii.lang.folders import read_file
from spacy_pii.lang.tables import SHARED, tables
from spacy_pii.lang.vocabulary import entry, word_sets
from spacy_pii.surrogates.context import Context
from spacy_pii.surrogates.names import Names
from spacy_pii.surrogates.numbers import like_word
from spacy_pii.surrogates.plain_words import GAP, sift
from spacy_pii.surrogates.shapes import permute, reshape
from spacy_pii.text.dates import FIRST_SPELLED_YEAR, PART_OF_PERIOD, DateOrder, Reading, Token, read, tokenise
from spacy_pii.text.generic import generic_words
from spacy_pii.text.numbers import read_spelled, spelled_pattern
from spacy_pii.text.words import normalise

_LONG_WORD = re.compile(r"[^\W\d_]{3}")
_DATE_WORDS = word_sets("dates.words")


def offset(key: Key, subject: str | None, date_shift: tuple[int, ...]) -> int:
    """A subject's offset in days under a tenant's key: within the range, and never zero."""
    low, high = date_shift
    has_zero = low <= 0 <= high
    days = low + key.number("offset", subject or "") % (high - low + 1 - has_zero)
    return days + 1 if has_zero and days >= 0 else days


@cache
def _periods() -> dict[str, list[str]]:
    groups = [group.split() for group in read_file(SHARED, "words.toml")["periods"]]
    return {normalise(word): group for group in groups for word in group}


class Dates:
    """The dates of one document."""

    def __init__(self, key: Key, context: Context, names: Names, order: DateOrder) -> None:
        self._key, self._context, self._names, self._order = key, context, names, order

    @cached_property
    def days(self) -> int:
        return offset(self._key, self._context.subject, self._context.date_shift)

    @cached_property
    def _kept(self) -> frozenset[str]:
        return generic_words(self._context.lang.code, "dates", "ages") | _DATE_WORDS[self._context.lang]

    def beside(self, text: str) -> str:
        """Replace what stands beside a date that was read elsewhere."""
        return self.shift(text)[0] if re.search(r"\d", text) else self._words(text, self._kept, self._names.word)

    def shift(self, value: str) -> tuple[str, int, bool]:
        """The new value, how many of its dates contradict the date order, and whether it was read as a date."""
        tokens = tokenise(value, self._context.lang)
        if not tokens:
            return self._undated(value), 0, False
        readings = read(value, tokens, self._context.lang, self._order)
        new: dict[int, str] = {}
        for reading in readings:
            new |= self._rewrite(value, reading)
        pieces, position, kept = [], 0, self._kept
        for token in tokens:
            gap = value[position : token.start]
            pieces += [
                self._words(gap, kept, self._names.word) if gap.strip(" ,./-") else gap,
                new.get(token.start) or self._lone(token),
            ]
            position = token.end
        pieces.append(self._words(value[position:], kept, self._names.word) if position < len(value) else "")
        front = value[: tokens[0].start]
        if all(token.sort == "Y" for token in tokens) and GAP in self._words(front, kept):  # Boxing Day 2019
            pieces[0] = self._some_month(front) + " "
        is_date = bool(readings) or any(
            token.sort == "W" or (token.text.isdecimal() and token.sort == "=") for token in tokens
        )
        return "".join(pieces), sum(reading.contradicts for reading in readings), is_date

    def _words(self, text: str, kept: frozenset[str], unknown: Callable[[str], str] = lambda word: GAP) -> str:
        """What lies outside the dates: numbers in words stay numbers, and seasons seasons."""
        pieces = re.split(f"({spelled_pattern(self._context.lang.code)})", text) if _LONG_WORD.search(text) else [text]
        for i, piece in enumerate(pieces):
            spelled = read_spelled(piece, self._context.lang.code) if i % 2 else None
            if spelled and spelled[0] <= 4 and PART_OF_PERIOD[self._context.lang].match(pieces[i + 1]):
                continue
            if spelled:
                pieces[i] = self._other_number(piece, *spelled)
            else:
                pieces[i] = sift(piece, kept, self._names, self._period, unknown)
        return "".join(pieces)

    def _undated(self, value: str) -> str:
        """A time without a digit, a month or a weekday. One that cannot be read becomes a month."""
        new = self._words(value, generic_words(self._context.lang.code, "dates", "ages").difference(_periods()))
        return self._some_month(value) if GAP in new or new == value else new

    def _period(self, word: str) -> str | None:
        normal = normalise(word)
        if group := _periods().get(normal):
            listed = next(listed for listed in group if normalise(listed) == normal)
            return like_word(word, permute(self._key, "period", [listed], [group])[0])
        return None

    def _other_number(self, word: str, number: int, series: list[str]) -> str:
        """What could be a month or a day still could."""
        low, high = (2, 13) if number < 13 else (13, 32) if number < 32 else (32, 100)
        others = [other for other in series[low:high] if other and other != series[number]]
        return like_word(word, others[self._key.number("date number", str(number)) % len(others)])

    def _some_month(self, value: str) -> str:
        months = tables(self._context.lang.code)["months"][0]
        month = months[self._key.number("month", normalise(value)) % len(months)]
        return like_word(value, month) + "".join(re.findall(r"[\r\n]", value))

    def _lone(self, token: Token) -> str:
        """A token that is in no date."""
        if token.sort == "=":
            return token.text + token.ending
        if token.series and token.sort == "n":
            return self._other_number(token.text, token.number, token.series) + token.ending
        if token.series:
            step = self.days if token.sort == "W" else 1
            return like_word(token.text, token.series[(token.number + step) % len(token.series)])
        return reshape(self._key, token.text) + token.ending

    def _moved(self, reading: Reading) -> date:
        anchor = reading.anchor()
        assert anchor, "`read` returns only dates that exist"
        return anchor + timedelta(self.days)

    def _rewrite(self, value: str, reading: Reading) -> dict[int, str]:
        """The new text of each token of a date, by its start."""
        moved = self._moved(reading)
        new = self._fields(value, reading, moved)
        own, borrowed, unit = ("d", "m", "month") if reading.day else ("m", "y", "year")
        if (lender := reading.lender) and getattr(self._moved(lender), unit) != getattr(moved, unit):
            # "30-31 May" has come to span two months, so this end needs its own, written as the other's is.
            lent = self._fields(value, lender, moved)
            first, second = sorted((lender.fields[own], lender.fields[borrowed]), key=lambda token: token.start)
            gap = value[first.end : second.start]
            between = gap if re.fullmatch(r"[ ./-]*(?:of |de )?", gap) else " "
            new[reading.fields[own].start] = lent[first.start] + between + lent[second.start]
        return new

    def _fields(self, value: str, reading: Reading, moved: date) -> dict[int, str]:
        fields = reading.fields
        small = [token for name, token in fields.items() if name != "y" and not token.series]
        tokens = list((reading.lender.fields if reading.lender and not reading.day else fields).values())
        joined = len(tokens) > 1 and value[tokens[0].end : tokens[1].start] in ("", "-", "/", ".")
        # 12/25 does not show whether it is padded. Dates in digits mostly are, and dates in prose are not.
        padded = any(t.text[0] == "0" for t in small) or (joined and all(len(t.text) == 2 for t in small))
        new = {}
        for name, token in fields.items():
            if name == "y" and token.series:
                index = moved.year - FIRST_SPELLED_YEAR
                text = like_word(token.text, token.series[index]) if 0 <= index < len(token.series) else str(moved.year)
            elif name == "y":
                text = (str(moved.year) if token.sort == "Y" else f"{moved.year % 100:02}") + token.ending
            elif token.sort == "M" and token.series:
                months = token.short_series if joined and token.short_series else token.series
                text = like_word(token.text, months[moved.month - 1])
            else:
                number = moved.day if name == "d" else moved.month
                if series := token.series:
                    code = self._context.lang.code
                    if token.number == 1 < number and entry(code, "dates.ordinal_only_first"):
                        series = tables(code)["numbers"]["cardinals"]
                    text = like_word(token.text, series[number]) + token.ending
                else:
                    text = f"{number:0{2 if padded and len(token.text) == 2 else 1}}{_ending(token.ending, number)}"
            new[token.start] = text
        return new


def _ending(old: str, day: int) -> str:
    """The ordinal ending for a day, in the manner of the old one."""
    if not old:
        return ""
    last = 0 if 10 < day < 14 else day % 10
    match old.lower():
        case "st" | "nd" | "rd" | "th":
            new = {1: "st", 2: "nd", 3: "rd"}.get(last, "th")
        case "er" | "º" | "°":
            new = old if day == 1 else ""
        case "ste" | "de":
            new = "ste" if day in (1, 8) or day >= 20 else "de"
        case ":a" | ":e":
            new = ":a" if last in (1, 2) else ":e"
        case _:
            new = old
    return new.upper() if old.isupper() else new
