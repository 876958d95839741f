"""Postcodes with a distinctive layout, after a cue, or in their place in an address."""

import re

from spacy_pii.detect.rules.hit import END, Hit, Spot
from spacy_pii.lang.vocabulary import PerLanguage, Vocabulary

_BRITISH = r"[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}"
_CANADIAN = r"[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d"
_DISTINCTIVE = re.compile(rf"(?:{_BRITISH}|{_CANADIAN}){END}")
_ANY_SPELLING = "(?i:" + f"{_BRITISH}|{_CANADIAN}".replace(" ", " ?") + ")"
_AFTER_CUE = re.compile(
    rf"(?:{_ANY_SPELLING}|\d{{4}} ?[A-Z]{{2}}|\d{{5}}-\d{{4}}|\d{{3}} \d\d|\d{{4,6}}|[A-Z]\d[\dW] ?[A-Z\d]{{4}}){END}"
)
_TOWN = r"(?= {1,2}[A-ZÅÄÖÜÉ'][^\W\d_])"


def _in_address(language: Vocabulary) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A language's layout, and what must stand before it."""
    layout = "<<postcodes.layout>>" + (_TOWN if language.entries("postcodes.town_follows") else END)
    before = r"<<postcodes.before>>\Z" if language.entries("postcodes.before") else ""
    return language.pattern(layout), language.pattern(before)


_IN_ADDRESS = PerLanguage(_in_address, own=True)


def postcode(spot: Spot) -> Hit | None:
    """A postcode. Bare digits elsewhere are left to the model."""
    text, start = spot.text, spot.start
    if spot.cue.says("postcode") and (match := _AFTER_CUE.match(text, start)):
        return Hit(*match.span(), "POSTCODE", "postcode", None, 0.95)
    if not spot.joined and (match := _DISTINCTIVE.match(text, start)) and not match[0].endswith(("GB", "TB")):
        return Hit(*match.span(), "POSTCODE", "postcode", None, 0.85)
    layout, before = _IN_ADDRESS[spot.lang]
    if (match := layout.match(text, start)) and before.search(spot.before(64)):
        return Hit(*match.span(), "POSTCODE", "postcode", None, 0.9)
    return None
