"""Segments inside any text. Their fields settle what they can, and no finding crosses a delimiter."""

import re
from collections.abc import Iterator
from dataclasses import replace

from spacy_pii.detect.hl7.segments import ATTACHMENT, CODE, KEY, TEXT, Delimiters, is_standard, values
from spacy_pii.findings import Finding, is_prediction, paint
from spacy_pii.labels import CLASSES

_Span = tuple[int, int]

_START = re.compile(r"(?<![\w|^~&])(?:(?:MSH|BHS|FHS)[^\w\s]\^~|[A-Z][A-Z\d]{2}\|)")
#: The end of a line, or of the string, the code span or the element that holds a segment.
_END = re.compile(r"""[\r\n`]|["'](?=[,;})\]][\s"'})\]]|[,;})\]]\Z)|</\w+>|\Z""")
#: Without a header before it, a segment must show itself: PID|USER|TIME heads a list of processes.
_ALONE = re.compile(r"(?:MSH|BHS|FHS).\^~|...\|(?:\w{0,3}\|.*(?:\w\^|\^\w)|\d{0,3}\|.*\|\|)")
_WORD = re.compile(r"[^\W\d_]{3,}")
_CODED = re.compile(r"[A-Za-z\d+/=]{16,}")
_MAX_GAP = 8


def settle_segments(text: str, found: list[Finding]) -> list[Finding]:
    """Add the personal values of segments, and keep other findings only outside them and in their free text.

    >>> [(f.span, f.label) for f in settle_segments("NK1|1|DAY^JO|SPO", [Finding(0, 16, "ORG", source="model")])]
    [((6, 9), 'PERSON'), ((10, 12), 'PERSON')]
    """
    if not (segments := list(_segments(text))):
        return found
    typed: list[Finding] = []
    free, coded, kept = list[_Span](), list[_Span](), list[_Span]()
    for start, end, marks in segments:
        for value in values(text[start:end], marks):
            span, column = (start + value.start, start + value.end), value.column
            is_file = column == ATTACHMENT and _CODED.fullmatch(text, *span)  # one of text is decoded by now
            if label := "ID" if column == KEY or is_file else column.label:
                typed.append(Finding(*span, label, column.detail, source="rule:hl7"))
            else:
                (free if column in (TEXT, ATTACHMENT) else coded if column == CODE else kept).append(span)
    names = {word.lower() for f in typed if f.label == "PERSON" for word in _WORD.findall(text, *f.span)}
    words = (word for span in free for word in _WORD.finditer(text, *span) if not word[0].islower())
    typed += [Finding(*word.span(), "PERSON", source="rule:hl7") for word in words if word[0].lower() in names]
    edges = [0, *(edge for start, end, _ in segments for edge in (start, end)), len(text)]
    free += zip(edges[::2], edges[1::2], strict=True)
    by_model, by_rules, by_own_rules = (paint(len(text), spans) for spans in (free, free + coded, free + coded + kept))
    for finding in found:
        allowed = by_model if is_prediction(finding) else by_rules if finding.label in CLASSES else by_own_rules
        for run in re.compile(b"\1+").finditer(allowed, *finding.span):
            if run.span() == finding.span or any(map(str.isalnum, text[run.start() : run.end()])):
                typed.append(replace(finding, start_char=run.start(), end_char=run.end()))
    return typed


def _segments(text: str) -> Iterator[tuple[int, int, Delimiters]]:
    """A segment ends with its line or, where the line breaks were lost, at the next one."""
    if "|" not in text:
        return
    starts = [m.start() for m in _START.finditer(text) if m[0][0] == "Z" or is_standard(m[0][:3])]
    marks, last_end = Delimiters(), None
    for start, following in zip(starts, [*starts[1:], len(text)], strict=False):
        line_end = _END.search(text, start, following)
        segment = text[start : line_end.start() if line_end else following].rstrip()
        goes_on = last_end is not None and start - last_end <= _MAX_GAP
        if goes_on or (segment[0] != "Z" and _ALONE.match(segment[:1000])):
            marks, last_end = marks.after(segment), start + len(segment)
            yield start, last_end, marks
