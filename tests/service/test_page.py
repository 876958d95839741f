import re
import shutil

import pytest
from playwright.sync_api import expect

from spacy_pii import Anonymizer
from spacy_pii.labels import CLASSES
from spacy_pii.policy.modes import BUILT_IN
from spacy_pii.service.access import Access
from spacy_pii.service.gate import Limits

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

TEXT = "🙂 Anna Smith wrote\nfrom anna@fernmail.org."


def test_paste_switch_and_copy(visit, client, key):
    page = visit(client)
    page.get_by_label("Text", exact=True).fill(TEXT)
    result = Anonymizer(key=key, detectors=["rules"], deny={"PERSON": ["Anna Smith"]}).anonymize(TEXT)
    expect(page.locator("#findings mark")).to_have_text(["Anna Smith", "anna@fernmail.org"])
    expect(page.locator("#result mark")).to_have_text([finding.replacement for finding in result.findings])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == result.text

    page.get_by_label("Mode").select_option("tag")
    expect(page.locator("#result")).to_have_text("🙂 <PERSON_1> wrote from <EMAIL_1>.")
    page.get_by_label("EMAIL").uncheck()
    expect(page.locator("#result")).to_have_text("🙂 <PERSON_1> wrote from anna@fernmail.org.")


def test_markup_stays_text(visit, client):
    page, markup = visit(client), '<img src=x onerror="document.title=1"><b>Anna Smith</b> &amp; </div><script>'
    page.locator("#text").fill(markup)
    expect(page.locator("#findings")).to_have_text(markup)
    expect(page.locator("#result")).to_contain_text("</b> &amp; </div><script>")
    assert page.locator(".pane :not(mark)").count() == 0
    assert page.title() == "spacy-pii"


def test_an_error_is_shown_and_leaves_no_old_result(visit, serve):
    page = visit(serve(access=Access({"a1" * 16: "acme"}), limits=Limits(1000, 1, 1)))
    page.get_by_role("button", name="Try an example").click()
    expect(page.get_by_role("alert")).to_have_text("Enter your token in the Token field.")
    for wrong in ("b2" * 16, "“a1”"):
        page.get_by_label("Token").fill(wrong)
        expect(page.get_by_role("alert")).to_contain_text("Check the Token field")
    page.get_by_label("Token").fill("a1" * 16)
    expect(page.locator("#result")).to_contain_text("example.org")
    page.locator("#text").fill("a " * 1000)
    expect(page.get_by_role("alert")).to_contain_text("The text is too long")
    expect(page.locator("#result")).to_be_empty()
    expect(page.get_by_role("button", name="Copy")).to_be_disabled()


def test_the_stated_limit_fits(visit, serve):
    page = visit(serve(limits=Limits(1000, 1, 1)))
    page.locator("#text").fill("ж" * 1000)
    expect(page.get_by_role("alert")).to_contain_text("characters")
    expect(page.get_by_role("button", name="Try again")).to_be_hidden()
    limit = int(re.search(r"about (\d+) characters", page.get_by_role("alert").inner_text())[1])
    assert 350 < limit < 500  # two bytes each
    page.locator("#text").fill("ж" * limit)
    expect(page.locator("#result")).to_have_text("ж" * limit)


def test_kept_values_differ_from_replaced_ones(visit, serve):
    page = visit(serve(deny={"PERSON": ["Anna Smith"]}, mode={"default": "tag", "EMAIL": "keep"}))
    page.locator("#text").fill(TEXT)
    expect(page.locator(".kept")).to_have_text(["anna@fernmail.org"] * 2)
    expect(page.locator("#kept")).to_contain_text("1 of 2 kept")
    notes = page.locator("#result mark").evaluate_all("all => all.map(m => getComputedStyle(m, '::after').content)")
    assert notes == ["none", '"kept"']
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "🙂 <PERSON_1> wrote\nfrom anna@fernmail.org."
    page.get_by_label("Mode").select_option("keep")
    expect(page.locator("#kept")).to_contain_text("2 of 2 kept")


def test_a_hung_server_leaves_no_old_result_and_can_be_asked_again(visit, client):
    page, held = visit(client), []
    page.clock.install()
    page.locator("#text").fill(TEXT)
    expect(page.locator("#result mark")).to_have_count(2)
    page.route("**/v1/anonymize", lambda route: held.append(route))
    with page.expect_request("**/v1/anonymize"):
        page.locator("#text").fill("The next ticket")
    assert page.locator(".pane").all_inner_texts() == ["", ""]
    expect(page.get_by_role("button", name="Copy")).to_be_disabled()
    page.clock.fast_forward(10_000)
    expect(page.get_by_role("alert")).to_contain_text("has not answered yet")
    with page.expect_request("**/v1/anonymize"):
        page.get_by_role("button", name="Try again").click()
    page.clock.fast_forward(10_000)
    expect(page.get_by_role("alert")).to_contain_text("has not answered yet")
    held[1].continue_()  # a late answer still counts
    expect(page.locator("#result")).to_have_text("The next ticket")
    expect(page.get_by_role("button", name="Try again")).to_be_hidden()


