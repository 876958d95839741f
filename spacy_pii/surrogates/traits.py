"""Surrogates for DEMOGRAPHIC and MISC."""

from functools import cache

from spacy_pii.lang import read_with
from spacy_pii.lang.tables import pool, tables
from spacy_pii.surrogates.pools import Picker
from spacy_pii.text.words import normalise

_GROUPS = ("nationalities", "ethnicities", "religions", "politics", "orientations")
_MAX_INFLECTION = 3


@cache
def _groups(locale_code: str) -> dict[str, tuple[str, str]]:
    """Each listed word's group and stem, so that "turc", "española" and "türkischer" are all found."""
    return {
        stem: (group, stem)
        for group in _GROUPS
        for code in read_with(locale_code)
        for word in pool(group, code)
        for stem in [normalise(word).removesuffix(tables(code).get("trait_ending", ""))]
    }


def _like(value: str, new: str) -> str:
    return new.upper() if value.isupper() else new[0].upper() + new[1:] if value[0].isupper() else new


def demographic(picker: Picker, value: str) -> str:
    """Another nationality, religion and so on; anything not listed is taken for an occupation."""
    normal = normalise(value)
    stems = (normal[: len(normal) - cut] for cut in range(_MAX_INFLECTION + 1))
    group, stem = next(filter(None, map(_groups(picker.locale.code).get, stems)), ("occupations", normal))
    choices = pool(group, picker.locale.code) or pool("nationalities", picker.locale.code)
    return _like(
        value,
        picker.pick(
            "trait", normal, value, [c for c in choices if not normalise(c).startswith(stem or "?")] or choices
        ),
    )


def fact(picker: Picker, value: str) -> str:
    """An unremarkable fact in place of a rare one."""
    return _like(value, picker.pick("fact", normalise(value), value, pool("facts", picker.locale.code)))
