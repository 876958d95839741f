"""Words in a script that none of our languages uses. The model cannot read them, so they are not passed on as clean."""

import re
import warnings
from functools import cache

import regex

from spacy_pii.findings import OVERLAP, Finding
from spacy_pii.lang.folders import CODES
from spacy_pii.lang.vocabulary import Vocabulary

_BEYOND_LATIN = re.compile(r"[\u0370-\u1dff\u2c00-\ud7ff\uf900-\U0001efff\U00020000-\U000323af]")
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])(?>(?:[A-Za-z0-9+/]{60,}+\s{0,40}+)+)")
# One letter is a symbol, as in "5 μg", and so are two Greek ones, as in "γδ T cells". One ideograph may be a surname.
_SYMBOL = regex.compile(r"[^\p{Han}\p{Hangul}]|\p{Greek}{2}")


def unreadable_words(text: str) -> list[Finding]:
    """Return each such word as a person's name, which it may be, and warn.

    >>> unreadable_words("5 μg of TNF-α")
    []
    """
    if text.isascii() or not _BEYOND_LATIN.search(text):
        return []
    words = [word for word in _foreign_word().finditer(text) if not _SYMBOL.fullmatch(word[0])]
    if words:
        warnings.warn("Some words are in a script that the model cannot read, so all of them are hidden.", stacklevel=1)
    return [Finding(word.start(), word.end(), "PERSON", "unreadable", source="script") for word in words]


def warn_of_binary_data(text: str, hits: list[Finding]) -> None:
    """Warn of long Base64 that decoding has left, unless a rule hides it, as it does a private key."""
    for block in _BASE64.finditer(text):
        is_long = len(block[0].rstrip()) > OVERLAP and len(set(block[0])) > 40
        if is_long and not any(hit.start_char <= block.start() and block.end() - 80 <= hit.end_char for hit in hits):
            warnings.warn("Some Base64 holds no text, and no file of a known kind. It was not read.", stacklevel=1)


@cache
def _foreign_word() -> "regex.Pattern[str]":
    scripts = sorted({"Common", "Inherited", *Vocabulary(CODES).words("scripts")})
    letter = r"[\p{L}--[" + "".join(rf"\p{{Script={name}}}" for name in scripts) + "]]"
    # A number inside a word may be that of a house or a flat.
    return regex.compile(rf"{letter}(?:{letter}|\p{{M}}|\d{{1,5}}+{letter})*", regex.VERSION1)
