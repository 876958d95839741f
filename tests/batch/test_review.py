"""A review without its page: what it shows is what is released, in every format."""

import json
import os
import shutil
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import pytest

from spacy_pii.batch.job import Job
from spacy_pii.detect.ner.exported import ExportedModel
from spacy_pii.engine.corrections import Correction
from spacy_pii.errors import PiiError
from spacy_pii.findings import PART_SIZE
from spacy_pii.formats.base import Options
from spacy_pii.formats.registry import format_of
from spacy_pii.gold.reading import read_gold
from spacy_pii.review.documents import Document
from spacy_pii.review.outputs import Outputs
from spacy_pii.review.paging import Position, texts_of
from spacy_pii.review.session import Session
from spacy_pii.settings import Settings

from .test_formats import SAMPLES
from .test_office import docx, pptx, run, xlsx
from .test_pages import pdf, picture, saved, text_of

MAIL = "marwick@fernmail.org"
LINE = f"Zorblat wrote to {MAIL} today"


def mail(line):
    message = EmailMessage()
    message["Subject"] = "Hello"
    message.set_content("See the list.")
    message.add_attachment(f"count,note\n3,{line}\n", "csv", filename="list.csv")
    return message.as_bytes()


FILES = {
    **{f"a.{name}": SAMPLES[name] for name in ("csv", "tsv", "json", "jsonl", "parquet", "hl7")},
    "a.txt": SAMPLES["text"],
    "a.ndjson": lambda line: json.dumps({"resourceType": "Observation", "note": [{"text": line}]}),
    "a.html": lambda line: f"<p title='A note'>{line}</p>",
    "a.xml": lambda line: f"<notes><note>{line}</note></notes>",
    "a.eml": mail,
    "a.docx": lambda line: docx(f"<w:p>{run(line[:3])}{run(line[3:])}</w:p>"),
    "a.xlsx": lambda line: xlsx([["size", "note"], [3, line]]),
    "a.pptx": lambda line: pptx(f"<p:sp><p:txBody><a:p><a:r><a:t>{line}</a:t></a:r></a:p></p:txBody></p:sp>"),
    "a.pdf": lambda line: pdf(line=line),
    "a.png": lambda line: saved(picture(line), "PNG"),
}


@pytest.fixture
def start(cli):
    def start(files=None, outputs=None, **settings):
        for name, content in (files or {}).items():
            Path("in").mkdir(exist_ok=True)
            Path("in", name).write_bytes(content if isinstance(content, bytes) else content.encode())
        job = Job(Settings(**{"detectors": ["rules"], **settings}))
        return Session(job, [Path("in")], outputs or Outputs(Path("out")))

    return start


def blocks(session, number=0):
    return [b for page in range(session.page(number, 0)["pages"]) for b in session.page(number, page)["blocks"]]


def joined(block, side):
    return "".join(segment["text"] for segment in block[side])


def result(session, number=0):
    return "".join(joined(block, "result") for block in blocks(session, number))


def decide(session, value, decision, label="PERSON", *, number=0, everywhere=False):
    block = next(block for block in blocks(session, number) if value in joined(block, "original"))
    start = block["offset"] + joined(block, "original").index(value)
    correction = Correction(start, start + len(value), label, decision)
    return session.decide(number, Position(block["unit"], block["cell"]), correction, everywhere=everywhere)


def release(session):
    return session.release(lambda share: None)


def text_in(path):
    if path.suffix == ".pdf":
        return text_of(path.read_bytes())
    with path.open("rb") as stream:
        units = format_of(path, "out")(stream, "out", Options()).read()
        return " ".join(" ".join(text for unit in units for text in texts_of(unit)).split())


