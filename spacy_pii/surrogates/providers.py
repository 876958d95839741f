"""Surrogates for a user's label from a Faker method. Faker is imported only when one is named."""

import re
import threading
from functools import cache
from typing import Any

from spacy_pii.errors import SettingError
from spacy_pii.lang import DEFAULT_LANG, Lang, language

# A Faker has one random state, so seeding and calling it must not be interleaved. A lock could be held across a fork.
_local = threading.local()
_SYNTAX = re.compile(r"""[\s"'`,;\\]+""")
_NEAREST = {"sv_FI": "sv_SE", "nb_NO": "no_NO", "ar_AE": "ar_AA", "ar_EG": "ar_AA"}


def _faker(locale: Lang) -> Any:
    fakers = _local.__dict__
    name = f"{locale.code}_{locale.region}"
    if name not in fakers:
        from faker import Faker

        fakers[name] = Faker(_NEAREST.get(name, name))
    return fakers[name]


def provide(method: str, locale: Lang, seed: int) -> str:
    """What the method gives for a seed: on one line, in the locale's code page, and without quotes or separators."""
    faker = _faker(locale)
    faker = faker if hasattr(faker, method) else _faker(DEFAULT_LANG)
    faker.seed_instance(seed)
    code_page = next(iter(language(locale.code).code_pages), "utf-8")
    value = str(getattr(faker, method)()).encode(code_page, "ignore").decode(code_page)
    return _SYNTAX.sub(" ", value).lstrip("=+-@ ").rstrip()


@cache
def _works(method: str, locale: Lang) -> bool:
    if not any(hasattr(provider, method) for provider in _faker(locale).providers) or method.startswith("_"):
        return False
    try:
        provide(method, locale, 0)
    except Exception:  # it needs arguments, or a library that is missing
        return False
    return True


def check_provider(label: str, method: str, locale: Lang) -> None:
    """Raise an error unless Faker has such a method for the locale, which works without arguments."""
    if not isinstance(method, str) or not _works(method, locale):
        raise SettingError(
            f"The provider for {label} must name a Faker method for {locale} that needs no arguments, "
            "such as license_plate."
        )
