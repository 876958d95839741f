"""The labelled spans that a run looks at."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled
from spacy_pii.labels import IGNORE, general_class

MIN_SPANS = 30
MAX_LABELS = 500


@dataclass(frozen=True, slots=True)
class Span:
    """A span of the `number`th document, with its detailed label and its general class."""

    document: Labelled
    number: int
    start: int
    end: int
    label: str
    general: str

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    def locate(self, *, quotes: bool) -> dict[str, Any]:
        """Where the span is. A brat file's name is its document's id, so it counts as a quote."""
        file = self.document.file and Path(self.document.file)
        named = file and (quotes or file.stem != self.document.id)
        place = {"document": self.number, "file": str(file) if named else None, "line": self.document.line}
        place |= {"start": self.start, "end": self.end}
        return {**place, "id": self.document.id, "text": self.text} if quotes else place


@dataclass(frozen=True, slots=True)
class Selection:
    """The chosen spans in reading order, how many each label had before sampling, and how many were of no use."""

    spans: list[Span]
    totals: Counter[str]
    left_out: int


def select(documents: Sequence[Labelled], *, limit: int, source_labels: bool = True, seed: int = 0) -> Selection:
    """At most `limit` spans, without the blank ones and those labelled IGNORE."""
    spans = []
    for number, document in enumerate(documents, 1):
        for mark in sorted(document.spans, key=lambda mark: (mark.start, mark.end, mark.label)):
            if mark.label != IGNORE and document.text[mark.start : mark.end].strip():
                label = (source_labels and (mark.source_label or "").strip()) or mark.label
                spans.append(Span(document, number, mark.start, mark.end, label.upper(), general_class(mark.label)))
    totals = Counter(span.label for span in spans)
    if len(spans) < MIN_SPANS:
        raise InputError(f"Too few spans to cluster: the set has {len(spans)}, and at least {MIN_SPANS} are needed.")
    if len(totals) == 1:
        raise InputError("The set has a single label. Clusters can only be compared with two labels or more.")
    if len(totals) > MAX_LABELS:
        raise InputError(f"The set has {len(totals):,} labels, and at most {MAX_LABELS} can be compared.")
    left_out = sum(len(document.spans) for document in documents) - len(spans)
    return Selection(_sample(spans, limit, seed), totals, left_out)


def _sample(spans: list[Span], limit: int, seed: int) -> list[Span]:
    """The labels take turns to draw a span, so a rare label keeps all of its own."""
    drawn: Counter[str] = Counter()
    turns = {}
    for index in Random(seed).sample(range(len(spans)), len(spans)):
        drawn[spans[index].label] += 1
        turns[index] = drawn[spans[index].label]
    return [spans[index] for index in sorted(sorted(turns, key=turns.__getitem__)[:limit])]
