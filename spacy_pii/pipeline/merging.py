"""One state for a Doc that spaCy has made of others, with ``Doc.from_docs`` or ``Span.as_doc``."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from spacy_pii.findings import Finding
from spacy_pii.pipeline.rows import row

State = dict[str, Any]


def joined(text: str, states: Sequence[tuple[int, int, State]]) -> State:
    """Join states, given in order with their offsets. Only what holds for the whole text counts as examined."""
    edges = [0, *(edge for start, end, _ in states for edge in (start, end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    is_covered = edges == sorted(edges) and not "".join(gaps).strip()
    is_replaced = is_covered and all(state["text"] is not None for *_, state in states)
    is_replaced = is_replaced and len({state["trail"][1] for *_, state in states}) == 1  # a result has one tenant
    findings, candidates, assignments, echoes, repeated = ([] for _ in range(5))  # type: ignore[var-annotated]
    pieces, length = [gaps[0]], len(gaps[0])
    for (start, _, state), gap in zip(states, gaps[1:], strict=True):
        candidates += _moved(state["candidates"], start, None, len(text))
        findings += _moved(state["findings"], start, length if is_replaced else None, len(text))
        if is_replaced:
            assignments += state["trail"][2]
            echoes += (start + at for at in state["trail"][3])
            repeated += (start + at for at in state["trail"][4])
            pieces += [state["text"], gap]
            length += len(state["text"]) + len(gap)
    return {
        "examined": sorted(set.intersection(*(set(state["examined"]) for *_, state in states))) if is_covered else [],
        "candidates": candidates,
        "findings": findings,
        "text": "".join(pieces) if is_replaced else None,
        "trail": [*states[0][2]["trail"][:2], assignments, echoes, repeated] if is_replaced else None,
    }


def _moved(rows: Iterable[Any], by: int, new_by: int | None, length: int) -> Iterator[Any]:
    """Yield what lies inside the text at its new offsets. Without `new_by`, it is no longer replaced."""
    for f in (Finding(*values) for values in rows):
        start, end = max(0, f.start_char + by), min(length, f.end_char + by)
        if new_by is not None and f.new_start_char is not None and f.new_end_char is not None:
            yield row(
                replace(f.moved(by), new_start_char=f.new_start_char + new_by, new_end_char=f.new_end_char + new_by)
            )
        elif start < end:
            yield row(f.at(start, end))
