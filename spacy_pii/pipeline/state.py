"""What the components leave on a Doc. It is plain data in ``user_data``, so it survives DocBin and other processes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span

from spacy_pii.errors import InputError
from spacy_pii.findings import Finding

if TYPE_CHECKING:  # every ``Language()`` imports this module, so the engine is imported only when it is needed
    from spacy_pii.restoring.result import Result

FORMAT = 2
INPUTS = ("lang", "subject", "tenant", "known")

_row = attrgetter(*Finding.__slots__)


def _state(doc: Doc) -> dict[str, Any]:
    state: dict[str, Any] = doc.user_data.get("pii", {})
    if state.get("format", FORMAT) not in (1, FORMAT):
        raise InputError("This Doc's findings were stored by a later spacy-pii: upgrade to read them.")
    return state


def findings(doc: Doc) -> list[Finding]:
    """The merged findings."""
    return [Finding(*row) for row in _state(doc).get("findings", ())]


def candidates(doc: Doc) -> list[Finding]:
    """What the detectors found, before merging. A union has only one label, so later choices start from these."""
    return [Finding(*row) for row in _state(doc).get("candidates", ())]


def examined(doc: Doc) -> frozenset[str]:
    """The labels that some detector has looked for."""
    return frozenset(_state(doc).get("examined", ()))


def new_text(doc: Doc) -> str | None:
    return _state(doc).get("text")


def forget_text(doc: Doc) -> None:
    """If replacing fails, no text of an earlier run may pass for its result."""
    if new_text(doc) is not None:
        doc.user_data["pii"] = {**_state(doc), "text": None}


def store(
    doc: Doc, *, found: Iterable[Finding], merged: Sequence[Finding], labels: Iterable[str], text: str | None = None
) -> None:
    """Replace the Doc's findings, and add `labels` to those examined."""
    doc.user_data["pii"] = {
        "format": FORMAT,
        "examined": sorted(examined(doc).union(labels)),
        "candidates": [_row(finding) for finding in found],
        "findings": [_row(finding) for finding in merged],
        "text": text,
    }
    starts = [token.idx for token in doc] if merged else []
    doc.spans["pii"] = [
        Span(doc, bisect_right(starts, f.start_char) - 1, bisect_left(starts, f.end_char), f.label) for f in merged
    ]


def store_trail(doc: Doc, result: "Result") -> None:
    """Add what restoring and later turns need."""
    doc.user_data["pii"]["trail"] = result._trail.to_row()


def result(doc: Doc) -> "Result | None":
    """What `Anonymizer` would have returned; None until replacing has succeeded."""
    text = new_text(doc)
    return None if text is None else _result(text, _state(doc)["findings"], doc.text, _state(doc)["trail"])


def _result(text: str, rows: Iterable[Any], original: str, trail: Any) -> "Result":
    from spacy_pii.restoring.result import Result, Trail

    found = [Finding(*row) for row in rows]
    if len(trail) == 4:  # format 1 marked a repeated surrogate by its source
        trail = [*trail, [finding.start_char for finding in found if finding.source == "earlier"]]
    return Result(text, found, original, Trail.from_row(trail))


def _earlier(doc: Doc) -> "list[Result] | None":
    turns = doc.user_data.get("pii_earlier")
    return None if turns is None else [_result(*turn) for turn in turns]


def _set_earlier(doc: Doc, turns: Any) -> None:
    from spacy_pii.restoring.result import as_results

    rows = [(r.text, [_row(f) for f in r.findings], r.original, r._trail.to_row()) for r in as_results(turns)]
    doc.user_data["pii_earlier"] = None if turns is None else rows


def gold(doc: Doc) -> list[tuple[int, int, str]]:
    """A reference Doc's spans: those of ``spans["pii"]``, else its entities."""
    spans = doc.spans.get("pii", doc.ents)
    return [(span.start_char, span.end_char, span.label_) for span in spans if len(span)]


def register_extensions() -> None:
    Doc.set_extension("pii", getter=findings, force=True)
    Doc.set_extension("pii_text", getter=new_text, force=True)
    Doc.set_extension("pii_result", getter=result, force=True)
    Doc.set_extension("pii_earlier", getter=_earlier, setter=_set_earlier, force=True)
    for name in INPUTS:
        Doc.set_extension(f"pii_{name}", default=None, force=True)
