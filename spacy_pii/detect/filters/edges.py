"""Filters that correct where a prediction starts and ends."""

import re
from collections.abc import Iterator

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.findings import Finding
from spacy_pii.lang.vocabulary import MARKS, patterns
from spacy_pii.text.titles import after_titles

_WORD = re.compile(r"[^\W_]+")
_LINE = re.compile(r"[^\r\n\t]+")
# A sign that belongs to a value stays in its finding; any other punctuation at the edges is the text's.
_BODY = re.compile(rf"[+$€£¥(]{{0,2}}[^\W_](?:.*[^\W_])?[{MARKS}]*(?: ?[€$£]|\))?")
# The model is unsure whether a name runs on after these, and the sentence needs them.
_DANGLING = patterns(r"(?:,? |(?<![\w-]))(?:<<names.conjunctions>>|<<names.links>>)\Z")
_LEADING = patterns(r"<<names.conjunctions>> (?=[^\W_])")
_GREETING = patterns(r"(?i:<<names.greetings>>) (?=[^\W_])")
# The further groups of a number such as K7731/09, of which half would give the rest away.
_GROUPS_AFTER = re.compile(r"(?:[-/]\d{1,12}(?![^\W_]|[.,:]\d)){1,4}")
_GROUPS_BEFORE = re.compile(r"(?<![^\W_])(?<!\d[.,:])(?:[A-Z]{0,4}\d{1,12}[-/]){1,4}\Z")
# Groups of thousands, or of hundreds in India, and decimals. Between other commas they would be the cells of a row.
_AMOUNT = re.compile(
    r"(?<![^\W_])(?<!\w[.,])\d{1,3}(?:(?:,\d\d){1,4}(?=,))?([,.' ])\d{3}(?:\1\d{3}){0,5}(?:[.,]\d\d?)?(?![.,]?\d)",
    re.ASCII,
)
_WHOLE = re.compile(r"\S(?:.*\S)?")


def split_at_line_ends(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """No value runs over a line end or a tab."""
    for prediction in predictions:
        yield from (prediction.at(*line.span()) for line in _LINE.finditer(evidence.text, *prediction.span))


def trim_punctuation(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Leave out the sentence's punctuation and unmatched brackets. A secret may start or end with any sign."""
    text = evidence.text
    for prediction in predictions:
        start, end = prediction.span
        if not (first := _WORD.search(text, start, end)):
            continue
        pattern, start = (_WHOLE, start) if prediction.label == "SECRET" else (_BODY, max(start, first.start() - 2))
        if body := pattern.search(text, start, end):
            start, end = body.span()
            start += text[start] == "(" and ")" not in body[0][:-1]
            end -= text[end - 1] == ")" and "(" not in text[start:end]
            yield prediction.at(start, end)


def trim_conjunctions(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Leave out a word such as "and" at either end of a name."""
    for prediction in predictions:
        start, end = prediction.span
        if prediction.label in ("ORG", "LOCATION", "PERSON"):
            if word := _DANGLING[evidence.lang].search(evidence.text, max(start, end - 6), end):
                end = word.start()
            if word := _LEADING[evidence.lang].match(evidence.text, start, end):
                start = word.end()
        yield prediction.at(start, end)


def trim_possessives(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Leave out the 's after a person's name, and drop a prediction that is only such an s."""
    text = evidence.text
    for prediction in predictions:
        start, end = prediction.span
        if text[max(0, start - 1) : end] not in ("'s", "'S"):
            is_possessive = prediction.label == "PERSON" and text.endswith(("'s", "'S"), start + 1, end)
            yield prediction.at(start, end - 2) if is_possessive else prediction


def trim_titles(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Leave out a greeting and the titles before a person's name."""
    for prediction in predictions:
        start, end = prediction.span
        if prediction.label == "PERSON":
            greeting = _GREETING[evidence.lang].match(evidence.text, start, end)
            start = after_titles(evidence.text, greeting.end() if greeting else start, end, evidence.lang)
        yield prediction.at(start, end)


def grow_amounts(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Grow each amount over the whole of a number such as 54,000,000. Its pieces then overlap, and become one."""
    for prediction in predictions:
        start, end = prediction.span
        for number in (
            _AMOUNT.finditer(evidence.text, max(0, start - 30), end + 40) if prediction.label == "MONEY" else ()
        ):
            if number.start() < end and start < number.end():
                start, end = min(start, number.start()), max(end, number.end())
        yield prediction.at(start, end)


def _is_group(text: str, prediction: Finding) -> bool:
    start, end = prediction.span
    return prediction.label in ("ID", "PHONE") and bool(re.fullmatch(r"-\d{1,3}", text[max(0, start - 1) : end]))


def grow_ids(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Grow each ID over the groups of digits that are joined to it, up to the next prediction that is no such group."""
    text, taken = evidence.text, 0
    predictions = sorted(predictions, key=lambda prediction: prediction.start_char)
    for following, prediction in enumerate(predictions, 1):
        if prediction.label == "ID":
            start, end = prediction.span
            others = (p for p in predictions[following : following + 5] if not _is_group(text, p))
            limit = next((other.start_char for other in others), len(text))
            before = _GROUPS_BEFORE.search(text, max(taken, start - 70), start)
            after = _GROUPS_AFTER.match(text, end, limit)
            prediction = prediction.at(before.start() if before else start, after.end() if after else end)
        taken = max(taken, prediction.end_char)
        yield prediction
