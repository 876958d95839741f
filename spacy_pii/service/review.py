"""The routes of `spacy-pii review`. All of them, and the page's files, lie under the token."""

import hmac
import threading
from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from spacy_pii.engine.corrections import Correction
from spacy_pii.errors import PiiError
from spacy_pii.review.paging import Position
from spacy_pii.review.session import Session
from spacy_pii.service.access import Access
from spacy_pii.service.app import OWN_FILES_ONLY, PAGE
from spacy_pii.service.gate import Gate, Limits
from spacy_pii.service.responses import Body, Json
from spacy_pii.service.schemas import Decision

_LIMITS = Limits(max_body=10_000, concurrency=1, queue=64)


class BlockDecision(Decision):
    document: int
    unit: int
    cell: int


class Reviewed(Body):
    document: int
    reviewed: bool


def create_review_app(session: Session, token: str) -> ASGIApp:
    """The gate checks the Host header and the type of each body, and logs no error's message."""
    app = FastAPI(openapi_url=None, redirect_slashes=False, telemetry={"exclude": lambda scope: True})
    lock, releasing = threading.Lock(), {"share": 0.0}

    def answer(work: Callable[[], dict[str, Any] | None]) -> Json:
        with lock:
            try:
                return Json({**(work() or {}), "progress": session.progress()})
            except PiiError as error:
                return Json({"error": str(error)}, 422)
            except OSError as error:
                return Json({"error": f"A file cannot be read or written: {error.strerror}."}, 503)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Json:
        return Json({"error": "The request is not one of the review page's."}, 422)

    @app.get("/")
    async def index() -> FileResponse:
        return FileResponse(PAGE / "review.html", headers={"Content-Security-Policy": OWN_FILES_ONLY})

    @app.get("/alive")
    async def alive() -> Json:
        return Json(releasing)

    @app.get("/documents")
    def documents() -> Json:
        about = {"names": [each.name for each in session.documents], "labels": session.labels, "notice": session.notice}
        return answer(lambda: about | {"output": str(session.outputs.output), "last": session.last_step()})

    @app.get("/documents/{number}/{page}")
    def page(number: int, page: int) -> Json:
        return answer(lambda: session.page(number, page))

    @app.post("/decide")
    def decide(body: BlockDecision) -> Json:
        at, correction = Position(body.unit, body.cell), Correction(body.start, body.end, body.label, body.decision)
        return answer(lambda: session.decide(body.document, at, correction, everywhere=body.everywhere))

    @app.post("/reviewed")
    def reviewed(body: Reviewed) -> Json:
        return answer(lambda: session.mark(body.document, is_reviewed=body.reviewed))

    @app.post("/undo")
    def undo() -> Json:
        return answer(lambda: {"last": session.undo()})

    @app.post("/gold")
    def gold() -> Json:
        return answer(lambda: {"lines": session.export_gold()})

    @app.post("/release")
    def release() -> Json:
        releasing["share"] = 0
        return answer(lambda: {"lines": session.release(lambda share: releasing.update(share=share))})

    app.mount("/page", StaticFiles(directory=PAGE))
    return _behind_token(Gate(app, Access(), _LIMITS), token)


def _behind_token(app: ASGIApp, token: str) -> ASGIApp:
    """The token is the path's first step. A cookie would also be sent to the other ports of this machine."""
    root = f"/{token}"

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if hmac.compare_digest(scope["path"][: len(root) + 1].encode(errors="replace"), f"{root}/".encode()):
            await app({**scope, "root_path": root}, receive, send)
        else:
            await PlainTextResponse("Open the whole address that `spacy-pii review` printed.", 403)(
                scope, receive, send
            )

    return guarded
