"""Titles, which stand beside a name and are no part of it."""

import re

_TITLE = (
    r"mrs?|ms|mx|miss|sir|dame|madam|dr|doctor|prof|professor|rev"
    r"|herrn?|frau|hr|fr|univ\.-prof|priv\.-doz|dipl\.-\w+"
    r"|sra?|srta|dra|dña|doña|señora?|doctora"
    r"|mme|mlle|pr|monsieur|madame|docteur|professeur|maître"
    r"|dhr|mevr|mw|meneer|mevrouw|drs|fru"
)
_TITLES = re.compile(rf"(?:(?i:{_TITLE})(?:\. ?| +)(?:(?:med|dent|phil|rer|nat|univ|habil)\. ?)*)+(?=\w)")
_ONLY_TITLE = re.compile(rf"(?!(?:[A-Z]{{2}})$)(?i:{_TITLE})\.?")


def after_titles(text: str, start: int, end: int) -> int:
    """Where the name in `text[start:end]` starts; `end` if there is nothing but a title.

    >>> text = "Prof. Dr. med. Ada Voss"
    >>> text[after_titles(text, 0, len(text)) :]
    'Ada Voss'
    """
    titles = _TITLES.match(text, start, end)
    start = titles.end() if titles else start
    return end if _ONLY_TITLE.fullmatch(text, start, end) else start
