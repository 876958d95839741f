"""Titles, which stand beside a name and are no part of it."""

from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns, word_sets

_TITLES = patterns(r"(?:(?i:<<names.titles>>)(?:\. ?| +)(?:<<names.degrees>>\. ?)*)+(?=\w)")
_ONLY_TITLE = patterns(r"(?!(?:[A-Z]{2})$)(?i:<<names.titles>>)\.?")
_DEGREE = patterns(r"\b(?i:<<names.titles>>)\. ?(?:<<names.degrees>>\. ?)*<<names.degrees>>\Z")
_NEVER_NAMES = word_sets("names.only_titles")


def is_only_title(word: str, lang: Lang) -> bool:
    """Return whether a word is a title wherever it stands. "Lord" is also a surname, and "MS" may be initials."""
    return word.lower() in _NEVER_NAMES[lang] and not (len(word) == 2 and word.isupper())


def is_degree(text: str, start: int, end: int, lang: Lang) -> bool:
    """Return whether `text[start:end]` is the degree after a title, as in "Dr. med."."""
    return text[start].islower() and bool(_DEGREE[lang].search(text, max(0, start - 30), end))


def after_titles(text: str, start: int, end: int, lang: Lang) -> int:
    """Return where the name in `text[start:end]` starts, or `end` if there is nothing but a title.

    >>> text = "Prof. Dr. med. Ada Voss"
    >>> text[after_titles(text, 0, len(text), Lang("de", "DE")) :]
    'Ada Voss'
    """
    titles = _TITLES[lang].match(text, start, end)
    start = titles.end() if titles else start
    return end if _ONLY_TITLE[lang].fullmatch(text, start, end) else start
