"""Language tags, such as en-GB."""

import re
from functools import lru_cache
from typing import NamedTuple

from spacy_pii.errors import SettingError
from spacy_pii.lang.folders import REGIONS, language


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
    parts = re.fullmatch(r"([a-z]{2})(?:[-_]([a-z]{2}))?", str(tag).strip().lower())
    if parts:
        code = "en" if parts[1] == "xx" else parts[1]
        if code in REGIONS and (region := (parts[2] or REGIONS[code][0]).upper()) in REGIONS[code]:
            return Lang(code, region)
    valid = "; ".join(", ".join([code, *(f"{code}-{r}" for r in regions)]) for code, regions in REGIONS.items())
    raise SettingError(f"Unknown language{f' {parts[0]}' if parts else ''}. Valid languages: {valid}.")


DEFAULT_LANG = Lang("en", "US")
