"""The words beside the numbers of a date, an amount or an age.

Units and other listed words stay, and names are replaced. Any other word may be a name that the finding took in, so it
cannot stay.
"""

import re
from collections.abc import Callable

from spacy_pii.lang.tables import words
from spacy_pii.surrogates.names import Names
from spacy_pii.text.words import SYLLABLE, WORD, normalise

#: Marks where a word was left out, until `close_gaps`. It is no character of any text.
GAP = "\uffff"
_GAPS = re.compile(rf"^{GAP}[{GAP} -]*|[ -]?{GAP}(?:'?s\b)?")
_TOKEN = re.compile(rf"{WORD}|\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
_MAX_JOINED = 8
_MAX_SYMBOL = 2  # letters, as in "zł"


def sift(
    text: str,
    kept: frozenset[str],
    names: Names,
    swap: Callable[[str], str | None] = lambda word: None,
    unknown: Callable[[str], str] = lambda word: GAP,
) -> str:
    """The text with each word kept, or replaced as a name, by `swap` or else by `unknown`."""

    def replace(token: re.Match[str]) -> str:
        word, normal = token[0], normalise(token[0])
        is_listed = normal in kept or normal in words("ordinary") or _is_made_of(word, kept)
        if word.isdecimal() or (names.holds(word) and (len(word) > 3 or not is_listed)):
            return names.person(word)
        if not word.isalpha() and "'" in word:  # l'été
            return _LETTERS.sub(replace, word)
        if normal not in kept and (new := swap(word)):
            return new
        return word if is_listed or (len(word) <= _MAX_SYMBOL and normal.isascii()) else unknown(word)

    return _TOKEN.sub(replace, text)


def _is_made_of(word: str, kept: frozenset[str]) -> bool:
    """Whether a word in a script without spaces is several listed ones, as 万元 is."""
    if not SYLLABLE.match(word) or len(word) > _MAX_JOINED:
        return not word
    return any(normalise(word[:end]) in kept and _is_made_of(word[end:], kept) for end in range(1, len(word) + 1))


def close_gaps(text: str) -> str:
    """Remove each `GAP` with the space or hyphen that joined it."""
    return _GAPS.sub("", text) if GAP in text else text