@pytest.mark.parametrize(
    ("route", "status", "message"), [("anonymize", 429, "is busy"), ("settings", 502, "could not answer")]
)
def test_a_failed_request_can_be_tried_again(visit, client, route, status, message):
    page = visit(client)
    page.route(f"**/v1/{route}", lambda request: request.fulfill(status=status))
    page.reload()
    page.locator("#text").fill(TEXT)
    expect(page.get_by_role("alert")).to_contain_text(message)
    page.unroute(f"**/v1/{route}")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#result mark")).to_have_count(2)


def test_the_example_and_the_api_link_lose_no_text(visit, client):
    page = visit(client)
    text, back = page.locator("#text"), page.get_by_role("button", name="Bring back my text")
    text.fill(TEXT)
    page.get_by_role("button", name="Try an example").click()
    expect(text).to_have_value(re.compile("^Dear Dr"))
    text.fill("Pasted over the example")
    back.click()
    expect(text).to_have_value(TEXT)
    back.click()
    with page.expect_popup() as popup:
        page.get_by_role("link", name="API").click()
    expect(popup.value).to_have_url(re.compile("/docs$"))
    expect(text).to_have_value("Pasted over the example")


def test_choices_are_explained_and_fit_a_phone(visit, client):
    page = visit(client)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#lang :checked")).to_have_text("English (United States)")
    page.get_by_label("Mode").select_option("tag")
    expect(page.locator("#mode-help")).to_contain_text("<PERSON_1>")
    page.get_by_text("What the labels mean").click()
    expect(page.get_by_text("Payment card numbers")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    explained = page.evaluate("import('./page/explanations.js').then(m => [m.MODES, m.LABELS])")
    assert [set(names) for names in explained] == [{"", *BUILT_IN}, set(CLASSES)]


def test_the_api_docs_work_offline(visit, client):
    expect(visit(client, "/docs").get_by_text("/v1/anonymize/batch")).to_be_visible()


def test_correcting_by_keyboard_follows_edits_of_the_text(visit, client):
    page, text = visit(client), "🙂 Anna Smith met Zorblat.\nZorblat has anna@fernmail.org."
    page.get_by_label("Mode").select_option("tag")
    page.locator("#text").fill(text)
    page.locator("#queue").get_by_text("Anna Smith").click()
    page.keyboard.press("k")
    expect(page.locator("#result")).to_have_text("🙂 Anna Smith met Zorblat. Zorblat has <EMAIL_1>.")
    for key in ("Home", "ArrowRight", "Shift+H"):
        page.keyboard.press(key)
    expect(page.locator("#result")).to_have_text("🙂 Anna Smith met <PERSON_1>. <PERSON_1> has <EMAIL_1>.")
    page.keyboard.press("u")
    expect(page.locator("#result")).to_contain_text("Zorblat")
    page.locator("#text").fill(f"👋 {text}")
    expect(page.locator("#result")).to_have_text("👋 🙂 Anna Smith met Zorblat. Zorblat has <EMAIL_1>.")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "👋 🙂 Anna Smith met Zorblat.\nZorblat has <EMAIL_1>."
    page.locator("#text").fill("Then Anna Smith left")
    expect(page.locator("#result")).to_have_text("Then <PERSON_1> left")


def test_decisions_for_everywhere_outlive_a_new_text_and_dropped_ones_are_told(visit, client):
    page = visit(client)
    page.get_by_label("Mode").select_option("tag")
    page.locator("#text").fill("Zorblat met Anna Smith at anna@fernmail.org.")
    for value, key in (("anna@fernmail.org", "k"), ("Anna Smith", "Shift+K")):
        page.locator("#queue").get_by_text(value).click()
        page.keyboard.press(key)
        expect(page.locator("#result")).to_contain_text(value)
    for key in ("Home", "Shift+H"):
        page.keyboard.press(key)
    expect(page.locator("#result")).to_contain_text("<PERSON_1> met")
    page.locator("#text").fill("Hi ZORBLAT, Anna Smith has anna@fernmail.org now")
    expect(page.locator("#result")).to_have_text("Hi <PERSON_1>, Anna Smith has <EMAIL_1> now")
    expect(page.locator("#notice")).to_contain_text("dropped 1 decision.")
    page.locator("#text").fill("")
    expect(page.locator("#notice")).to_contain_text("dropped 2 decisions.")
    page.locator("#text").fill("Zorblat and Anna Smith")
    expect(page.locator("#result")).to_have_text("<PERSON_1> and <PERSON_2>")
