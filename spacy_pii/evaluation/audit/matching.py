"""Compares a detector's marks with a document's gold spans."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.labels import IGNORE, general_class

#: From loose to strict: any shared character; also the same general class; also the same edges.
MODES = ("overlap", "type", "exact")


@dataclass(frozen=True, slots=True)
class Reading:
    """What one detector made of one text.

    `gold` has, for each gold span, the number of `MODES` under which it was found. `marks` counts the
    detector's own marks by that number.
    """

    gold: list[int]
    marks: Counter[int]

    def found(self, index: int, mode: str = "overlap") -> bool:
        return self.gold[index] > MODES.index(mode)


def compare(document: Labelled, marks: Iterable[Mark]) -> Reading:
    """Match marks and spans. A mark is not counted if it is out of scope, or touches only spans that are ignored."""
    spans, classes = document.spans, document.scope and {general_class(label) for label in document.scope}
    waiting = sorted((i for i, s in enumerate(spans) if s.start < s.end), key=lambda i: spans[i].start, reverse=True)
    gold, counts = [0] * len(spans), Counter[int]()
    near: list[int] = []
    for start, end, class_ in sorted({(m.start, m.end, general_class(m.label)) for m in marks if m.start < m.end}):
        while waiting and spans[waiting[-1]].start < end:
            near.append(waiting.pop())
        near = [i for i in near if spans[i].end > start]
        touched = [i for i in near if spans[i].start < end]
        levels = {i: _level(spans[i], start, end, class_) for i in touched if spans[i].label != IGNORE}
        for i, level in levels.items():
            gold[i] = max(gold[i], level)
        if (levels or not touched) and (not classes or class_ in classes):
            counts[max(levels.values(), default=0)] += 1
    return Reading(gold, counts)


def _level(span: Mark, start: int, end: int, class_: str) -> int:
    if general_class(span.label) != class_:
        return 1
    return 3 if (span.start, span.end) == (start, end) else 2
