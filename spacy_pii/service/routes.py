"""Our own routes."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request

from spacy_pii.cells import Edit
from spacy_pii.engine.corrections import to_replace
from spacy_pii.errors import PiiError, SettingError
from spacy_pii.findings import Finding
from spacy_pii.lang import REGIONS
from spacy_pii.objects.nested import anonymize_data
from spacy_pii.policy.modes import BUILT_IN
from spacy_pii.restoring.restorer import Restorer
from spacy_pii.review.view import view
from spacy_pii.service import schemas
from spacy_pii.service.access import Tenant, unauthorized
from spacy_pii.service.correcting import corrected
from spacy_pii.service.engines import Shared
from spacy_pii.service.responses import ERRORS, Json
from spacy_pii.service.schemas import Batch, Item, Results, finding_as_json

router = APIRouter(prefix="/v1", tags=["spacy-pii"], responses=ERRORS)


async def _owner(tenant: Tenant) -> str:
    if tenant is None:
        raise unauthorized("Restoring always needs a token. The service takes them as --tokens FILE.")
    return tenant


Owner = Annotated[str, Depends(_owner)]


@router.post("/detect", response_model=schemas.Detected)
def detect(body: schemas.DetectRequest, engine: Shared) -> Json:
    """Find the personal information in a text."""
    return Json(_detected(body, engine))


@router.post("/detect/batch", response_model=Results[schemas.Detected])
def detect_batch(body: Batch[schemas.DetectRequest], engine: Shared) -> Json:
    return _each(body.items, lambda item: _detected(item, engine))


@router.post("/anonymize", response_model=schemas.Anonymized)
def anonymize(body: schemas.AnonymizeRequest, engine: Shared, tenant: Tenant) -> Json:
    """Replace the personal information in a text."""
    return Json(_anonymized(body, engine, tenant))


@router.post("/anonymize/batch", response_model=Results[schemas.Anonymized])
def anonymize_batch(body: Batch[schemas.AnonymizeRequest], engine: Shared, tenant: Tenant) -> Json:
    return _each(body.items, lambda item: _anonymized(item, engine, tenant))


@router.post("/anonymize/data", response_model=schemas.AnonymizedData)
def anonymize_nested(body: schemas.AnonymizeDataRequest, engine: Shared, tenant: Tenant) -> Json:
    """Replace the personal information in a JSON object or list, as the command line does in a file."""
    inputs = {"lang": body.lang, "subject": body.subject, "tenant": tenant, "known": body.known}
    result = anonymize_data(engine.both(body.labels, body.mode), body.data, body.name, None, **inputs)
    return Json({"data": result.data})


@router.post("/restore", response_model=schemas.Restored)
def restore(body: schemas.RestoreRequest, engine: Shared, tenant: Owner) -> Json:
    """Put back the originals that the vault holds for the token's tenant."""
    return Json(_restored(body, engine, tenant))


@router.post("/restore/batch", response_model=Results[schemas.Restored])
def restore_batch(body: Batch[schemas.RestoreRequest], engine: Shared, tenant: Owner) -> Json:
    return _each(body.items, lambda item: _restored(item, engine, tenant))


@router.post("/restore/data", response_model=schemas.RestoredData)
def restore_nested(body: schemas.RestoreDataRequest, engine: Shared, tenant: Owner) -> Json:
    restorer = _restorer(engine, tenant, body.subject)
    data: Any = body.data
    return Json({"data": restorer.restore(data), "left_alone": restorer.left_alone})


@router.get("/settings")
async def settings(request: Request, engine: Shared) -> schemas.Settings:
    """What a request can choose from."""
    return schemas.Settings(
        lang=str(engine.lang),
        languages=[f"{code}-{region}" for code, regions in REGIONS.items() for region in regions],
        labels=engine.labels,
        modes=list(BUILT_IN),
        needs_token=request.app.state.access.needs_token,
        max_body=request.app.state.limits.max_body,
    )


def _findings(item: schemas.DetectRequest, engine: Shared) -> list[Finding]:
    return engine.detector(item.labels).detect(item.text, lang=item.lang, known=item.known)


def _detected(item: schemas.DetectRequest, engine: Shared) -> dict[str, Any]:
    return {"findings": [finding_as_json(finding, schemas.Found) for finding in _findings(item, engine)]}


def _anonymized(item: schemas.AnonymizeRequest, engine: Shared, tenant: str | None) -> dict[str, Any]:
    marks, suggested = (_findings(item, engine), []) if item.decisions is None else corrected(item, engine)
    result = engine.replacer(item.mode).replace(
        item.text, to_replace(marks), lang=item.lang, subject=item.subject, tenant=tenant, known=item.known
    )
    answer = {"text": result.text, "findings": [finding_as_json(f, schemas.Replaced) for f in result.findings]}
    if item.decisions is None:
        return answer
    edits = [Edit(*finding.span, finding.replacement or "") for finding in result.findings]
    return answer | {"view": view(item.text, marks, edits, suggested)}


def _restored(item: schemas.RestoreRequest, engine: Shared, tenant: str) -> dict[str, Any]:
    restorer = _restorer(engine, tenant, item.subject)
    return {"text": restorer.restore(item.text), "left_alone": restorer.left_alone}


def _restorer(engine: Shared, tenant: str, subject: str | int | None) -> Restorer:
    if engine.vault is None:
        raise SettingError("Nothing can be restored: the service was started without --vault.")
    return Restorer(vault=engine.vault, tenant=tenant, subject=subject)


def _each(items: Sequence[Item], answer: Callable[[Item], dict[str, Any]]) -> Json:
    """All results in order, or the error of the first item that has one."""
    results = []
    for index, item in enumerate(items):
        try:
            results.append(answer(item))
        except PiiError as error:
            raise PiiError(f"items[{index}]: {error}") from None
    return Json({"results": results})
