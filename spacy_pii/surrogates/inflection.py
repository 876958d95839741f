"""Case endings of names, so that Иванов and Иванову get one surrogate, each with its own ending."""

import re
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

from spacy_pii.lang import Lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import tables
from spacy_pii.text.words import normalise

_VOWELS = "aeiouyаеиоуыэюяієαεηιουω"
_LEAST_POOL = 5


class Inflected(NamedTuple):
    """A name in the nominative, and the endings of that case and of the one in which it was written."""

    lemma: str
    nominative: str | None = None
    ending: str = ""

    def pool(self, role: str, locale: Lang) -> tuple[str, ...]:
        """Return the names that can take this name's endings, or all of its role if there are too few."""
        return _pool(role, self.nominative, locale) or lexicon(locale).pools[role]

    def inflect(self, surrogate: str, locale: Lang) -> str:
        if self.nominative is None or _nominative(surrogate, locale.code) != self.nominative:
            return surrogate
        ending = self.ending
        for names, old, new in tables(locale.code).get("respellings", ()):
            ending = ending.replace(old, new) if re.search(rf"(?i)(?:{names})\Z", surrogate) else ending
        return surrogate.removesuffix(self.nominative) + ending


def analyse(word: str, locale: Lang, in_document: Container[str]) -> Inflected:
    """Read a name as inflected if that gives a listed name, one of the document's, or one with a distinctive ending.

    >>> analyse("Петровскому", Lang("ru", "RU"), ())
    Inflected(lemma='Петровский', nominative='ский', ending='скому')
    """
    own = _nominative(word, locale.code)
    plain, names = Inflected(word, own, own or ""), lexicon(locale)
    if not _paradigms(locale.code) or names.has(normalise(word)):
        return plain
    readings = list(_readings(word, locale.code))
    for reading in readings:
        if names.has(normalise(reading.lemma)):
            return reading
    for reading in readings:
        is_distinctive = len(reading.nominative or "") > 1 and len(reading.ending) > max(1, len(own or ""))
        if is_distinctive or normalise(reading.lemma) in in_document:
            return reading
    return plain


def case_forms(name: str, locale: Lang) -> Iterator[str]:
    """Yield the forms that a name may take. Those of a feminine surname follow it in its paradigm.

    >>> list(case_forms("Kowalska", Lang("pl", "PL")))[:2]
    ['Kowalskiej', 'Kowalską']
    """
    own = _nominative(name, locale.code)
    for row in _paradigms(locale.code):
        for i, ending in enumerate(row):
            if ending == own if i == 0 else len(row[0]) > 1 and name.lower().endswith(ending):
                yield from (name[: len(name) - len(ending)] + other for other in row[i + 1 :])


def forms_of(name: str, code: str) -> list[Inflected]:
    """Return the other cases of a name in the nominative."""
    own = _nominative(name, code)
    endings = dict.fromkeys(ending for row in _paradigms(code) if row[0] == own for ending in row[1:])
    return [Inflected(name, own, ending) for ending in endings]


def has_ending(name: str, ending: str) -> bool:
    """Return whether a name has the ending of a nominative. An empty one needs a consonant."""
    return name.lower().endswith(ending) and bool(ending or normalise(name)[-1:] not in _VOWELS)


def suffix_of(value: str, code: str) -> str:
    """Return the suffix or the particle at the end of a value, as in İzmir'de."""
    ending = tables(code).get("suffix")
    return "".join(re.findall(rf"(?:(?<=\w\w)|(?<=\d)){ending}\Z", value)) if ending else ""


@cache
def _paradigms(code: str) -> list[list[str]]:
    return [[ending.strip("-") for ending in row.split()] for row in tables(code).get("inflections", ())]


def _nominative(name: str, code: str) -> str | None:
    """The ending by which a name in the nominative belongs to a paradigm."""
    return next((row[0] for row in _paradigms(code) if has_ending(name, row[0])), None)


def _readings(word: str, code: str) -> Iterator[Inflected]:
    for nominative, *endings in _paradigms(code):
        for ending in endings:
            lemma = word[: len(word) - len(ending)] + nominative
            if word.lower().endswith(ending) and len(word) - len(ending) > 1 and _nominative(lemma, code) == nominative:
                yield Inflected(lemma, nominative, ending)


@cache
def _pool(role: str, nominative: str | None, locale: Lang) -> tuple[str, ...]:
    if nominative is None:
        return ()
    pools = lexicon(locale).pools
    names = [name for name in pools[role] if _nominative(name, locale.code) == nominative]
    if len(names) < _LEAST_POOL and len(nominative) > 2:  # patronymics and rare endings: Борис gives Борисович
        names = [name + nominative for name in pools["male"] if _nominative(name, locale.code) == ""]
    return tuple(names) if len(names) >= _LEAST_POOL else ()
