"""The bodies of the routes under ``/v1/``."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from spacy_pii.findings import Finding
from spacy_pii.service.responses import Body

MAX_BATCH = 1000
MAX_DECISIONS = 1000

Item = TypeVar("Item")
Data = dict[str, Any] | list[Any]


class Found(BaseModel):
    """A finding. The end is exclusive."""

    start: int
    end: int
    label: str
    kind: str | None
    score: float
    source: str


class Replaced(Found):
    replacement: str
    new_start: int
    new_end: int


class Detected(BaseModel):
    findings: list[Found]


class Anonymized(BaseModel):
    text: str
    findings: list[Replaced]
    view: dict[str, Any] | None = Field(
        None, description="What the page draws. Only a request with `decisions` gets it."
    )


class Restored(BaseModel):
    text: str
    left_alone: int = Field(description="Surrogates that were seen but not restored, such as ambiguous ones.")


class AnonymizedData(BaseModel):
    data: Data


class RestoredData(AnonymizedData):
    left_alone: int


class DetectRequest(Body):
    text: str
    lang: str | None = Field(None, description="A code such as de, or one with a region, as in en-GB.")
    labels: list[str] | None = Field(None, description="Only these labels.")
    known: dict[str, list[str]] | None = Field(None, description="Values that are known to occur, by label.")

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Call Anna Smith on 303-555-0147."}]})


class Decision(Body):
    """A reviewer's decision on a span."""

    start: StrictInt
    end: StrictInt
    decision: Literal["hide", "keep"]
    label: str | None = None
    everywhere: bool = Field(False, description="Also wherever else the value occurs.")


class ValueDecision(Body):
    """A decision for everywhere on a value, which need not occur in the text."""

    value: str
    decision: Literal["hide", "keep"]
    label: str | None = None


class AnonymizeRequest(DetectRequest):
    subject: str | StrictInt | None = Field(None, description="The patient or customer whom the text is about.")
    mode: str | None = Field(None, description="One of the modes that /v1/settings lists.")
    decisions: list[Decision | ValueDecision] | None = Field(
        None, max_length=MAX_DECISIONS, description="A later one wins."
    )


class RestoreRequest(Body):
    text: str
    subject: str | StrictInt | None = Field(None, description="Also restores this subject's name parts and dates.")

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Call Maria Jones today."}]})


class AnonymizeDataRequest(Body):
    """The options mean what they do for a text."""

    data: Data
    name: str = Field("", description="The name of the table, as in the server's plan.")
    lang: str | None = None
    labels: list[str] | None = None
    known: dict[str, list[str]] | None = None
    subject: str | StrictInt | None = None
    mode: str | None = None

    model_config = ConfigDict(json_schema_extra={"examples": [{"data": {"name": "Anna Smith", "visits": 3}}]})


class RestoreDataRequest(Body):
    data: Data
    subject: str | StrictInt | None = None

    model_config = ConfigDict(json_schema_extra={"examples": [{"data": {"name": "Maria Jones"}}]})


class Batch(Body, Generic[Item]):
    items: list[Item] = Field(max_length=MAX_BATCH)


class Results(BaseModel, Generic[Item]):
    results: list[Item]


class Settings(BaseModel):
    lang: str
    languages: list[str]
    labels: dict[str, bool] = Field(description="Each label that can be found, and whether it is on by default.")
    modes: list[str]
    needs_token: bool
    max_body: int = Field(description="The largest request, in bytes.")


def finding_as_json(finding: Finding, shape: type[Found]) -> dict[str, object]:
    """The fields of `shape`. As in files, offsets go by `start` and `end`, without ``_char``."""
    return {name: getattr(finding, name + "_char" * name.endswith(("start", "end"))) for name in shape.model_fields}
