"""A text and its result as the segments that a page draws. The review and the paste page share this."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

from spacy_pii.cells import Edit
from spacy_pii.engine.corrections import KEPT
from spacy_pii.findings import REVIEW, Finding, is_prediction, paint

#: A prediction with a lower score is doubtful.
SURE = 0.9
#: What the model finds at this share of the threshold is suggested.
SUGGESTING = 0.4


def view(
    text: str,
    marks: Sequence[Finding],
    edits: Sequence[Edit],
    suggested: Iterable[Finding] = (),
    span: tuple[int, int] | None = None,
) -> dict[str, Any]:
    """Return the `original` and the `result` of a text, or of a `span` whose ends move past what they would cut.

    >>> shown = view("to Ann.", [Finding(3, 6, "PERSON")], [Edit(3, 6, "Maria")])
    >>> [[segment["text"] for segment in shown[side]] for side in ("original", "result")]
    [['to ', 'Ann', '.'], ['to ', 'Maria', '.']]
    """
    edits = sorted(edits)
    changed = paint(len(text), ((start, end) for start, end, new in edits if new != text[start:end]))
    taken = paint(len(text), (mark.span for mark in marks))
    shown = [(mark, _state(mark, changed.find(1, *mark.span) >= 0)) for mark in marks]
    shown += ((f, "suggested") for f in suggested if is_prediction(f) and taken.find(1, *f.span) < 0)
    shown.sort(key=lambda pair: pair[0].start_char)
    ends = [mark.end_char for mark, _ in shown]
    original = [(*mark.span, _segment(text[slice(*mark.span)], mark, state)) for mark, state in shown]

    result = [each for each in original if changed.find(1, each[0], each[1]) < 0 and each[2]["state"] != "suggested"]
    for start, end, new in (edit for edit in edits if edit.new != text[edit.start : edit.end]):
        at = bisect_right(ends, start)  # a block of Base64 changes as a whole, for the first finding in it
        is_marked = at < len(shown) and shown[at][0].start_char < end
        result.append((start, end, _segment(new, *shown[at]) if is_marked else {"text": new}))
    result.sort(key=lambda each: each[:2])

    low, high = span or (0, len(text))
    for start, end, _ in sorted([*original, *result], key=lambda each: each[0]):
        low, high = (end if start < edge < end else edge for edge in (low, high))
    sides = {"original": original, "result": result}
    return {"offset": low, **{side: _filled(text, low, high, segments) for side, segments in sides.items()}}


def _state(mark: Finding, is_changed: bool) -> str:
    if mark.source in (KEPT, REVIEW):
        return "kept" if mark.source == KEPT else "hidden"
    if not is_changed:
        return "stays"
    return "doubtful" if is_prediction(mark) and mark.score < SURE else "found"


def _segment(text: str, mark: Finding, state: str) -> dict[str, Any]:
    details = {"label": mark.label, "score": mark.score, "source": mark.source, "state": state}
    return {"text": text, "start": mark.start_char, "end": mark.end_char, **details}


def _filled(text: str, low: int, high: int, marked: Iterable[tuple[int, int, dict[str, Any]]]) -> list[dict[str, Any]]:
    segments, position = [], low
    for start, end, segment in marked:
        if position <= start and end <= high and (low < end or not low):
            segments += [{"text": text[position:start]}, segment]
            position = end
    return [segment for segment in [*segments, {"text": text[position:high]}] if segment["text"]]
