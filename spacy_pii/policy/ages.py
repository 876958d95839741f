"""High ages, which few people have, and the birth dates that imply them (45 CFR 164.514(b)(2)(i)(C))."""

import re
from datetime import date

from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.text.dates import read, tokenise
from spacy_pii.text.escapes import plain
from spacy_pii.text.folding import fold
from spacy_pii.text.generic import generic_words
from spacy_pii.text.numbers import read_spelled, spelled_pattern
from spacy_pii.text.words import WORD, normalise

_DIGITS = r"\d+(?:\.\d+|,\d(?!\d)|(?<=\b\d),\d\d)?"
_HUNDRED = patterns("(?i)<<ages.hundred>>")
_DECADES = {age: patterns(f"(?i)<<ages.decades.{age}>>") for age in range(10, 100, 10)}
_SHORT_UNIT = patterns(r"(?i)[ -]?<<ages.short_units>>(?:e|en|es|s|n|or|ar|er)?\b")
_AGE_WORD = patterns(r"(?i)<<ages.short_units>>(?:e|en|es|s|n|or|ar|er)?|<<ages.stages>>|<<ages.half>>")
_FRACTION = patterns(r"(?i)\d[.,]0*[1-9]|[¼½¾]|\b[13][/⁄][24]\b|\b<<ages.half>>\b")
_HALF_AFTER = patterns(r"(?i) ?[¼½¾]|(?: [^\W\d_]+){0,3} <<ages.half>>\b")


def years(value: str, after: str, lang: Lang) -> float | None:
    """The highest age that a value may mean, given the text `after` it; None if it cannot be read.

    >>> from spacy_pii.lang.tags import parse_lang
    >>> [years(*age, parse_lang("en")) for age in [("ninety-four", ""), ("96", " days"), ("elderly", "")]]
    [94, 8.0, None]
    """
    value = plain(value)
    found: list[float] = [100] if _HUNDRED[lang].search(value) else []
    found += [age for age, pattern in _DECADES.items() if pattern[lang].search(value)]
    for match in re.finditer(_DIGITS, value):
        number = float(match[0].replace(",", "."))
        number /= 12 if _SHORT_UNIT[lang].match(value + after, match.end()) else 1
        if number > 130:  # no age, but perhaps a year or an id
            return None
        found.append(number)
    spelled = (read_spelled(match[0], lang.code) for match in re.finditer(spelled_pattern(lang.code), value))
    return max([*found, *(number for number, _ in filter(None, spelled))], default=None)


def is_only_age(value: str, lang: Lang) -> bool:
    """Whether a value holds at most two small numbers, and no word that could be a name.

    >>> [is_only_age(value, Lang("en", "US")) for value in ("six weeks", "6 Oyelaran", "12 34 56")]
    [True, False, False]
    """
    numbers = re.findall(_DIGITS, value)
    rest = re.findall(WORD, re.sub(rf"{spelled_pattern(lang.code)}|[¼½¾]", " ", value))
    is_small = len(numbers) <= 2 and not re.search(r"(?<!\.)\d{4}|\d{5}|\d{3}\.", value)
    return is_small and all(
        normalise(word) in generic_words(lang.code, "ages")
        or _AGE_WORD[lang].fullmatch(word)
        or any(decade[lang].fullmatch(word) for decade in _DECADES.values())
        for word in rest
    )


def is_in_whole_years(value: str, after: str, lang: Lang) -> bool:
    """Whether an age is a number of whole years above zero, and so can move by a year or two."""
    ends = [number.end() for number in re.finditer(rf"{_DIGITS}|{spelled_pattern(lang.code)}", value)]
    if not ends or years(value, after, lang) == 0 or _FRACTION[lang].search(value) or _HALF_AFTER[lang].match(after):
        return False
    return not any(_SHORT_UNIT[lang].match(value + after, end) for end in ends)


def grouped(value: str, limit: int, lang: Lang) -> str:
    """The one category of all high ages, with the value's unit if it has one number."""
    value = plain(value)
    if len(re.findall(_DIGITS, value)) == 1 and generic_words(lang.code, "ages").issuperset(
        map(normalise, re.findall(WORD, value))
    ):
        return re.sub(rf"{_DIGITS}(?:'?s\b|\+)?", f"{limit}+", value)
    return f"{limit}+"


def capped(value: str, lang: Lang, today: date, limit: int) -> str:
    """A birth date of the same length, in the year that is `limit` years before `today` if it was earlier.

    >>> from spacy_pii.lang.tags import parse_lang
    >>> capped("3 May 1921", parse_lang("en"), date(2025, 1, 1), 90)
    '3 May 1935'
    """
    folded, earliest, chars = fold(value), today.year - limit, list(value)

    def write(start: int, digits: str) -> None:
        for at, digit in enumerate(digits, start):
            first, last = folded.span(at, at + 1)
            chars[first:last] = digit.ljust(last - first, "\u200b")  # an escaped digit is longer

    for reading in read(folded.text, tokenise(folded.text, lang), lang):
        if (token := reading.fields.get("y")) and reading.year:
            is_short = token.sort != "Y"
            if reading.year - 100 * (is_short and reading.year > today.year) < earliest:
                write(token.start, str(earliest)[2 * is_short :].ljust(len(token.text), "\u200b"))
                if (reading.month, reading.day) == (2, 29) and reading.fields["d"].text == "29":
                    write(reading.fields["d"].start, "28")
    return "".join(chars)
