"""Findings, and the arithmetic on their offsets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from string import ascii_letters, digits
from typing import NamedTuple

#: Long text is handled in parts of at most this many characters.
PART_SIZE = 100_000
#: A part is read with this many characters of each of its neighbours.
OVERLAP = 1_000
#: The `source` of a finding that a reviewer hides. No mode or policy lets it stay.
REVIEW = "review"


@dataclass(frozen=True)
class Finding:
    """One piece of personal information, as character offsets into the original text (end exclusive).

    `source` says what found it: ``rule:<name>``, ``model``, ``repeat``, ``known``, ``deny``, ``review`` or
    ``spans:<group>``. The last three fields are None until it has been replaced.
    """

    start_char: int
    end_char: int
    label: str
    kind: str | None = None
    score: float = 1.0
    source: str = "user"
    replacement: str | None = field(default=None, repr=False)  # it is the original where a policy keeps that
    new_start_char: int | None = None
    new_end_char: int | None = None

    @property
    def span(self) -> tuple[int, int]:
        return self.start_char, self.end_char

    def at(self, start: int, end: int) -> "Finding":
        """The same finding, not yet replaced, at other offsets."""
        if start == self.start_char and end == self.end_char and self.replacement is None:
            return self
        return Finding(start, end, self.label, self.kind, self.score, self.source)

    def moved(self, by: int) -> "Finding":
        """The same finding, `by` characters further on in the original text."""
        return replace(self, start_char=self.start_char + by, end_char=self.end_char + by)


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Sort findings and join those that overlap, so that every flagged character stays flagged.

    A union is named by its longest member, except that a prediction of the model yields to any other
    member that covers at least half of the union.

    >>> [(f.start_char, f.end_char, f.label) for f in merge([Finding(4, 12, "ID"), Finding(0, 6, "PERSON")])]
    [(0, 12, 'ID')]
    """
    groups: list[list[Finding]] = []
    end = 0
    for finding in sorted(findings, key=lambda f: f.start_char):
        if groups and finding.start_char < end:
            groups[-1].append(finding)
        else:
            groups.append([finding])
        end = max(end, finding.end_char)
    return [group[0] if len(group) == 1 else _union(group) for group in groups]


def is_prediction(finding: Finding) -> bool:
    """Whether a finding rests on the model alone."""
    return finding.source in ("model", "repeat")


def is_listed(finding: Finding) -> bool:
    """Whether the user has listed this value, as `known` or in `deny`."""
    return finding.source in ("known", "deny")


def paint(length: int, spans: Iterable[tuple[int, int]]) -> bytearray:
    """Return a byte for each character of a text, which is 1 inside any of the spans."""
    painted = bytearray(length)
    for start, end in spans:
        painted[start:end] = b"\1" * (end - start)
    return painted


def lies_in(painted: bytearray, text: str, finding: Finding) -> bool:
    """Whether every letter and digit of a finding is painted, and at least one character is."""
    span = range(*finding.span)
    return painted.find(1, span.start, span.stop) >= 0 and all(painted[i] or not text[i].isalnum() for i in span)


def _union(group: list[Finding]) -> Finding:
    start, end = group[0].start_char, max(f.end_char for f in group)

    def rank(f: Finding) -> tuple[bool, int, bool, float]:
        length = f.end_char - f.start_char
        return not is_prediction(f) and 2 * length >= end - start, length, not is_prediction(f), f.score

    return replace(max(group, key=rank), start_char=start, end_char=end)


def splice(text: str, findings: Sequence[Finding], replacements: Sequence[str]) -> tuple[str, list[Finding]]:
    """Put each replacement in place of its finding. Return the new text, and the findings with their new offsets.

    >>> new, [finding] = splice("to Ann.", [Finding(3, 6, "PERSON")], ["Maria"])
    >>> new, finding.new_start_char, finding.new_end_char
    ('to Maria.', 3, 8)
    """
    pieces, placed, position, shift = [], [], 0, 0
    for f, new in zip(findings, replacements, strict=True):
        start = f.start_char + shift
        pieces += [text[position : f.start_char], new]
        placed.append(
            Finding(f.start_char, f.end_char, f.label, f.kind, f.score, f.source, new, start, start + len(new))
        )
        shift += len(new) - (f.end_char - f.start_char)
        position = f.end_char
    return "".join([*pieces, text[position:]]), placed


_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY")


def cut(chunks: Iterable[str]) -> Iterator[str]:
    """Cut a text into parts of at most `PART_SIZE`, at places that do not depend on how it arrives in `chunks`.

    A part ends at its last line end. A line that is too long is cut after a sentence, else after a comma,
    a quote or a space, and only as a last resort inside a word. A private key stays in one part.
    """
    rest = ""
    for chunk in chunks:
        text, start = rest + chunk, 0
        while len(text) - start > PART_SIZE:
            end = start + _part_end(text[start : start + PART_SIZE])
            yield text[start:end]
            start = end
        rest = text[start:]
    if rest:
        yield rest


class Part(NamedTuple):
    """A part of a text from `offset` on, with the end of the part before it and the start of the next."""

    text: str
    offset: int = 0
    before: str = ""
    after: str = ""


def overlapping_parts(chunks: Iterable[str]) -> Iterator[Part]:
    """Yield the parts that `cut` makes, each with its overlaps."""
    return with_overlaps(cut(chunks))


def with_overlaps(texts: Iterable[str]) -> Iterator[Part]:
    offset, before = 0, ""
    for text, following in pairwise(chain(texts, [""])):
        yield Part(text, offset, before, following[:OVERLAP])
        offset, before = offset + len(text), text[-OVERLAP:]


def _part_end(window: str) -> int:
    edges = list(_KEY_EDGE.finditer(window))
    if edges and edges[-1][1] == "BEGIN" and edges[-1].start() > len(window) // 2:
        window = window[: edges[-1].start()]
    for mark in ("\n", "\r", ". ", '",', ", ", " ", ","):
        if (at := window.rfind(mark)) >= 0:
            return at + len(mark)
    # Both halves of a run of Base64 can be read if it is cut after a group of four.
    return len(window) - (len(window) - len(window.rstrip(ascii_letters + digits + "+/"))) % 4
