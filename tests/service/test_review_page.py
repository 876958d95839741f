"""`spacy-pii review` as a process of its own, driven in Chromium."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx2
import pytest
from playwright.sync_api import expect

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

MAIL = "jo@fernmail.org"
FILES = {
    "a.txt": f"\ufeff🙂🙂 Hello\r\nZorblat Quux wrote from {MAIL}.\r\n",
    "b.csv": "size,note\n3,for Zorblat Quux\n",
}


@pytest.fixture
def review(tmp_path, monkeypatch, key):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    command = [sys.executable, "-m", "spacy_pii", "review", "in", "-o", "out", "--detectors", "rules", "--mode", "tag"]

    def start(files=None):
        for name, text in (files or {}).items():
            Path("in", name).write_bytes(text.encode())
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = stack.enter_context(subprocess.Popen(command, env=os.environ | {"SPACY_PII_KEY": key}, **pipes))
        stack.callback(process.kill)
        url = urlsplit(next(line for line in process.stdout if line.startswith("http")).strip())
        return SimpleNamespace(process=process, base_url=f"http://{url.netloc}", path=url.path)

    with ExitStack() as stack:
        yield start


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved_spans():
    lines = map(json.loads, Path("out.review/decisions.jsonl").read_text().splitlines())
    return [(span["start"], span["end"], span["decision"]) for line in lines for span in line.get("spans", ())]


def test_every_request_needs_the_token_and_a_loopback_host_and_none_is_logged(review):
    server = review(FILES)
    assert server.base_url.startswith("http://127.0.0.1:") and len(server.path) > 40
    with httpx2.Client(base_url=server.base_url, trust_env=False, timeout=60) as client:
        for route in ("", "documents", "documents/0/0", "alive", "page/review.js"):
            assert client.get(server.path + route).status_code == 200
            assert client.get(server.path + route).headers["cache-control"] == "no-store"
            assert client.get(server.path + route, headers={"Host": "review.example"}).status_code == 403
            assert {client.get(wrong + route).status_code for wrong in ("/", server.path[:-2] + "/")} == {403}
        assert client.post("/release", json={}).status_code == 403
        assert client.post(server.path + "release", content="{}").status_code == 415
        assert "default-src 'self'" in client.get(server.path).headers["content-security-policy"]
        good = {"document": 0, "unit": 0, "cell": 0, "start": 0, "end": 2, "decision": "hide", "label": "ID"}
        for wrong in ({"document": 2}, {"unit": -1}, {"end": 999}, {"label": "Zorblat"}, {"decision": "Zorblat"}):
            answer = client.post(server.path + "decide", json=good | wrong)
            assert answer.status_code == 422 and "Zorblat" not in answer.text
    server.process.terminate()
    assert server.process.stdout.read().splitlines()[1:] == []
    assert not Path("out").exists() and saved_spans() == []


@needs_chromium
def test_a_whole_review_by_keyboard_survives_a_kill(review, visit):
    page = visit(server := review(FILES), server.path)
    expect(page.locator("#target")).to_contain_text(MAIL)
    press(page, "k")
    expect(page.locator("#result .kept")).to_have_text(MAIL)
    press(page, "Home" + " Shift+ArrowRight" * 12 + " l")
    expect(page.get_by_label("Hide as")).to_be_focused()
    press(page, "o Shift+Enter")
    expect(page.get_by_role("status")).to_have_text("Saved: 2 places in 2 documents")
    expect(page.locator("#result")).to_have_text(f"🙂🙂 Hello <ORG_1> wrote from {MAIL}.")
    assert saved_spans() == [(34, 49, "keep"), (10, 22, "hide"), (4, 16, "hide")]
    press(page, "r")
    expect(page.locator("#name")).to_have_text("b.csv")
    expect(page.locator("#result")).to_contain_text("for <ORG_1>")

    server.process.kill()
    expect(page.get_by_role("alert")).to_contain_text("The review has stopped")
    page = visit(server := review(), server.path)
    expect(page.locator("#count")).to_have_text("1 of 2 documents reviewed")
    expect(page.locator("#result")).to_contain_text("for <ORG_1>")
    page.get_by_role("button", name="Release…").press("Enter")
    expect(page.locator("#dialog")).to_contain_text("may still leak")
    press(page, "Tab Enter")
    expect(page.locator("#dialog")).to_contain_text("Documents reviewed: 1 of 2.")
    assert Path("out/a.txt").read_bytes().decode() == FILES["a.txt"].replace("Zorblat Quux", "<ORG_1>")
    assert Path("out/b.csv").read_text() == "size,note\n3,for <ORG_1>\n"
    expect(page.locator("#notice")).to_be_hidden()
    press(page, "Escape u u")
    expect(page.locator("#notice")).to_contain_text("The release is out of date")
    expect(page.locator("#result")).to_contain_text("Zorblat Quux wrote")
    expect(page.locator("#count")).to_have_text("0 of 2 documents reviewed")
    assert saved_spans() == [(34, 49, "keep")]
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Hide it here, or everywhere")


@needs_chromium
def test_a_failed_save_is_shown_changes_nothing_and_can_be_tried_again(review, visit):
    page = visit(server := review(FILES), server.path)
    expect(page.locator("#target")).to_contain_text(MAIL)
    held = []
    page.route("**/decide", lambda route: held.append(route))
    with page.expect_request("**/decide"):
        press(page, "k r")
    expect(page.get_by_role("status")).to_have_text("Saving…")
    held[0].fulfill(status=503, json={"error": "The disk is full."})
    expect(page.get_by_role("alert")).to_have_text("Not saved. The disk is full.")
    expect(page.locator("#result")).to_contain_text("<EMAIL_1>")
    page.unroute("**/decide")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#result")).to_contain_text(MAIL)
    expect(page.locator("#count")).to_have_text("0 of 2 documents reviewed")


@needs_chromium
def test_markup_and_right_to_left_text_stay_text_and_fit_a_phone(review, visit):
    markup = '<img src=x onerror="document.title=1"><b>bold</b>'
    files = {"<i>a.txt": f"שלום זורבלט, תודה\n{markup}\n{'long' * 60}", "b.jsonl": json.dumps({markup: markup})}
    page = visit(server := review(files), server.path)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#findings")).to_contain_text(markup)
    press(page, "t" + " ArrowLeft" * 6 + " x Backspace")
    expect(page.locator("#target bdi")).to_have_text("זורבלט")
    page.get_by_role("button", name="Hide", exact=True).click()
    expect(page.locator("#result")).to_contain_text("שלום <PERSON_1>, תודה")
    assert page.locator("#findings mark").bounding_box()["x"] > 100
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    press(page, "f b Enter")
    expect(page.locator("#result .text")).to_have_text([markup, markup])
    expect(page.get_by_placeholder("Find among 2 documents")).to_be_visible()
    assert page.locator("img, b, i").count() == 0 and page.title() == "Review · spacy-pii"
