"""``/anonymize``, ``/deanonymize``, and the lists of their operators."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from spacy_pii.errors import InputError
from spacy_pii.findings import Finding, splice
from spacy_pii.service.access import Tenant
from spacy_pii.service.engines import Shared
from spacy_pii.service.presidio.entities import label_of
from spacy_pii.service.presidio.operators import Operator, ReverseOperator, Surrogate, type_names, without_conflicts
from spacy_pii.service.presidio.patterns import Entity, Score
from spacy_pii.service.responses import ERRORS, Body, Json

router = APIRouter(tags=["Presidio"])

_ANONYMIZE_EXAMPLE: dict[str, Any] = {
    "text": "Call Anna.",
    "analyzer_results": [{"entity_type": "PERSON", "start": 5, "end": 9, "score": 0.9}],
    "anonymizers": {"PERSON": {"type": "encrypt", "key": "an example key.."}},
}
_DEANONYMIZE_EXAMPLE: dict[str, Any] = {
    "text": "Call rXyw6HVQPjeLnRlX3MD4S7NmjNxN8vwqe3xkYJstXLo=.",
    "anonymizer_results": [{"entity_type": "PERSON", "start": 5, "end": 49}],
    "deanonymizers": {"PERSON": {"type": "decrypt", "key": "an example key.."}},
}


class AnalyzerResult(BaseModel):
    """Further fields are allowed, since clients hand back whatever an analyzer told them."""

    entity_type: Entity
    start: int
    end: int
    score: Score


class AnonymizeRequest(Body):
    text: str
    analyzer_results: list[AnalyzerResult]
    anonymizers: dict[str, Operator] | None = Field(None, description="By entity, or for all others as DEFAULT.")

    model_config = ConfigDict(json_schema_extra={"examples": [_ANONYMIZE_EXAMPLE]})


class AnonymizerResult(BaseModel):
    """One of the `items` of /anonymize. Its further fields are allowed."""

    entity_type: Entity
    start: int
    end: int
    score: Score | None = None


class DeanonymizeRequest(Body):
    text: str
    anonymizer_results: list[AnonymizerResult]
    deanonymizers: dict[str, ReverseOperator] = Field(description="By entity, or for all others as DEFAULT.")

    model_config = ConfigDict(json_schema_extra={"examples": [_DEANONYMIZE_EXAMPLE]})


class Operated(BaseModel):
    entity_type: str
    start: int
    end: int
    score: float | None
    text: str
    operator: str


class AnonymizeResponse(BaseModel):
    text: str
    items: list[Operated]


@router.post("/anonymize", response_model=AnonymizeResponse, responses=ERRORS)
def anonymize(body: AnonymizeRequest, request: Request, engine: Shared, tenant: Tenant) -> Json:
    """Replace exactly the given results. Nothing is detected here."""
    text, chosen = body.text, body.anonymizers or {}
    if not all(0 <= result.start < result.end <= len(text) for result in body.analyzer_results):
        raise InputError("Each of `analyzer_results` must lie inside the text and not be empty.")
    found = without_conflicts(
        text, (Finding(r.start, r.end, r.entity_type, None, r.score) for r in body.analyzer_results)
    )
    default = chosen.get("DEFAULT", request.app.state.presidio_operator)
    operators = [chosen.get(finding.label, default) for finding in found]
    ours = [finding for finding, operator in zip(found, operators, strict=True) if isinstance(operator, Surrogate)]
    drawn = _surrogates(text, ours, engine, tenant)
    replacements = [
        drawn[f.start_char] if isinstance(op, Surrogate) else op.apply(text[f.start_char : f.end_char], f.label)
        for f, op in zip(found, operators, strict=True)
    ]
    new_text, placed = splice(text, found, replacements)
    items = [_item(finding, operator.type) for finding, operator in zip(placed, operators, strict=True)]
    return Json({"text": new_text, "items": items[::-1]})  # Presidio lists the last one first


@router.post("/deanonymize", response_model=AnonymizeResponse, responses=ERRORS)
def deanonymize(body: DeanonymizeRequest) -> Json:
    """Decrypt what `encrypt` wrote. Surrogates are restored by /v1/restore."""
    text, chosen = body.text, body.deanonymizers
    results = sorted(body.anonymizer_results, key=lambda result: (result.start, result.end))
    edges = [0, *(edge for result in results for edge in (result.start, result.end)), len(text)]
    if any(left > right for left, right in pairwise(edges)):
        raise InputError("Each of `anonymizer_results` must lie inside the text and overlap no other.")
    if "DEFAULT" not in chosen and not all(result.entity_type in chosen for result in results):
        raise InputError("`deanonymizers` needs an operator for each entity in `anonymizer_results`, or a DEFAULT.")
    operators = [chosen.get(result.entity_type) or chosen["DEFAULT"] for result in results]
    originals = [op.apply(text[r.start : r.end], r.entity_type) for r, op in zip(results, operators, strict=True)]
    new_text, placed = splice(text, [Finding(r.start, r.end, r.entity_type) for r in results], originals)
    items = [_item(f, op.type) | {"score": r.score} for f, op, r in zip(placed, operators, results, strict=True)]
    return Json({"text": new_text, "items": items[::-1]})


@router.get("/anonymizers")
async def anonymizers() -> list[str]:
    """The operators of /anonymize."""
    return type_names(Operator)


@router.get("/deanonymizers")
async def deanonymizers() -> list[str]:
    """The operators of /deanonymize."""
    return type_names(ReverseOperator)


def _surrogates(text: str, found: list[Finding], engine: Shared, tenant: str | None) -> dict[int, str]:
    """The replacement of each finding, by its start."""
    if not found:
        return {}
    findings = []
    for finding in found:
        label, kind = label_of(finding.label, text[finding.start_char : finding.end_char], engine.labels)
        findings.append(replace(finding, label=label, kind=kind))
    drawn = {f.start_char: f.replacement for f in engine.replacer().replace(text, findings, tenant=tenant).findings}
    return {f.start_char: drawn[f.start_char] or "" for f in found}


def _item(finding: Finding, operator: str) -> dict[str, Any]:
    place = {"start": finding.new_start_char, "end": finding.new_end_char, "score": finding.score}
    return {**place, "entity_type": finding.label, "text": finding.replacement, "operator": operator}
