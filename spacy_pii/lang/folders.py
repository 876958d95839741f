"""Read the data files in the folder of each language, when they are first needed."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_ROOT = Path(__file__).parent
#: Their words count in a text of any language, since forms, keys and place names are often foreign.
#: Surrogate scheme 1 rests on this list, so it never grows.
BASE_LANGUAGES = ("en", "de", "es", "fr", "nl", "sv")
CODES = tuple(dict.fromkeys([*BASE_LANGUAGES, *sorted(file.parent.name for file in _ROOT.glob("*/language.toml"))]))


@cache
def read_file(folder: str, name: str) -> Any:
    text = (_ROOT / folder / name).read_text(encoding="utf-8")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


def read_with(code: str) -> tuple[str, ...]:
    """Return the languages whose words count in a text of one language.

    >>> read_with("de") == BASE_LANGUAGES
    True
    """
    return BASE_LANGUAGES if code in BASE_LANGUAGES else (*BASE_LANGUAGES, code)


class Language(NamedTuple):
    """The head of a ``language.toml``. A bare code means the first region."""

    name: str
    regions: tuple[str, ...]
    month_first_regions: tuple[str, ...]
    code_pages: tuple[str, ...]
    scripts: tuple[str, ...]
    #: The names of Tesseract's data for it.
    tesseract: tuple[str, ...]


@cache
def language(code: str) -> Language:
    data = read_file(code, "language.toml")
    return Language(data["name"], *(tuple(data.get(key, ())) for key in Language._fields[1:]))


class _Regions(Mapping[str, tuple[str, ...]]):
    def __getitem__(self, code: str) -> tuple[str, ...]:
        if code not in CODES:
            raise KeyError(code)
        return language(code).regions

    def __iter__(self) -> Iterator[str]:
        return iter(CODES)

    def __len__(self) -> int:
        return len(CODES)


#: Each language's regions.
REGIONS = _Regions()
