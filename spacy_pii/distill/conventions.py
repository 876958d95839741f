"""Outside sets brought to our conventions, and cut into passages that a tagger reads at once."""

import re
from collections.abc import Iterator
from dataclasses import replace

from spacy_pii.detect.ner.windows import Splitter
from spacy_pii.gold.labelled import IGNORE, Labelled, Mark
from spacy_pii.lang import DEFAULT_LANG
from spacy_pii.text.titles import after_titles

_AGE_UNIT = re.compile(
    r"[ -](?:years?|months?|años?|mes(?:es)?|días?|semanas?|ans?|mois|jahre?n?)\b\D*$", re.IGNORECASE
)


def conform(document: Labelled) -> Labelled:
    """Drop titles and the units of ages, join the parts of a name, and keep the outer of two overlapping spans."""
    text = document.text
    spans: list[Mark] = []
    for span in sorted(document.spans, key=lambda span: (span.start, -span.end)):
        start, end = span.start, span.end
        label = span.label if document.scope is None or span.label in document.scope else IGNORE
        if label == "PERSON":
            start = after_titles(text, start, end, DEFAULT_LANG)
        elif label == "AGE" and (unit := _AGE_UNIT.search(text, start, end)):
            end = unit.start()
        if spans and label == spans[-1].label == "PERSON" and text[spans[-1].end : start] == " ":
            start = spans.pop().start
        start = max(start, spans[-1].end if spans else 0)
        if start < end:
            spans.append(Mark(start, end, label))
    return replace(document, spans=tuple(spans))


def passages(document: Labelled, splitter: Splitter) -> Iterator[Labelled]:
    """The document's windows, each as a document."""
    pieces = splitter.split(document.text)
    for window in pieces.windows:
        yield excerpt(document, pieces.offsets[window.start][0], pieces.offsets[window.end - 1][1])


def excerpt(document: Labelled, start: int, end: int) -> Labelled:
    inside = (span for span in document.spans if span.start < end and span.end > start)
    spans = tuple(Mark(max(s.start, start) - start, min(s.end, end) - start, s.label) for s in inside)
    return replace(document, text=document.text[start:end], spans=spans)
