"""Numbers and codes whose notation shows that they point to no one: times, ports, versions, catalogue numbers."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.lang import Lang
from spacy_pii.text.numbers import stdnum_check

_REACH = 80
_START, _END = r"(?<![^\W_])(?<!\d[.,/-])", r"(?![^\W_]|[.,/-]\d)"
_HOUR, _SIXTY = r"(?:[01]?\d|2[0-3])", r"[0-5]\d"
_DAY = r"(?:19|20)\d\d-?(?:0\d|1[0-2])-?[0-3]\d"
_COMPACT = re.compile(rf"{_START}{_DAY}(?P<value>(?:[01]\d|2[0-3]){_SIXTY}{_SIXTY}){_END}")
_OPERAND = r"\(?(?:[1-9]\d{0,17}+|0)(?:[.,]\d{1,12}+){0,4}\)?"
_TERMINOLOGY = (
    r"(?:SNOMED(?:[- ]CT)?|SCTID|LOINC|RxNorm|RxCUI|ICD(?:-?\d\d?)?(?:-[A-Z]{1,3})?|CIE-?10|CIM-?10|CPT|HCPCS|NDC|PZN)"
)
_AREAS = "Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc"
#: Cues that leave a number's notation to speak for it. Any other, such as "phone", makes it someone's.
_IMPERSONAL = frozenset({"", "thing", "version", "time"})


class _Notation(NamedTuple):
    """A pattern, of which the group `value` stays, or else the whole match."""

    #: A short part of every match that counts. It starts with a character or a set, to which a search can skip.
    sign: str
    pattern: str
    #: Labels whose values can look the same.
    unless: tuple[str, ...] = ()
    yields_to_cue: bool = False
    check: Callable[[str], bool] = bool


def _is_time_zone(name: str) -> bool:
    from babel.core import get_global

    return name in get_global("zone_territories") or name in get_global("zone_aliases")


def _is_calculation(text: str) -> bool:
    """A slash or a dash alone may join the parts of a phone number."""
    return bool(re.search(r" [*×÷^+] |[×÷]|[-+*/x^].*=", text))


_NOTATIONS = {
    "time": _Notation(
        r":[0-5]",
        rf"(?:(?<![\w:])|(?<=\dT)|(?<=\d{{4}}:)|(?<=\d_))(?<![\d:]\d:(?<!\d{{4}}:)){_HOUR}:{_SIXTY}"
        rf"(?::{_SIXTY}(?:[.,]\d{{1,9}}|:\d{{3}})?(?:Z| ?[-+][01]\d:?[034][05]\b)?)?(?![\dA-Fa-f]|:[\dA-Fa-f])",
        ("MONEY",),
    ),
    "time after a date": _Notation(
        r"[-_T]\d\d[-.,]?\d\d[-.,]?\d\d",
        rf"(?<!\d){_DAY}(?P<value>[-_T]\d\d([-.,]?){_SIXTY}\2{_SIXTY}(?:\.\d{{1,9}})?Z?)(?![^\W_])",
        yields_to_cue=True,
    ),
    "time in a compact date": _Notation(r"\d\d{7}", _COMPACT.pattern, ("CARD", "PHONE"), yields_to_cue=True),
    "port": _Notation(
        r":\d|t[ =:]{1,3}\d|T[ =:]{1,3}\d",
        r"(?:(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}:|:[\da-f]{1,4}\]:|localhost:|\b(?i:[sd]?port)[ =:]{1,3})"
        rf"(?P<value>\d{{1,5}}){_END}(?! \d)",
        ("POSTCODE", "ADDRESS"),
    ),
    "key in a query": _Notation("=", r"(?<=[?&])[a-z_]{1,24}=", ("URL", "SECRET")),
    "process": _Notation(r"[dD][ =:]{1,3}\d", rf"\b(?:pid|PID|ppid|tid)[ =:]{{1,3}}(?P<value>\d{{1,5}}){_END}"),
    "address in memory": _Notation("0[xX]", r"\b0[xX][\da-fA-F]{1,16}\b", yields_to_cue=True),
    "package version": _Notation(
        r"[-+~.](?<=[\d.].)[A-Za-z]|ubuntu|build",
        r"(?<![\w.])(?:\d:)?\d{1,4}(?:\.\d{1,4}){0,3}(?:-\d[\d.]{0,8})?(?:[-+~.]|(?=(?:ubuntu|build)\d))"
        r"(?:deb|dfsg|ubuntu|el|fc|rc|alpha|beta|dev|post|build|SNAPSHOT|RELEASE|Final|generic)(?![a-z])[\w.+~-]{0,30}",
    ),
    "version": _Notation(r"\.\d\d?\.\d", rf"{_START}\d(?:\.\d\d?){{2}}{_END}", ("DATE", "PHONE"), yields_to_cue=True),
    "package": _Notation(
        ":[ai]",
        r"(?<![\w.+-])[a-z][a-z\d.+-]{1,60}+"
        r":(?:amd64|arm64|armhf|i386|all(?= [\d<(]))\b"
        r"(?: \(?(?:\d{1,4}[-.:+~][\w.:+~-]{1,40}|<none>)){0,2}",
    ),
    "inner class": _Notation(r"\$\d", r"(?<=[a-z])(?:\$\d{1,3}){1,4}(?=[(@]|\.[a-z])"),
    "long decimal": _Notation(
        r"\.\d{5}", rf"{_START}(?:\d{{1,9}}\.\d{{10,20}}|0\.\d{{5,9}}){_END}", ("LOCATION",), True
    ),
    "measure": _Notation(
        r"\d ?[bgkKMGTmµμn]",
        rf"{_START}\d{{1,12}}(?:[.,]\d{{1,6}})? ?(?:[kKMGT]i?B|bytes|[kMG]Hz|[mµμn]s|[mµμn]?(?:g|mol)/[dm]?[lL])(?!\w)",
    ),
    "clotting time": _Notation("INR", rf"\bINR:? \d\d?[.,]\d\d?{_END}"),
    "calculation": _Notation(
        "[*×÷^+=]",
        rf"{_START}(?<![*+]){_OPERAND}(?: ?[-+*/x×÷^=] ?{_OPERAND}){{1,12}}(?![^\W_]|\*)",
        ("DATE", "MONEY", "AGE", "CARD"),
        yields_to_cue=True,
        check=_is_calculation,
    ),
    "advisory": _Notation(
        r"[A-Z][A-Z][- \d]",
        r"\b(?:(?:CVE|RUSTSEC|PYSEC|GO|RH[SBE]A)-(?:19|20)\d\d[-:]\d{1,7}|GHSA(?:-[a-z\d]{4}){3}"
        r"|(?:CWE|DSA|DLA|USN)-\d{1,4}(?:-\d)?|RFC ?\d{3,4})\b",
    ),
    "security": _Notation(
        r"[A-Z][A-Z\d]{11}", r"\b[A-Z]{2}[A-Z\d]{9}\d\b", yields_to_cue=True, check=lambda v: stdnum_check("isin")(v)
    ),
    "named security": _Notation("ISIN|WKN|CUSIP|SEDOL", r"\b(?:ISIN|WKN|CUSIP|SEDOL)[ :=\"]{1,4}[A-Z\d]{6,12}\b"),
    "named clinical code": _Notation(
        _TERMINOLOGY,
        rf"\b{_TERMINOLOGY}(?:[- ](?i:code|id))?[ :=#(\"]{{1,4}}[A-Z]?\d{{2,18}}(?:[.-]\d{{1,4}}){{0,2}}\b",
    ),
    # FHIR's Coding and CDA's code element; an identifier has a "value" or an "extension" instead.
    "coding": _Notation(
        "code", r"""\bcode"?[:=] ?"(?P<value>[\w.-]{1,20})",?\s{1,40}"?(?:display|displayName|codeSystem)\b"""
    ),
    "coding after its system": _Notation(
        "code",
        r"""(?:snomed\.info/sct|loinc\.org|/rxnorm|/icd-[\w-]{1,6})",\s{0,40}"code": ?"(?P<value>[\w.-]{1,20})""",
    ),
    "diagnosis": _Notation(
        r"[A-Z]\d",
        rf"{_START}(?:[A-Z]\d\d\.\d{{1,3}}[A-Z]?|[cpy]{{0,2}}T[0-4][a-d]? ?[cp]?N[0-3x][a-c]? ?[cp]?M[01x]){_END}",
        ("ADDRESS",),
        yields_to_cue=True,
    ),
    "time zone": _Notation("/[A-Z]", rf"\b(?:{_AREAS})(?:/[A-Z][A-Za-z_-]{{1,30}}){{1,2}}", check=_is_time_zone),
}
_COMPILED = [(re.compile(notation.sign), re.compile(notation.pattern), notation) for notation in _NOTATIONS.values()]


def notations(text: str, start: int, end: int, label: str, lang: Lang) -> Iterator[tuple[int, int]]:
    """The stretches that overlap `start:end` and cannot be a value with this label.

    >>> list(notations("Jul 7 21:30:12 up", 0, 8, "DATE", Lang("en", "US")))
    [(6, 14)]
    """
    left, right = max(0, start - _REACH), end + _REACH
    for sign, pattern, notation in _COMPILED:
        if label in notation.unless or not sign.search(text, left, right):
            continue
        for match in pattern.finditer(text, left, right):
            first, last = match.span(pattern.groupindex.get("value", 0))
            if first >= end or last <= start or not notation.check(match[0]):
                continue
            if not notation.yields_to_cue or label == "DATE" or _is_impersonal(text, match.start(), lang):
                yield first, last


def is_timestamp(text: str, start: int, end: int, lang: Lang) -> bool:
    """Whether a number is a date and a time run together, and no cue says otherwise."""
    return bool(_COMPACT.fullmatch(text, start, end)) and _is_impersonal(text, start, lang)


def _is_impersonal(text: str, start: int, lang: Lang) -> bool:
    cue = cue_before(text, start, lang)
    return cue.topic in _IMPERSONAL or cue.gap > 1
