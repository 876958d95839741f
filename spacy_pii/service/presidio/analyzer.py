"""``/analyze`` and ``/supportedentities``."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from spacy_pii.errors import SettingError
from spacy_pii.findings import Finding, paint
from spacy_pii.labels import check_labels
from spacy_pii.lang import parse_lang
from spacy_pii.service.engines import Shared
from spacy_pii.service.presidio.entities import UNASKED, entity_of, labels_by_entity
from spacy_pii.service.presidio.formats import FORMATS, SURE
from spacy_pii.service.presidio.patterns import DEFAULT_FLAGS, Entity, Patterns, Recognizer, Score, recognize
from spacy_pii.service.presidio.scanning import scan
from spacy_pii.service.responses import ERRORS, Body, Json
from spacy_pii.service.schemas import MAX_BATCH

router = APIRouter(tags=["Presidio"])

_CODE = re.compile(r"(?=\S*[A-Za-z])\S+")


class AnalyzeRequest(Body):
    text: str | Annotated[list[str], Field(max_length=MAX_BATCH)]
    language: str
    entities: list[Entity] | None = None
    score_threshold: Score | None = None
    return_decision_process: bool | None = None
    ad_hoc_recognizers: list[Recognizer] | None = Field(None, max_length=100)
    context: list[Entity] | None = Field(None, max_length=50)
    allow_list: list[str] | None = None
    allow_list_match: Literal["exact", "regex"] | None = None
    regex_flags: int | None = None
    correlation_id: str | None = Field(None, pattern=r"^[ -~]{0,200}$", description="Returned as X-Correlation-Id.")
    trace: Literal[False] | None = None

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": "Call Anna on 303-555-0147.", "language": "en"}]}
    )


class Recognized(BaseModel):
    entity_type: str
    start: int
    end: int
    score: float
    analysis_explanation: dict[str, Any] | None


@router.post("/analyze", response_model=list[Recognized] | list[list[Recognized]], responses=ERRORS)
def analyze(body: AnalyzeRequest, engine: Shared) -> Json:
    """Find entities in a text, or in each of a list of texts."""
    analysis = _Analysis(body, engine)
    results = [analysis.run(text) for text in body.text] if isinstance(body.text, list) else analysis.run(body.text)
    # Only what is spelled like an entity is named, since a header cannot hold just any text.
    unsupported = [name if re.fullmatch(r"\w+", name, re.ASCII) else "?" for name in analysis.unsupported[:30]]
    headers = {"X-Correlation-Id": (body.correlation_id or "").strip(), "X-Unsupported-Entities": ",".join(unsupported)}
    return Json(results, headers={name: value for name, value in headers.items() if value})


@router.get("/supportedentities", responses={422: ERRORS[422]})
async def supported_entities(engine: Shared, language: str = "en") -> list[str]:
    """The entities that /analyze can be asked for. They are the same in every language."""
    parse_lang(language)
    return sorted(labels_by_entity(engine.labels))


class _Analysis:
    """The options of one request, checked once for all of its texts."""

    def __init__(self, request: AnalyzeRequest, engine: Shared) -> None:
        self._request, self._patterns, self._wanted = request, Patterns(), set(request.entities or ())
        code = parse_lang(request.language).code
        # Presidio knows no regions, so a bare code takes the server's.
        self._lang = None if request.language.lower() == engine.lang.code else request.language
        # As in Presidio, a recognizer serves one language, and yields to `entities`.
        recognizers = [r for r in request.ad_hoc_recognizers or () if r.supported_language[:2].lower() == code]
        self._recognizers = [r for r in recognizers if not self._wanted or r.supported_entity in self._wanted]
        ours = labels_by_entity(engine.labels)
        supported = {*ours, *(r.supported_entity for r in recognizers)}
        # After an error LiteLLM sends the raw text on, so what can be answered is answered.
        self.unsupported = sorted(self._wanted - supported)
        if self._wanted.isdisjoint(supported):
            check_labels(self.unsupported, supported, "entities")
        self._formats = [entity for entity in FORMATS if entity in self._wanted and "ID" in engine.labels]
        self._engine, self._labels = engine, {label for entity in self._wanted for label in ours.get(entity, ())}
        self._allowed = dict.fromkeys(filter(None, request.allow_list or ()))
        if request.regex_flags not in (None, DEFAULT_FLAGS) and request.allow_list_match != "regex":
            raise SettingError('`regex_flags` has an effect only where `allow_list_match` is "regex".')

    def run(self, text: str) -> list[dict[str, Any]]:
        request = self._request
        found = self._ours(text)
        for recognizer in self._recognizers:
            found += recognize(recognizer, text, request.context or (), self._patterns)
        found = [f for f in found if f.score >= (request.score_threshold or 0) and not self._is_allowed(text, f)]
        return [self._result(finding) for finding in _without_duplicates(found)]

    def _ours(self, text: str) -> list[Finding]:
        """The engine's findings, with entities as labels."""
        found = self._detect(text)
        if self._request.context:  # such as a column's name: it is read as if it stood before the text
            cue = " ".join(self._request.context) + ": "
            moved = (f.moved(-len(cue)) for f in self._detect(cue + text) if f.end_char > len(cue))
            found += (replace(f, start_char=max(0, f.start_char)) for f in moved)
        return found

    def _detect(self, text: str) -> list[Finding]:
        """The engine's findings, and the values in a format of the request's entities."""
        found = self._named(text, self._labels)
        if self._wanted:
            fitting = scan(text, self._formats)
        else:  # digits need their cue here, since one number in ten passes a check by chance
            fitting = scan(text, UNASKED if self._engine.labels.get("ID") else ())
            fitting = [f for f in fitting if f.score > SURE or _CODE.fullmatch(text, *f.span)]
        taken = paint(len(text), (f.span for f in found if not self._wanted or f.score >= SURE))
        for finding in sorted(fitting, key=lambda f: -f.score):
            start, end = finding.span
            # A value is every asked entity whose check it passes. A mere layout yields to a sure finding.
            stands = (self._wanted and (finding.score >= SURE or FORMATS[finding.label].check)) or 0 in taken[start:end]
            if stands and self._server_lets_through(text[start:end]):
                found.append(finding)
                if finding.score >= SURE:
                    taken[start:end] = b"\1" * (end - start)
        return found

    def _server_lets_through(self, value: str) -> bool:
        """Whether a value is not on the server's `allow` list."""
        return self._engine.detector(["ID"]).detector.lets_through(value, Finding(0, len(value), "ID"))

    def _named(self, text: str, labels: set[str]) -> list[Finding]:
        if self._wanted and not labels:
            return []
        found, unwanted_id = [], False
        for finding in self._engine.detector(labels or None).detect(text, lang=self._lang):
            if named := entity_of(text, finding, self._wanted):
                found.append(replace(finding, label=named[0], score=named[1]))
            else:
                unwanted_id |= finding.label == "ID"
        # An ID of a kind that was not asked for may have swallowed what was, such as a phone number.
        return found + self._named(text, labels - {"ID"}) if unwanted_id and "ID" in labels else found

    def _is_allowed(self, text: str, finding: Finding) -> bool:
        value, flags = text[finding.start_char : finding.end_char], self._request.regex_flags
        if self._allowed and self._request.allow_list_match == "regex":
            return bool(self._patterns.spans("|".join(self._allowed), DEFAULT_FLAGS if flags is None else flags, value))
        return value in self._allowed

    def _result(self, finding: Finding) -> dict[str, Any]:
        explanation = {"recognizer": finding.source, "score": finding.score}
        return {
            "entity_type": finding.label,
            "start": finding.start_char,
            "end": finding.end_char,
            "score": finding.score,
            "analysis_explanation": explanation if self._request.return_decision_process else None,
        }


def _without_duplicates(found: list[Finding]) -> list[Finding]:
    """Drop a finding that lies inside one of the same entity and at least its score."""
    kept: list[Finding] = []
    last: dict[str, Finding] = {}
    for finding in sorted(found, key=lambda f: (f.start_char, -f.end_char, -f.score)):
        outer = last.get(finding.label)
        if outer is None or finding.end_char > outer.end_char or finding.score > outer.score:
            kept.append(finding)
            last[finding.label] = finding
    return kept
