"""Language tags, such as en-GB."""

import re
from functools import lru_cache
from typing import NamedTuple

from spacy_pii.errors import SettingError
from spacy_pii.lang.folders import REGIONS, language

#: Other codes for a language, and the regions that stand for the two Chinese scripts.
_ALIASES = {"xx": "en", "no": "nb", "hans": "cn", "hant": "tw"}


class Lang(NamedTuple):
    """A language as one region writes it."""

    code: str
    region: str

    @property
    def day_first(self) -> bool:
        """Whether 03/05/2021 is the third of May."""
        return self.region not in language(self.code).month_first_regions

    def __str__(self) -> str:
        return f"{self.code}-{self.region}"


@lru_cache(maxsize=256)
def parse_lang(tag: str) -> Lang:
    """Read a language tag, in any letter case.

    >>> str(parse_lang("sv")), str(parse_lang("en_gb")), str(parse_lang("xx"))
    ('sv-SE', 'en-GB', 'en-US')
    """
    parts = re.fullmatch(r"([a-z]{2})(?:[-_](han[st]))?(?:[-_]([a-z]{2}))?", str(tag).strip().lower())
    if parts and (code := _ALIASES.get(parts[1], parts[1])) in REGIONS:
        region = (parts[3] or _ALIASES.get(parts[2]) or REGIONS[code][0]).upper()
        if region in REGIONS[code]:
            return Lang(code, region)
    valid = "; ".join(", ".join([code, *(f"{code}-{r}" for r in regions)]) for code, regions in REGIONS.items())
    raise SettingError(f"Unknown language{f' {parts[0]}' if parts else ''}. Valid languages: {valid}.")


DEFAULT_LANG = Lang("en", "US")


class Languages(NamedTuple):
    """How a text is `read`, which may be a guess; what the user has `stated`; and the `locale` of the surrogates."""

    read: Lang
    stated: Lang
    locale: Lang
