"""A sum that is written twice, in words and in digits, as contracts do. Either would give the other away."""

import re
from collections.abc import Iterator
from functools import cache

from spacy_pii.detect.rules.hit import Hit
from spacy_pii.lang import Lang
from spacy_pii.lang.tables import tables, words
from spacy_pii.lang.vocabulary import entry, patterns
from spacy_pii.text.words import normalise

_REACH = 160
_BRACKETS = re.compile(rf"\(([^()\n]{{2,{_REACH}}})\)")
_DIGITS = re.compile(r"\d[\d.,' ]{0,20}\d")
_LAST_DIGITS = re.compile(rf"({_DIGITS.pattern})[^\d\n]{{0,20}}\Z")
_WORD = re.compile(r"[^\W\d_]+")
_CURRENCY = patterns(r"[$€£¥₹]|\b(?:USD|GBP|CHF|(?i:<<money.currencies>>))\b")


def sums_in_words(text: str, lang: Lang) -> Iterator[Hit]:
    """Both forms of a sum, of which the second is in brackets.

    >>> [hit[:2] for hit in sums_in_words("nine hundred (900) dollars", Lang("en", "US"))]
    [(0, 12), (14, 26)]
    """
    for brackets in _BRACKETS.finditer(text):
        start, end = brackets.span()
        if not _CURRENCY[lang].search(text, max(0, start - 24), end + 16):
            continue
        if digits := _DIGITS.search(text, start, end):
            spelled = _last_number(text, max(0, start - _REACH), start, lang)
        else:
            digits = _LAST_DIGITS.search(text, max(0, start - 44), start)
            spelled = _last_number(text, start, end, lang)
        if digits and spelled:
            yield Hit(*spelled, "MONEY", "sum_in_words", None, 0.9)
            first, last = digits.span(digits.lastindex or 0)
            currency = _CURRENCY[lang].match(text, end + 1) if last == end - 1 else None
            yield Hit(first, currency.end() if currency else last, "MONEY", "sum_in_words", None, 0.9)


def _last_number(text: str, start: int, end: int, lang: Lang) -> tuple[int, int] | None:
    """The number in words that only a currency parts from `end`."""
    numeral, links = _numeral(lang.code), (entry(lang.code, "money.number_links") or "").split()
    found: list[re.Match[str]] = []
    for word in reversed(list(_WORD.finditer(text, start, end))):
        normal = normalise(word[0])
        if found and text[word.end() : found[-1].start()].strip("- ").startswith(tuple(".:;\n")):
            break
        if normal not in links and numeral.fullmatch(normal):
            found.append(word)
        elif normal not in links and not _CURRENCY[lang].match(word[0]) and (found or normal not in words("amounts")):
            break
    # In several languages "one" is also the article.
    is_article = len(found) == 1 and normalise(found[0][0]) == _cardinals(lang.code)[1]
    return (found[-1].start(), found[0].end()) if found and not is_article else None


def _cardinals(code: str) -> list[str]:
    return [normalise(word) for word in tables(code).get("numbers", {}).get("cardinals", ())]


@cache
def _numeral(code: str) -> re.Pattern[str]:
    """A word that is made of numbers alone, such as "dreitausendsechshundert"."""
    listed = (entry(code, f"money.{key}") or "" for key in ("number_words", "number_links"))
    parts = {*_cardinals(code), *map(normalise, " ".join(listed).split())} - {""}
    return re.compile(f"(?>{'|'.join(sorted(parts, key=len, reverse=True)) or '(?!)'}){{1,12}}")
