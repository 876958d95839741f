"""Share the findings of a long text among its parts, each of which may be examined in a process of its own.

A finding that lies across a cut belongs to the earlier part. The parts on both sides examine the same stretch around
their cut, so they agree on that finding without hearing of each other.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from spacy_pii.findings import OVERLAP, Finding, Part

#: Returns a text's findings at each threshold.
Examine = Callable[[str], list[list[Finding]]]
Resolve = Callable[[str, list[Finding]], list[Finding]]


class Share(NamedTuple):
    """A part's findings, which may end beyond it. Its first `taken` characters belong to the part before."""

    findings: list[Finding]
    taken: int


def shares(part: Part, examine: Examine, resolve: Resolve) -> Iterator[Share]:
    """Yield the part's share at each threshold, with offsets into its own text."""
    window, start = part.before + part.text + part.after, len(part.before)
    found = examine(window)

    def across(left: str, right: str) -> list[list[Finding]]:
        """Return the finding that lies across a cut, if any, with offsets from the cut."""
        seam, cut = left + right, len(left)
        if not left or not right:
            return [[] for _ in found]
        return [[f.moved(-cut) for f in resolve(seam, fs) if f.start_char < cut < f.end_char] for fs in examine(seam)]

    openings, closings = across(part.before, part.text[:OVERLAP]), across(part.text[-OVERLAP:], part.after)
    for findings, opening, closing in zip(found, openings, closings, strict=True):
        taken, given = (sum(finding.end_char for finding in crossing) for crossing in (opening, closing))
        findings = [*findings, *(finding.moved(start + len(part.text)) for finding in closing)]
        own = _clipped(window, findings, start + taken, start + len(part.text) + given)
        yield Share([finding.moved(-start) for finding in own], taken)


def _clipped(text: str, findings: list[Finding], start: int, end: int) -> Iterator[Finding]:
    for finding in findings:
        low, high = max(start, finding.start_char), min(end, finding.end_char)
        if (low, high) == finding.span:
            yield finding
        elif inside := text[low:high].strip():
            low = text.index(inside, low)
            yield finding.at(low, low + len(inside))