@pytest.mark.parametrize("name", FILES)
def test_every_format_is_released_as_shown_and_as_anonymize_writes_it(cli, start, surrogate, name):
    if name == "a.png" and not shutil.which("tesseract"):
        pytest.skip("Tesseract is not installed")
    session = start({name: FILES[name](LINE)})
    decide(session, "Zorblat", "hide")
    decide(session, MAIL, "keep", "EMAIL")
    session.mark(0, is_reviewed=True)
    expected = LINE.replace("Zorblat", surrogate("Zorblat", "PERSON"))
    assert expected in result(session)
    assert "Documents reviewed: 1 of 1." in release(session)
    assert os.listdir("out") == [name] and expected in text_in(Path("out", name))
    assert cli("anonymize in -o again --decisions out.review/decisions.jsonl").status == 0
    assert text_in(Path("again", name)) == text_in(Path("out", name))
    assert not any(word in Path("out.review/decisions.jsonl").read_text() for word in ("Zorblat", "marwick", name))

    session.export_gold()
    gold = [
        (doc.text[mark.start : mark.end], mark.label)
        for doc in read_gold("out.review/gold.jsonl")
        for mark in doc.spans
    ]
    assert gold == [("Zorblat", "PERSON")]

    lines = [json.loads(line) for line in cli(f"detect in/{name}").out.splitlines()]
    for span in (span for line in lines for span in line["spans"]):
        span["decision"] = "keep"
    Path("d.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert cli("anonymize in -o kept --decisions d.jsonl").status == 0
    assert LINE in text_in(Path("kept", name))


@pytest.mark.parametrize("mode", ["surrogate", "tag"])
def test_the_pages_of_a_long_text_add_up_to_it_and_to_its_release(start, mode):
    head = "".join(f"🙂 {n} jo{n}@fernmail.org{' ' * 900}\r\n" for n in range(105))
    text = head + " " * (PART_SIZE - len(head) - 8) + "Faith\nOkafor met Zorblat and al@fernmail.org.\n" * 3
    session = start({"a.log": text}, mode=mode, deny={"PERSON": ["Faith Okafor"]})
    decide(session, "Zorblat", "hide", everywhere=True)
    decide(session, "Okafor", "keep")
    decide(session, "jo1@fernmail.org", "keep", None)
    assert session.page(0, 0)["pages"] > 10
    assert "".join(joined(block, "original") for block in blocks(session)) == text
    release(session)
    assert Path("out/a.log").read_bytes().decode() == result(session)
    assert [result(session).count(value) for value in ("Zorblat", "Faith", "Okafor", "jo1@f")] == [0, 0, 1, 1]


def test_a_table_is_paged_by_whole_rows_and_a_new_start_finds_the_last_decision(start):
    session = start({"a.csv": "size,note\n" + "".join(f"3,parcel {'x' * (n == 2500)}box\n" for n in range(2600))})
    pages = session.page(0, 0)["pages"]
    assert pages > 20 and len(session.page(0, 5)["blocks"]) % 2 == 0
    decide(session, "xbox", "hide")
    last = start().last_step()
    assert "xbox" in str(session.page(0, last["page"])["blocks"])
    release(session)
    assert "xbox" not in Path("out/a.csv").read_text() and Path("out/a.csv").read_text().count("parcel box") == 2599


def test_everywhere_is_stored_in_each_document_and_undone_at_once_after_a_restart(start):
    files = {"a.txt": "Zorblat, Zorblat", "b.csv": "size,note\n3,for ZORBLAT\n", "c.txt": "Zorblatter", "d.txt": MAIL}
    session = start(files, mode="tag")
    decide(session, MAIL, "keep", number=3)
    before = Path("out.review/decisions.jsonl").read_text()
    assert decide(session, "Zorblat", "hide", everywhere=True) == {"places": 3, "documents": 2}
    assert "Documents reviewed: 0 of 4." in release(session)
    expected = ["<PERSON_1>, <PERSON_1>", "size,note\n3,for <PERSON_1>\n", "Zorblatter", MAIL]
    assert [Path("out", name).read_text() for name in files] == expected
    session = start(mode="tag")
    assert session.undo() == {"document": 0, "page": 0}
    assert Path("out.review/decisions.jsonl").read_text() == before
    release(session)
    assert Path("out/a.txt").read_text() == files["a.txt"]


def test_everywhere_never_cuts_into_a_longer_finding(start):
    text = "Paris, Paris Hilton, paris, Paris; marwick, " + MAIL
    session = start({"a.txt": text}, mode="tag", deny={"LOCATION": ["Paris"], "PERSON": ["Paris Hilton"]})
    decide(session, "Paris", "keep", everywhere=True)
    decide(session, "marwick", "hide", "USERNAME", everywhere=True)
    assert result(session) == "Paris, <PERSON_1>, <LOCATION_1>, Paris; <USERNAME_1>, <EMAIL_1>"


def test_a_value_that_a_document_repeats_is_shown_as_replaced(start):
    session = start({"a.html": "<p>Zorblat Quux came.</p><p title='Zorblat Quux'>Bye</p>"}, mode="mask")
    decide(session, "Zorblat Quux", "hide")
    marks = [(s["state"], s["text"]) for block in blocks(session) for s in block["result"] if "state" in s]
    assert marks == [("hidden", "*" * 12), ("found", "*" * 12)]


def test_doubts_and_suggestions_come_from_the_models_scores(start, monkeypatch):
    def probabilities(model, windows):
        words = {"Margaret": 0.99, "Thomas": 0.6, "Robert": 0.3, "Helen": 0.05}
        scores = {piece: score for word, score in words.items() for piece in model.splitter.split(word).ids}
        rows = [np.zeros((len(ids), 1 + 2 * len(model.labels)), np.float32) for ids in windows]
        for ids, row in zip(windows, rows, strict=True):
            row[:, 1 + 2 * model.labels.index("PERSON")] = [scores.get(piece, 0) for piece in ids]
        return rows

    monkeypatch.setattr(ExportedModel, "probabilities", probabilities)
    text = "We told Margaret that Thomas saw Robert with Helen at noon."
    session = start({"a.txt": text, "b.jsonl": json.dumps({"note": text})}, detectors=["model"], mode="tag")
    for number in (0, 1):
        marks = [
            (s["text"], s["state"]) for block in blocks(session, number) for s in block["original"] if "state" in s
        ]
        assert marks == [("Margaret", "found"), ("Thomas", "doubtful"), ("Robert", "suggested")]
        assert "<PERSON_1> that <PERSON_2> saw Robert" in result(session, number)


def test_gold_holds_only_reviewed_documents_and_measures_what_was_corrected(cli, start):
    session = start({"a.txt": LINE, "b.txt": "Unseen.", "c.csv": f"size,note\n3,{MAIL}\n4,none\n"})
    with pytest.raises(PiiError, match="No document is marked"):
        session.export_gold()
    decide(session, "Zorblat", "hide")
    for number in (0, 2):
        session.mark(number, is_reviewed=True)
    session.export_gold()
    gold = read_gold("out.review/gold.jsonl")
    assert [(each.id, each.text) for each in gold] == [
        ("a.txt", LINE),
        ("c.csv", f"size: 3\nnote: {MAIL}\n"),
        ("c.csv", "size: 4\nnote: none\n"),
    ]
    assert "left personal information in 1 of the 2" in " ".join(cli("evaluate out.review/gold.jsonl").out.split())
    assert Path("out.review/gold.jsonl").stat().st_mode & 0o077 == 0


def test_a_decision_counts_only_once_it_is_on_disk(start, monkeypatch):
    session = start({"a.txt": LINE})

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        decide(session, "Zorblat", "hide")
    assert "Zorblat" in result(session) and Path("out.review/decisions.jsonl").read_text() == ""


def test_a_second_review_does_not_overwrite_the_first_ones_decisions(start):
    first, second = start({"a.txt": LINE}), start()
    decide(first, "Zorblat", "hide")
    for attempt in (lambda: second.mark(0, is_reviewed=True), lambda: release(second)):
        with pytest.raises(PiiError, match="Another program has changed"):
            attempt()


def test_a_changed_document_stops_the_release_and_the_next_start(start):
    session = start({"a.txt": LINE})
    decide(session, "Zorblat", "hide")
    Path("in/a.txt").write_text(f"New. {LINE}")
    for attempt in (lambda: release(session), start):
        with pytest.raises(PiiError, match=r"decisions.jsonl:1: in/a.txt has changed"):
            attempt()
    assert not Path("out").exists()


def test_a_release_replaces_only_an_earlier_release(start):
    session = start({"a.txt": LINE})
    release(session)
    Path("out/mine.txt").write_text("Not from the review.")
    for attempt in (lambda: release(session), start):
        with pytest.raises(PiiError, match="holds what this review has not released"):
            attempt()
    assert sorted(os.listdir("out")) == ["a.txt", "mine.txt"]


@pytest.mark.parametrize("option", ["decisions", "gold", "report"])
@pytest.mark.parametrize("path", ["out/x.jsonl", "out", "in/x.jsonl", "in/a.txt", "nowhere/x.jsonl"])
def test_the_reviews_own_files_are_in_neither_the_output_nor_the_input(start, option, path):
    Path("out").mkdir()
    with pytest.raises(PiiError):
        start({"a.txt": LINE}, Outputs(Path("out"), **{option: Path(path)}))
    assert sorted(map(str, Path().rglob("*"))) == ["in", "in/a.txt", "out"]


def test_a_later_page_shows_the_mailbox_that_an_earlier_text_has_chosen(start):
    page = f"<p>Jo Marwick, {MAIL}. {'Go on. ' * 1300}</p><a href='mailto:{MAIL}'>Write</a>"
    session = start({"a.html": page}, deny={"PERSON": ["Jo Marwick"]})
    [first], [later] = ([s["text"] for s in b["result"] if "@" in s["text"]] for b in blocks(session)[:2])
    release(session)
    assert first == later and Path("out/a.html").read_text().count(first) == 2


def test_a_kept_person_is_shown_as_released_and_can_be_hidden(start):
    files = {"a.txt": "Jane Doe wrote, and Doe left. Ask Jane Doe.", "b.txt": "John Doe came."}
    session = start(files, mode="tag", keep_person=["Jane Doe"], deny={"PERSON": ["Jane Doe", "John Doe", "Doe"]})
    decide(session, "Jane Doe", "hide")
    release(session)
    assert result(session) == Path("out/a.txt").read_text() == "<PERSON_1> wrote, and <PERSON_2> left. Ask Jane Doe."


def delete_first_line():
    path = Path("out.review/decisions.jsonl")
    path.write_text(path.read_text().partition("\n")[2])


def test_everywhere_reaches_a_document_that_is_added_later(cli, start, monkeypatch):
    session = start({"a.txt": LINE, "b.txt": "Nothing."}, mode="tag")
    decide(session, "Zorblat", "hide", everywhere=True)
    Path("in/c.csv").write_text("size,note\n3,for ZORBLAT\n")
    with pytest.raises(PiiError, match=r"c.csv is new or has changed"):
        release(session)
    assert "Start the review again" in cli("anonymize in -o again --decisions out.review/decisions.jsonl").err
    release(session := start(mode="tag"))
    assert Path("out/c.csv").read_text() == "size,note\n3,for <PERSON_1>\n" and not session.notice
    assert "zorblat" not in Path("out.review/decisions.jsonl").read_text().lower()
    monkeypatch.setattr(Document, "parts", None)  # with nothing new, nothing is searched
    start().undo()
    assert Path("out.review/decisions.jsonl").read_text() == ""


@pytest.mark.parametrize("text", [f"New. {LINE}", LINE])
def test_everywhere_reaches_a_document_whose_line_was_deleted(start, text):
    decide(start({"a.txt": LINE, "b.txt": "Zorblats cat, and ZORBLAT"}), "Zorblat", "hide", everywhere=True)
    delete_first_line()
    session = start({"a.txt": text})
    release(session)
    assert "Zorblat" not in Path("out/a.txt").read_text() and not session.notice


def test_a_value_that_can_no_longer_be_read_is_told(start):
    decide(session := start({"a.txt": LINE, "b.txt": "Nothing."}), "Zorblat", "hide", everywhere=True)
    session.mark(1, is_reviewed=True)
    delete_first_line()
    assert start({"a.txt": f"New. {LINE}"}).notice.startswith("Decisions for everywhere that are lost: 1.")


def test_a_release_is_out_of_date_after_a_decision_or_a_new_document(start):
    session = start({"a.txt": LINE})
    decide(session, MAIL, "keep")
    assert not session.progress()["is_release_stale"]
    release(session)
    session.mark(0, is_reviewed=True)
    assert not session.progress()["is_release_stale"]
    decide(session, "Zorblat", "hide")
    assert session.progress()["is_release_stale"]
    session = start()
    assert session.progress()["is_release_stale"]
    session.undo()
    assert not session.progress()["is_release_stale"] and start({"b.txt": "New."}).progress()["is_release_stale"]


def test_headers_are_shown_under_their_own_names(start):
    session = start({"a.eml": "From: a@x.org\nTo: Al <b@x.org>, c@x.org\nCc: d@x.org\n\nHello"})
    lines = joined(blocks(session)[0], "original").split("\n")[1:]
    assert [line.partition(":")[0] for line in lines] == ["From", "To name", "To", "Cc"]


def test_names_that_are_never_written_are_never_shown_as_changed(start):
    source = "<r><quux>Ann</quux><zorblat>Lee</zorblat><b>a zorblat</b></r>"
    session = start({"a.xml": source}, mode="mask", deny={"PERSON": ["Quux", "Ann zorblat Lee"]})
    with pytest.raises(PiiError, match="never change"):
        decide(session, "zorblat", "hide")
    assert [line.partition(":")[0] for line in result(session).split("\n")] == ["", "quux", "zorblat", "b"]
    release(session)
    assert " ".join(result(session).split()) == text_in(Path("out/a.xml"))
    assert not any("quux" in s["text"] for s in blocks(session)[0]["original"] if "state" in s)


def test_the_names_of_styles_are_examined_apart_and_show_no_language(start):
    styles = [*(f"标题 {n} 字符，副标题和明显引用的字符" for n in range(30)), MAIL]
    body = "".join(f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr></w:p>' for style in styles)
    session = start({"a.docx": docx(f"<w:p>{run(LINE)}</w:p>{body}")})
    text, values = blocks(session)
    assert joined(text, "original").strip() == LINE and values["heading"].startswith("names of styles")
    assert MAIL in joined(values, "original") and not any("looks like" in line for line in release(session))
    assert "marwick" not in text_in(Path("out/a.docx"))
    session.mark(0, is_reviewed=True)
    session.export_gold()
    assert [each.text.strip() for each in read_gold("out.review/gold.jsonl")] == [LINE]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_hidden_kept_name_does_not_give_the_relatives_away(start, name):
    files = {name: "Jane Doe came." if name == "a.txt" else "size,full name\n3,Jane Doe\n", "b.txt": "Mark Doe left."}
    session = start(files, keep_person=["Jane Doe"], deny={"PERSON": ["Jane Doe", "Mark Doe"]})
    decide(session, "Jane Doe", "hide")
    release(session)
    hers, surname = Path("out", name).read_text(), Path("out/b.txt").read_text().split()[1]
    assert "Doe" not in hers + surname and surname not in hers


def test_hiding_a_part_of_a_finding_leaves_it_whole(start):
    session = start({"a.txt": "Seen on 3 March 2024."})
    before = result(session)
    decide(session, "M", "hide", "DATE")
    assert result(session) == before and "March 2024" not in before


def test_the_summary_counts_records_only_where_there_is_nothing_else(start):
    assert "Found in 1 record: EMAIL 1." in release(start({"a.csv": f"size,note\n3,{MAIL}\n"}))
    assert "Found in 2 files: EMAIL 2." in release(start({"b.txt": LINE}))
