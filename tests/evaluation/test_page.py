import json
import shutil

import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from spacy_pii.cli import app

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
OFF_SCREEN = """cells => cells.filter(cell => cell.getBoundingClientRect().right > innerWidth).length"""


@pytest.mark.parametrize("command", ["evaluate", "audit"])
def test_every_figure_and_verdict_is_on_a_phone_screen(command, tmp_path, monkeypatch):
    monkeypatch.setenv("SPACY_PII_KEY", "ab" * 16)
    spans = [{"start": 4, "end": 8, "label": "PERSON"}, {"start": 12, "end": 27, "label": "EMAIL"}]
    gold, report = tmp_path / "gold.jsonl", tmp_path / "report.html"
    gold.write_text((json.dumps({"text": "Ask Anna at jo@fernmail.org", "spans": spans}) + "\n") * 3)
    CliRunner().invoke(app, [command, str(gold), "--detectors=rules", f"--html={report}"], catch_exceptions=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.set_content(report.read_text("utf-8"))
        cells = page.locator("table:not(.matrix) td")
        assert cells.count() > 20 and cells.evaluate_all(OFF_SCREEN) == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390
