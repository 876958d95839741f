"""Filters by which predictions yield to what the rules are sure of. They do nothing when the rules are off."""

import re
from collections.abc import Iterator

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.detect.rules import look_alikes, machine_names
from spacy_pii.findings import Finding, lies_in, paint

_NUMBERS = ("ID", "PHONE", "DATE")
_SHAPED = ("DATE", "AGE", "PHONE", "MONEY", "IBAN", "CARD", "POSTCODE")


def drop_machine_names(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Drop the predictions that the name of a pod or a host is someone's number or date."""
    text = evidence.text
    if evidence.rule_hits is None or not any(prediction.label in _NUMBERS for prediction in predictions):
        return predictions
    names = paint(len(text), machine_names(text))
    return [p for p in predictions if not (p.label in _NUMBERS and lies_in(names, text, p))]


def drop_sums_at_ages(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Drop the sums at an age, or digitless right after it: "96M with CHF" is a man with heart failure."""
    ages = {hit.start_char for hit in evidence.rule_hits or () if hit.label == "AGE"}

    def is_at_age(prediction: Finding) -> bool:
        reach = 0 if re.search(r"\d", evidence.text[slice(*prediction.span)]) else 10
        return not ages.isdisjoint(range(prediction.start_char - reach, prediction.start_char + 1))

    return [p for p in predictions if not (p.label == "MONEY" and is_at_age(p))]


def drop_settled_by_rules(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Drop the predictions inside a version, a hash or code, and those that add nothing to the rules' hits.

    The latter could only join two hits, and the comma between them, into one.
    """
    if evidence.rule_hits is None:
        return predictions
    text = evidence.text
    settled = paint(len(text), [*(hit.span for hit in evidence.rule_hits), *look_alikes(text, evidence.lang)])
    return [prediction for prediction in predictions if not lies_in(settled, text, prediction)]


def trim_to_rule_edges(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Undo the growth to whole words where a rule knows the edge, as in 2023-11-06T22:41 or call312-555-0147."""
    text, hits = evidence.text, evidence.rule_hits or ()
    starts, ends = {hit.start_char for hit in hits}, {hit.end_char for hit in hits}
    for prediction in predictions:
        if hits and prediction.label in _SHAPED:
            first, last = prediction.span
            inner = range(first + 1, min(last, first + 100))
            start = next((i for i in inner if i in starts and text[first:i].isalpha()), first)
            end = next((i for i in inner if i > start and i in ends and _is_suffix(text[i:last])), last)
            prediction = prediction.at(start, end)
        yield prediction


def _is_suffix(rest: str) -> bool:
    return rest.isalpha() or bool(re.fullmatch(r"T\d[\d:.+Z-]*", rest))
