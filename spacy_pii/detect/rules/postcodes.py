"""Postcodes with a distinctive layout, after a cue, or in their place in an address."""

import re

from spacy_pii.detect.rules.hit import END, Hit, Spot

_BRITISH = r"[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}"
_CANADIAN = r"[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d"
_DISTINCTIVE = re.compile(rf"(?:{_BRITISH}|{_CANADIAN}){END}")
_ANY_SPELLING = "(?i:" + f"{_BRITISH}|{_CANADIAN}".replace(" ", " ?") + ")"
_AFTER_CUE = re.compile(
    rf"(?:{_ANY_SPELLING}|\d{{4}} ?[A-Z]{{2}}|\d{{5}}-\d{{4}}|\d{{3}} \d\d|\d{{4,6}}|[A-Z]\d[\dW] ?[A-Z\d]{{4}}){END}"
)
_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
)
_STREET_NUMBER = r"[a-zß.] \d{1,4} ?[A-Za-z]?(?:, ?|\s{1,2})"
_TOWN = r"(?= {1,2}[A-ZÅÄÖÜÉ'][^\W\d_])"
#: For each language: the layout, and what must stand before it.
_IN_ADDRESS = {
    code: (re.compile(layout), re.compile(rf"(?:{before})\Z"))
    for code, (layout, before) in {
        "en": (
            rf"\d{{5}}(?:-\d{{4}})?{END}",
            rf"(?:[A-Za-z], ?|[A-Z][a-z]{{2,20}} (?!ID|PA|OR|IN))(?:{_STATES}),? {{1,2}}",
        ),
        "de": (rf"\d{{5}}{_TOWN}", rf"{_STREET_NUMBER}|\bD-"),
        "es": (
            rf"[0-5]\d{{4}}{_TOWN}",
            r"(?i:\b(?:c/|(?:calle|avda|avenida|av|paseo|plaza|ctra|carretera|s/n)\b)[^\n]{0,50}\s)|\bE-",
        ),
        "fr": (
            rf"\d{{5}}{_TOWN}",
            r"(?i:\b(?:rue|avenue|boulevard|bd|chemin|allée|impasse|place|quai) [^\n]{3,50}\s)",
        ),
        "nl": (rf"[1-9]\d{{3}} ?(?!S[ADS])[A-Z]{{2}}{_TOWN}", ""),
        "sv": (rf"[1-9]\d\d \d\d{_TOWN}", ""),
    }.items()
}


def postcode(spot: Spot) -> Hit | None:
    """A postcode. Bare digits elsewhere are left to the model."""
    text, start = spot.text, spot.start
    if spot.cue.says("postcode") and (match := _AFTER_CUE.match(text, start)):
        return Hit(*match.span(), "POSTCODE", "postcode", None, 0.95)
    if not spot.joined and (match := _DISTINCTIVE.match(text, start)) and not match[0].endswith(("GB", "TB")):
        return Hit(*match.span(), "POSTCODE", "postcode", None, 0.85)
    layout, before = _IN_ADDRESS[spot.lang.code]
    if (match := layout.match(text, start)) and before.search(spot.before(64)):
        return Hit(*match.span(), "POSTCODE", "postcode", None, 0.9)
    return None
