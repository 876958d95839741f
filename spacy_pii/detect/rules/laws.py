"""Citations of laws. Their numbers and dates are public, and a shifted one would give the offset away."""

import re

from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns

_REACH = 160
_NUMBER = (
    r"(?: \([A-Z]{2,3}\))?(?: (?i:n[or°º]?|núm)\.?)? ?"
    r"\(?\d{1,4}[/:-]\d{1,4}(?:/[A-Z]{2,4})?\)?(?![\w/]|[-.]\d)"
)
_SIGN = re.compile(r"[/:-](?<=\d.)\d")
_NUMBERED = rf"(?<![\w-])(?:<<laws.acts>>|<<laws.numbered>>){_NUMBER}"
# Only the text's own language counts: Swedish "lag" is a law, and German "lag vom 3. Mai" a stay in hospital.
_CITATION = patterns(_NUMBERED, own=True)
_BEFORE_DATE = patterns(
    rf"(?:{_NUMBERED}|(?<![\w-])<<laws.acts>>(?: (?i:n[or°º]?)\.? ?\d{{1,5}})?)"
    r"(?: <<laws.makers>>)?,? <<laws.before_date>> \Z",
    own=True,
)
_LINK = patterns(r" <<laws.before_date>> \Z", own=True)


def is_date_of_law(text: str, start: int, lang: Lang) -> bool:
    """Whether the date that starts here is that of a law.

    >>> is_date_of_law("Directive 95/46/EC of 24 October 1995", 22, Lang("en", "US"))
    True
    """
    return bool(
        _LINK[lang].search(text, max(0, start - 12), start)
        and _BEFORE_DATE[lang].search(text, max(0, start - _REACH), start)
    )


def citations(text: str, start: int, end: int, lang: Lang) -> list[tuple[int, int]]:
    """The citations by number, such as "Regulation (EU) 2016/679", near `start:end`."""
    near = max(0, start - 50), end + 50
    return [match.span() for match in _CITATION[lang].finditer(text, *near)] if _SIGN.search(text, *near) else []
