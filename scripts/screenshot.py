"""Retake docs/page.png and docs/review.png: ``python scripts/screenshot.py``.

Needs ``[serve,dev]``, and chromium on PATH.
"""

import shutil
import socket
import tempfile
import threading
from pathlib import Path

import uvicorn
from playwright.sync_api import expect, sync_playwright

from spacy_pii.batch.job import Job
from spacy_pii.review.outputs import Outputs
from spacy_pii.review.session import Session
from spacy_pii.service.access import Access
from spacy_pii.service.app import create_app
from spacy_pii.service.engines import Engines
from spacy_pii.service.gate import Limits
from spacy_pii.service.review import create_review_app
from spacy_pii.settings import Settings

ROOT = Path(__file__).parent.parent
KEY = "0123456789abcdef" * 2
QUIET = "gpu quic background-networking component-update sync"


def serve(app) -> str:
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", lifespan="off"))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        expect.set_options(timeout=60_000)
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET.split())]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1200, "height": 720}, device_scale_factor=1.5)

        page.goto(serve(create_app(Engines(Settings(key=KEY)), Access(), Limits(2**20, 1, 1))))
        page.get_by_role("button", name="Try an example").click()
        page.wait_for_selector("#result mark")
        page.screenshot(path=ROOT / "docs" / "page.png", full_page=True)

        job = Job(Settings(key=KEY, lang="en-GB"))
        session = Session(job, [ROOT / "examples" / "letters"], Outputs(Path(scratch, "out")))
        session.mark(0, is_reviewed=True)
        page.goto(serve(create_review_app(session, "token")) + "/token/")
        page.locator("#queue button").last.wait_for()
        page.screenshot(path=ROOT / "docs" / "review.png")
