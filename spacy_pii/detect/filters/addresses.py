"""Filters for addresses that the model finds in pieces, or with the word before them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.findings import Finding
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.text.generic import own_words
from spacy_pii.text.words import SYLLABLE, TOKEN, normalise

_LEAD = patterns(r"(?i)(?:<<places.before_address>>(?:[,:]? |\Z)){1,3}")
_GAP = re.compile(r"[.:]? ?")
_NAMES = ("ADDRESS", "LOCATION", "ORG", "PERSON")


@cache
def _types(code: str) -> frozenset[str]:
    return frozenset(map(normalise, own_words(code, "streets", "units")))


def trim_address_leads(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Leave out the words that introduce an address, such as "resident of", unless they name its street."""
    text = evidence.text
    starts = {prediction.start_char for prediction in predictions if prediction.label == "ADDRESS"}
    for prediction in predictions:
        start, end = prediction.span
        leads_up = prediction.label in _NAMES and not starts.isdisjoint((start, end + 1, end + 2))
        if leads_up and (lead := _LEAD[evidence.lang].match(text, start, end)):
            following = TOKEN.search(text, lead.end(), lead.end() + 20)
            streets = map(normalise, own_words(evidence.lang.code, "streets"))
            if not following or normalise(following[0]) not in streets:
                start = lead.end()
        yield prediction.at(start, end)


def join_addresses(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Join an address to a piece that touches it in a script without spaces, or at a word such as "Street"."""
    joined: list[Finding] = []
    for prediction in sorted(predictions, key=lambda prediction: prediction.start_char):
        if joined and _is_one_address(joined[-1], prediction, evidence):
            first = joined.pop()
            prediction = replace(first.at(first.start_char, prediction.end_char), label="ADDRESS")
        joined.append(prediction)
    return joined


def _is_one_address(first: Finding, second: Finding, evidence: Evidence) -> bool:
    text, end, start = evidence.text, first.end_char, second.start_char
    if {first.label, second.label} - {"LOCATION"} != {"ADDRESS"} or start < end or not _GAP.fullmatch(text, end, start):
        return False
    if start == end:
        return bool(SYLLABLE.search(text, end - 1, end + 1))
    beside = TOKEN.findall(text, *first.span)[-1:] + TOKEN.findall(text, *second.span)[:1]
    if second.label == "LOCATION":  # a town may follow a street's type
        beside = beside[1:]
    return not _types(evidence.lang.code).isdisjoint(map(normalise, beside))
