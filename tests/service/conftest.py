import logging
import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from spacy_pii.service.access import Access
from spacy_pii.service.app import create_app
from spacy_pii.service.engines import Engines
from spacy_pii.service.gate import Limits
from spacy_pii.settings import Settings

KEY = "0123456789abcdef" * 2
LIMITS = Limits(max_body=2**20, concurrency=2, queue=8)
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def running(*, access=None, limits=LIMITS, presidio_surrogates=False, upstream=None, **settings):
    """A client of a real server on loopback."""
    engines = Engines(Settings(**{"key": KEY, "detectors": ["rules"], **settings}))
    app = create_app(engines, access or Access(), limits, presidio_surrogates=presidio_surrogates, upstream=upstream)
    logging.getLogger("uvicorn.access").disabled = True  # pytest's own handler would switch it back on
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def key():
    return KEY


@pytest.fixture(scope="session")
def client():
    with running(deny={"PERSON": ["Anna Smith"]}) as client:
        yield client


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running(**options))


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it asked nobody but its own server and raised no error."""
    context, strays = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []

    def visit(client, path="/"):
        origin, page = str(client.base_url).rstrip("/"), context.new_page()
        page.route(lambda url: not url.startswith(origin + "/"), lambda r: (strays.append(r.request.url), r.abort()))
        page.on("pageerror", strays.append)
        page.on("console", lambda message: "Content Security" in message.text and strays.append(message.text))
        page.goto(origin + path)
        return page

    yield visit
    context.close()
    assert strays == []
