"""Read numbers in words, and validate check digits."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib import import_module

from spacy_pii.lang.folders import BASE_LANGUAGES
from spacy_pii.lang.tables import tables
from spacy_pii.text.words import normalise


@cache
def _spelled(code: str) -> tuple[str, dict[str, tuple[int, list[str]]]]:
    """A pattern for a language's numbers in words, and for each its value and the series that it is from."""
    meanings, spellings = {}, set()
    for series in tables(code)["numbers"].values():
        for number, word in enumerate(series):
            if word:
                meanings[normalise(word)] = number, series
                bare = unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()
                spellings |= {word, bare if len(bare) == len(word) or code in BASE_LANGUAGES else word}
    if not spellings:  # the language has no table of them
        return "(?!)", {}
    choices = "|".join(re.sub("[- ]", "[- ]", word) for word in sorted(spellings, key=lambda w: (-len(w), w)))
    # In some languages a number is one word with its hundreds and thousands, and with an age's unit.
    joined = tables(code).get("joined_numbers", {"after": (), "before": r"\b"})
    start = "|".join([r"(?<![^\W\d_])", *(f"(?<={word})" for word in joined["after"])])
    return rf"(?i:(?:{start})(?:{choices})(?=\b|{joined['before']}))", meanings


def spelled_pattern(code: str) -> str:
    """A regular expression for 0 to 99 and first to thirty-first in a language."""
    return _spelled(code)[0]


def read_spelled(word: str, code: str) -> tuple[int, list[str]] | None:
    """The value of a number in words, and the words for all numbers of its sort."""
    return _spelled(code)[1].get(normalise(word))


@cache
def stdnum_check(module: str) -> Callable[[str], bool]:
    """The test of a python-stdnum module, tried on a value as it stands and then without its separators."""
    is_valid = import_module("stdnum." + re.sub(r"^(in|is)\.", r"\1_.", module)).is_valid
    return lambda value: bool(is_valid(value) or is_valid(re.sub(r"[-./ ]", "", value)))
