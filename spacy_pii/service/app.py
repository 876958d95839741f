"""Puts the routes, the page and the gate together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from spacy_pii.service import routes
from spacy_pii.service.access import DOCUMENTED, Access
from spacy_pii.service.engines import Engines
from spacy_pii.service.gate import Gate, Limits
from spacy_pii.service.gateway import Gateway, Upstream
from spacy_pii.service.presidio import analyzer, anonymizer
from spacy_pii.service.presidio.operators import Replace, Surrogate
from spacy_pii.service.responses import handle_errors

PAGE = Path(__file__).parent / "page"
OWN_FILES_ONLY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


def create_app(
    engines: Engines,
    access: Access,
    limits: Limits,
    *,
    presidio_surrogates: bool = False,
    upstream: Upstream | None = None,
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        engines.close()
        if upstream:
            await upstream.client.aclose()

    app = FastAPIOffline(  # serves Swagger UI itself: a script from a CDN could read what is typed into it
        title="spacy-pii",
        version=version("spacy-pii"),
        description="Find personal information in text and replace it. Offsets count Unicode code points.",
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"exclude": lambda scope: True},  # FastAPI's own would export queries and the messages of errors
    )
    app.state.engines, app.state.access, app.state.limits = engines, access, limits
    app.state.presidio_operator = Surrogate() if presidio_surrogates else Replace()
    for router in (routes.router, analyzer.router, anonymizer.router):
        app.include_router(router, dependencies=[DOCUMENTED])

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded, without a token, and also while the queue is full."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(PAGE / "index.html", headers={"Content-Security-Policy": OWN_FILES_ONLY})

    app.mount("/page", StaticFiles(directory=PAGE))
    handle_errors(app)
    gateway = Gateway(upstream, engines, app.openapi()["paths"]) if upstream else None
    app.add_middleware(Gate, access=access, limits=limits, gateway=gateway)
    return app
