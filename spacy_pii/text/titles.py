"""Titles, which stand beside a name and are no part of it."""

from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns

_TITLES = patterns(r"(?:(?i:<<names.titles>>)(?:\. ?| +)(?:<<names.degrees>>\. ?)*)+(?=\w)")
_ONLY_TITLE = patterns(r"(?!(?:[A-Z]{2})$)(?i:<<names.titles>>)\.?")


def after_titles(text: str, start: int, end: int, lang: Lang) -> int:
    """Return where the name in `text[start:end]` starts, or `end` if there is nothing but a title.

    >>> text = "Prof. Dr. med. Ada Voss"
    >>> text[after_titles(text, 0, len(text), Lang("de", "DE")) :]
    'Ada Voss'
    """
    titles = _TITLES[lang].match(text, start, end)
    start = titles.end() if titles else start
    return end if _ONLY_TITLE[lang].fullmatch(text, start, end) else start
