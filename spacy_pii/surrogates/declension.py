"""The cases of countries and towns. In a language's `declensions`, each column is one case and each row one pattern."""

import re
from functools import cache

from spacy_pii.lang.tables import tables
from spacy_pii.surrogates.inflection import has_ending


@cache
def _rows(code: str) -> list[list[str]]:
    rows = ([ending.strip("-") for ending in row.split()] for row in tables(code).get("declensions", ()))
    return sorted(rows, key=lambda row: -len(row[0]))


def cases(code: str) -> range:
    """Return the columns of the cases other than the nominative."""
    return range(1, len(_rows(code)[0]) if _rows(code) else 1)


def pattern_of(word: str, code: str) -> list[str] | None:
    """Return the endings of a word in the nominative. An abbreviation or a name of several words has none."""
    if word.isupper() or " " in word:
        return None
    return next((row for row in _rows(code) if has_ending(word, row[0])), None)


def decline(name: str, case: int, code: str) -> str:
    """Put each word of a name that has a pattern in a case.

    >>> decline("Wielka Brytania", 2, "pl"), decline("Helsinki", 2, "fi"), decline("Peru", 2, "pl")
    ('Wielkiej Brytanii', 'Helsingissä', 'Peru')
    """

    def replace(word: re.Match[str]) -> str:
        row = pattern_of(word[0], code)
        return word[0][: len(word[0]) - len(row[0])] + row[case] if row else word[0]

    return re.sub(r"\S+", replace, name)


def looks_declined(name: str, code: str) -> bool:
    """Return whether a name has an ending of several letters that no nominative has."""
    endings = {ending for row in _rows(code) for ending in row[1:] if len(ending) > 1} - {row[0] for row in _rows(code)}
    return name.endswith(tuple(endings))
