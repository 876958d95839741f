"""A reviewer's decisions, applied to the findings of one text. Files and both pages share this."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from spacy_pii.detect.cells import outside
from spacy_pii.findings import REVIEW, Finding

#: The `source` of a span that a reviewer keeps.
KEPT = "kept"
#: The `kind` of such a span, if it is a copy.
COPY = "copy"


class Correction(NamedTuple):
    """Where two overlap, the later `step` wins, then the shorter span, and then "hide".

    A `copy` repeats a decision that was made on the same value elsewhere. Nobody has seen its surroundings,
    so it never cuts into a longer finding: keeping "Paris" everywhere does not keep half of "Paris Hilton".
    """

    start: int
    end: int
    label: str | None
    decision: Literal["hide", "keep"]
    step: int = 0
    copy: bool = False


def correct(text: str, findings: Sequence[Finding], corrections: Iterable[Correction]) -> list[Finding]:
    """Return the marks of a text, in order: its findings after the corrections, and the spans that are `KEPT`.

    >>> marks = correct("Dr Ann Lee", [Finding(0, 10, "PERSON")], [Correction(0, 2, None, "keep")])
    >>> [(mark.span, mark.source) for mark in marks]
    [((0, 2), 'kept'), ((3, 10), 'user')]
    """
    marks = list(findings)
    for correction in sorted(corrections, key=lambda c: (c.step, c.start - c.end, c.decision == "hide")):
        first = bisect_right(marks, correction.start, key=lambda mark: mark.end_char)
        last = bisect_left(marks, correction.end, key=lambda mark: mark.start_char)
        marks[first:last] = _corrected(text, marks[first:last], correction)
    return marks


def to_replace(marks: Iterable[Finding]) -> list[Finding]:
    return [mark for mark in marks if mark.source != KEPT]


def _corrected(text: str, touched: list[Finding], correction: Correction) -> list[Finding]:
    start, end, label = correction.start, correction.end, correction.label
    longer = [mark for mark in to_replace(touched) if mark.start_char < start or end < mark.end_char]
    if longer and correction.copy and correction.decision == "keep":
        return touched
    is_inside = longer and longer[0].start_char <= start and end <= longer[0].end_char
    if is_inside and correction.decision == "hide" and (correction.copy or label == longer[0].label):
        return [replace(longer[0], source=REVIEW)]
    if correction.decision == "keep":
        label = label or (touched[0].label if touched else "")
        new = Finding(start, end, label, COPY if correction.copy else None, source=KEPT)
    else:
        kinds = (mark.kind for mark in touched if (mark.span, mark.label) == ((start, end), label))
        new = Finding(start, end, label or "MISC", next((k for k in kinds if k != COPY), None), source=REVIEW)
    return sorted([new, *outside(text, touched, [new])], key=lambda mark: mark.start_char)
