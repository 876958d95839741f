"""Why a detector may have lost a span, judged by rule from the surrogate."""

import re
from difflib import SequenceMatcher
from functools import cache

from spacy_pii.detect import rules
from spacy_pii.evaluation.audit.transforms import Case
from spacy_pii.gold.labelled import Labelled
from spacy_pii.lang import parse_lang, read_with
from spacy_pii.lang.tables import city_names, pool, states, tables
from spacy_pii.text.words import normalise

CAUSES = ("malformed", "less salient", "masked")

_MASK = re.compile(r"[xX]{3}|[*#█•]{2}|^[<\[{]+[A-Za-z][\w :-]*[>\]}]+$")
_NAMES = ("PERSON", "ORG", "LOCATION")
_CUE_REACH = 60  # characters
_NEAR_COPY = 0.8
#: The rules also find a card or an IBAN that fails its checksum, with a score below these.
_VALID = {"CARD": 0.95, "IBAN": 1.0}


def cause(case: Case, index: int) -> str:
    """One of `CAUSES` for a masked span. A surrogate with no visible fault is taken to be less salient."""
    old, new = case.values(index)
    if not normalise(new) or (_MASK.search(new) and not _MASK.search(old)):
        return "masked"
    label = case.original.spans[index].label
    if label in _NAMES:
        is_faulty = _is_cut_short(old, new, label) or _is_garbled(old, new) or (new.islower() and not old.islower())
    else:
        is_faulty = _has_form(case.original, index) and not _has_form(case.transformed, index)
    return "malformed" if is_faulty else "less salient"


def _is_cut_short(old: str, new: str, label: str) -> bool:
    """Whether the surrogate is just the beginning of the original, or of a well-known place."""
    normal = normalise(new)
    if label == "LOCATION" and normal in _places():
        return False
    wholes = [normalise(old), *(_places() if label == "LOCATION" and not new.isupper() else ())]
    return any(whole.startswith(normal) and whole != normal for whole in wholes)


def _is_garbled(old: str, new: str) -> bool:
    """Whether the surrogate is the original with a few letters changed."""
    words, new_words = old.split(), new.split()
    pairs = zip(words, new_words, strict=False)
    return len(words) == len(new_words) and all(SequenceMatcher(None, *p).ratio() >= _NEAR_COPY for p in pairs)


def _has_form(document: Labelled, index: int) -> bool:
    """Whether our rules, which check layouts and check digits, take a span for one of its label."""
    span = document.spans[index]
    start = max(span.start - _CUE_REACH, 0)
    hits = rules.find(document.text[start : span.end + _CUE_REACH], parse_lang(document.lang))
    at_span = (h for h in hits if h.start_char < span.end - start and h.end_char > span.start - start)
    return any(h.label == span.label and h.score >= _VALID.get(h.label, 0) for h in at_span)


@cache
def _places() -> frozenset[str]:
    countries = [name for code in read_with("en") for name in tables(code)["countries"].values()]
    regions = [state[0] for listed in states("en").values() for state in listed]
    return frozenset(map(normalise, [*countries, *regions, *city_names("en"), *pool("cities_too")]))
