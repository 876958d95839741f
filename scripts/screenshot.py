"""Retake docs/page.png: ``python scripts/screenshot.py``. Needs ``[serve,dev]``, and chromium on PATH."""

import shutil
import socket
import threading
from pathlib import Path

import uvicorn
from playwright.sync_api import sync_playwright

from spacy_pii.service.access import Access
from spacy_pii.service.app import create_app
from spacy_pii.service.engines import Engines
from spacy_pii.service.gate import Limits
from spacy_pii.settings import Settings

QUIET = "gpu quic background-networking component-update sync"

if __name__ == "__main__":
    app = create_app(Engines(Settings(key="0123456789abcdef" * 2)), Access(), Limits(2**20, 1, 1))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener, sync_playwright() as playwright:
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET.split())]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1200, "height": 600}, device_scale_factor=1.5)
        page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}", wait_until="networkidle")
        page.get_by_role("button", name="Try an example").click()
        page.wait_for_selector("#result mark")
        page.screenshot(path=Path(__file__).parent.parent / "docs" / "page.png", full_page=True)
