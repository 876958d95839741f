"""What the components leave on a Doc. It is plain data in ``user_data``, so it survives DocBin and other processes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span

from spacy_pii.errors import InputError
from spacy_pii.findings import Finding, merge
from spacy_pii.pipeline.merging import State, joined
from spacy_pii.pipeline.rows import JsonFinding, row

if TYPE_CHECKING:  # every ``Language()`` imports this module, so the engine is imported only when it is needed
    from spacy_pii.restoring.result import Result

FORMAT = 2
INPUTS = ("lang", "subject", "tenant", "known")

# Merging Docs prints any user data but that of extensions, and keeps only that of tokens and spans. So the state is
# stored as that of a span over the whole text.
_STATE = ("._.", "pii_state")
_EARLIER: Any = ("._.", "pii_earlier", None, None)


def _keys(doc: Doc) -> list[Any]:
    keys: Iterable[Any] = doc.user_data
    return sorted(key for key in keys if isinstance(key, tuple) and key[:2] == _STATE)


def _whole(doc: Doc) -> Any:
    return (*_STATE, 0, doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0)


def _state(doc: Doc) -> State:
    keys = _keys(doc)
    states: list[State] = [doc.user_data[key] for key in keys] or [doc.user_data.get("pii", {})]  # as in format 1
    if any(state.get("format", FORMAT) not in (1, FORMAT) for state in states):
        raise InputError("This Doc's findings were stored by a later spacy-pii: upgrade to read them.")
    if keys in ([], [_whole(doc)]):
        return states[0]
    return joined(doc.text, [(start, end, state) for (*_, start, end), state in zip(keys, states, strict=True)])


def _set_state(doc: Doc, state: State) -> None:
    for key in ["pii", *_keys(doc)]:
        doc.user_data.pop(key, None)
    doc.user_data[_whole(doc)] = state


def findings(doc: Doc) -> list[Finding]:
    """The merged findings."""
    return [Finding(*values) for values in _state(doc).get("findings", ())]


def candidates(doc: Doc) -> list[Finding]:
    """What the detectors found, before merging. A union has only one label, so later choices start from these."""
    return [Finding(*values) for values in _state(doc).get("candidates", ())]


def examined(doc: Doc) -> frozenset[str]:
    """The labels that some detector has looked for."""
    return frozenset(_state(doc).get("examined", ()))


def new_text(doc: Doc) -> str | None:
    return _state(doc).get("text")


def forget_text(doc: Doc) -> None:
    """If replacing fails, no text of an earlier run may pass for its result."""
    if new_text(doc) is not None:
        _set_state(doc, {**_state(doc), "text": None})


def store(
    doc: Doc,
    *,
    found: Iterable[Finding],
    merged: Sequence[Finding],
    labels: Iterable[str],
    result: "Result | None" = None,
    span_id: str = "",
) -> None:
    """Replace the Doc's findings, and add `labels` to those examined."""
    state = {
        "format": FORMAT,
        "examined": sorted(examined(doc).union(labels)),
        "candidates": [row(finding) for finding in found],
        "findings": [row(finding) for finding in merged],
        "text": result and result.text,
        "trail": result and result._trail.to_row(),
    }
    _set_state(doc, state)
    starts = [token.idx for token in doc] if merged else []
    doc.spans["pii"] = [
        Span(doc, bisect_right(starts, f.start_char) - 1, bisect_left(starts, f.end_char), f.label, span_id=span_id)
        for f in merged
    ]


def _json_findings(doc: Doc) -> list[Finding]:
    return [JsonFinding(*values) for values in _state(doc).get("findings", ())]


def _set_findings(doc: Doc, values: Iterable[Any]) -> None:
    """``Doc.from_json`` gives back what ``to_json`` wrote."""
    found = [value if isinstance(value, Finding) else Finding(**value) for value in values]
    store(doc, found=found, merged=merge(found), labels=())


def result(doc: Doc) -> "Result | None":
    """What `Anonymizer` would have returned; None until replacing has succeeded."""
    state = _state(doc)
    return None if state.get("text") is None else _result(state["text"], state["findings"], doc.text, state["trail"])


def _result(text: str, rows: Iterable[Any], original: str, trail: Any) -> "Result":
    from spacy_pii.restoring.result import Result, Trail

    found = [Finding(*values) for values in rows]
    if len(trail) == 4:  # format 1 marked a repeated surrogate by its source
        trail = [*trail, [finding.start_char for finding in found if finding.source == "earlier"]]
    return Result(text, found, original, Trail.from_row(trail))


def _earlier(doc: Doc) -> "list[Result] | None":
    turns = doc.user_data.get(_EARLIER, doc.user_data.get("pii_earlier"))  # as in format 1
    return None if turns is None else [_result(*turn) for turn in turns]


def _set_earlier(doc: Doc, turns: Any) -> None:
    from spacy_pii.restoring.result import as_results

    rows = [(r.text, [row(f) for f in r.findings], r.original, r._trail.to_row()) for r in as_results(turns)]
    doc.user_data[_EARLIER] = None if turns is None else rows


def gold(doc: Doc) -> list[tuple[int, int, str]]:
    """A reference Doc's spans: those of ``spans["pii"]``, else its entities."""
    spans = doc.spans.get("pii", doc.ents)
    return [(span.start_char, span.end_char, span.label_) for span in spans if len(span)]


def register_extensions() -> None:
    Doc.set_extension("pii", getter=_json_findings, setter=_set_findings, force=True)
    Doc.set_extension("pii_text", getter=new_text, force=True)
    Doc.set_extension("pii_result", getter=result, force=True)
    Doc.set_extension("pii_earlier", getter=_earlier, setter=_set_earlier, force=True)
    for name in INPUTS:
        Doc.set_extension(f"pii_{name}", default=None, force=True)
