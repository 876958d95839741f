"""`anonymize --decisions`, with files that are written by hand or made from what `detect` prints."""

import hashlib
import json
from pathlib import Path

import pytest

from spacy_pii.findings import PART_SIZE
from spacy_pii.labels import CLASSES

from .test_office import docx, run, xlsx

MAIL = "jo@fernmail.org"
TEXT = f"🙂 Zorblat wrote\r\nfrom {MAIL} today."


def sha(content):
    return hashlib.sha256(content if isinstance(content, bytes) else content.encode()).hexdigest()


def span(text, value, decision, label="PERSON", **more):
    start = text.index(value)
    return {"start": start, "end": start + len(value), "label": label, "decision": decision, **more}


def line(content, *spans, **more):
    return json.dumps({"sha256": sha(content), "spans": spans, **more}) + "\n"


@pytest.fixture
def decide(cli):
    def decide(content, *spans, name="a.txt", options=""):
        files = {name: content, "d.jsonl": line(content, *spans)}
        done = cli(f"anonymize {name} --decisions d.jsonl {options}", files)
        assert done.status == 0, done.err
        return done

    return decide


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_offsets_count_characters_after_the_byte_order_mark(decide, surrogate, encoding):
    done = decide(TEXT.encode(encoding), span(TEXT, "Zorblat", "hide"), span(TEXT, MAIL, "keep", "EMAIL"))
    assert done.raw == TEXT.replace("Zorblat", surrogate("Zorblat", "PERSON")).encode(encoding)
    assert "Documents reviewed: 1 of 1." in done.err


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([], "<PERSON_1> met Bo"),
        ([("Ann Lee", "hide", "ORG")], "<ORG_1> met Bo"),
        ([("Ann", "keep")], "Ann <PERSON_1> met Bo"),
        ([("Lee met", "hide", "MISC")], "<PERSON_1> <MISC_1> Bo"),
        ([("Ann Lee", "keep"), ("Lee", "hide")], "Ann <PERSON_1> met Bo"),
        ([("Ann", "keep"), ("Ann Lee met Bo", "hide")], "Ann <PERSON_1>"),
        ([("Bo", "hide"), ("Bo", "keep")], "<PERSON_1> met <PERSON_2>"),
    ],
)
def test_a_decision_covers_its_characters_and_no_others(decide, spans, expected):
    text = "Ann Lee met Bo"
    options = "--mode tag --deny PERSON=Ann --deny PERSON=Lee"
    assert decide(text, *(span(text, *each) for each in spans), options=options).out == expected


@pytest.mark.parametrize(
    ("text", "value", "label", "options"),
    [
        ("Pay $40 now", "$40", "MONEY", "--policy prompt"),
        (f"To {MAIL}", MAIL, "EMAIL", "--mode keep"),
        ("At the hospital", "hospital", "ORG", ""),
        ("She is 45 years old", "45", "AGE", "--policy clinical"),
        ("He signs :-) always", ":-)", "ID", ""),
    ],
)
def test_hide_beats_whatever_would_let_a_value_stay(decide, text, value, label, options):
    assert value not in decide(text, span(text, value, "hide", label), options=options).out


@pytest.mark.parametrize(
    ("before", "after", "decided", "expected"),
    [
        ("Zorblat\n", "Quux left", ("Zorblat\nQuux", "hide"), "*******\n**** left"),
        ("Faith\n", "Okafor left", ("Faith\nOkafor", "keep"), "Faith\nOkafor left"),
        ("Faith\n", "Okafor left", ("Okafor", "keep"), "*****\nOkafor left"),
        ("Faith\n", "Okafor left", ("Faith", "keep"), "Faith\n****** left"),
        ("Faith\n", "Okafor left us", ("for left", "hide"), "*****\n*********** us"),
    ],
)
def test_a_decision_across_the_cut_of_a_long_text(decide, before, after, decided, expected):
    filler = "." * (PART_SIZE - len(before) - 2) + "\n"
    text = f"{filler}{before}{after}\n"
    options = "--mode mask --deny PERSON=Faith.Okafor"
    assert decide(text, span(text, *decided), options=options).out == f"{filler}{expected}\n"


def test_a_word_is_hidden_under_any_label(decide):
    text = " | ".join(["Zorblat"] * len(CLASSES))
    spans = [{"start": 10 * n, "end": 10 * n + 7, "label": name, "decision": "hide"} for n, name in enumerate(CLASSES)]
    assert "zorblat" not in decide(text, *spans).out.lower()


def test_workers_apply_each_decision_to_its_own_record(decide):
    table = "email\n" + f"{MAIL}\n" * 700
    spans = [span(MAIL, MAIL, "keep", record=number, cell=0) for number in (2, 201, 701)]
    rows = decide(table, *spans, name="a.csv", options="--workers 2").out.splitlines()
    assert [number for number, row in enumerate(rows, 1) if row == MAIL] == [2, 201, 701]


def test_a_decision_beats_its_column(decide):
    table = f"email,ward,note\n{MAIL},Zorblat wing,ok\nal@fernmail.org,East,ok\n"
    keep, hide = (
        span(MAIL, MAIL, "keep", line=2, field="Email"),
        span("Zorblat", "Zorblat", "hide", line=2, field="ward"),
    )
    done = decide(table, keep, hide, name="a.csv", options="--keep ward --mode tag")
    assert done.out == f"email,ward,note\n{MAIL},<PERSON_1> wing,ok\n<EMAIL_1>,East,ok\n"


def test_keep_beats_the_spreading_and_the_last_check_of_a_document(cli, decide):
    page = "<p>Zorblat Quux came.</p><p>Zorblat Quux left.</p><p>Zorblat Quux paid.</p><p>Zorblat Quux!</p>"
    spans = [
        {"start": 0, "end": 12, "label": "PERSON", "decision": "hide"},
        {"start": 19, "end": 31, "decision": "keep"},
        {"start": 38, "end": 45, "decision": "keep"},
        {"start": 57, "end": 64, "decision": "keep", "copy": True},
    ]
    first = json.loads(cli("detect a.html --deny Zorblat", {"a.html": page}).out)["spans"][0]
    moved = [
        s | {"place": "text", "start": s["start"] + first["start"], "end": s["end"] + first["start"]} for s in spans
    ]
    done = decide(page, *moved, name="a.html", options="--mode mask")
    assert done.out == f"<p>{'*' * 12} came.</p><p>Zorblat Quux left.</p><p>Zorblat **** paid.</p><p>{'*' * 12}!</p>"


def test_a_span_needs_no_place_where_a_file_has_one_text(cli, decide):
    file = docx(f"<w:p>{run(f'Write to {MAIL}')}</w:p>")
    [found] = json.loads(cli("detect a.docx", {"a.docx": file}).out)["spans"]
    assert found["place"] == "text"
    kept = decide(file, {"start": found["start"], "end": found["end"], "decision": "keep"}, name="a.docx").raw
    assert json.loads(cli("detect b.docx", {"b.docx": kept}).out)["spans"] == [found]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", f'[{{"to": "{MAIL}"}}, {{"to": "{MAIL}", "{MAIL}": 1}}]'),
        ("a.csv", f"mail,mail\n{MAIL},{MAIL}\n{MAIL},\n"),
        ("a.xlsx", xlsx([["mail", "mail"], [MAIL, MAIL], [MAIL]])),
    ],
    ids=["json", "csv", "xlsx"],
)
def test_detect_tells_apart_cells_with_one_name_on_one_line(cli, name, content):
    lines = [json.loads(each) for each in cli(f"detect {name}", {name: content}).out.splitlines()]
    spans = [each for own in lines for each in own["spans"]]
    assert len({(each["record"], each["cell"]) for each in spans}) == len(spans) == 3
    spans[1]["decision"] = "keep"
    Path("d.jsonl").write_text("".join(json.dumps(each) + "\n" for each in lines))
    assert cli(f"anonymize {name} --decisions d.jsonl --mode mask -o new-{name}").status == 0
    left = [each for own in cli(f"detect new-{name}").out.splitlines() for each in json.loads(own)["spans"]]
    assert [(each["record"], each["cell"]) for each in left] == [(spans[1]["record"], spans[1]["cell"])]


TABLE = "a,b\nZorblat,x\nZorblat,y\n"
GOOD = span(TEXT, "Zorblat", "hide")


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        ("{oops\n", "not valid JSON"),
        ('{"spans": [{}]}\n', "needs `sha256`"),
        (line("another"), "matches no input file"),
        (line("another", id="in/a.txt"), "in/a.txt has changed"),
        (line("another", path_sha256=sha("a.txt")), "in/a.txt has changed"),
        (line(TEXT, GOOD, GOOD | {"end": 99}), "span 2 (2:99) lies outside its text in in/a.txt, of 44 characters"),
        (line(TEXT, GOOD | {"start": -1}), "needs a `start` of 0 or more"),
        (line(TEXT, GOOD | {"start": 9}), "an `end` after it"),
        (line(TEXT, GOOD | {"start": "2"}), "needs `start` as a whole number"),
        (line(TEXT, GOOD | {"label": "Zorblat"}), "unknown `label`"),
        (line(TEXT, GOOD | {"label": None}), "unknown `label`"),
        (line(TEXT, GOOD | {"decision": "Zorblat"}), "unknown `decision`"),
        (line(TEXT, {"start": 2, "end": 9, "source": "model", "decison": "hide"}), "unknown `decision`"),
        (line(TEXT, GOOD | {"place": "page 2"}), "fits no text of in/a.txt"),
        (line(TABLE, GOOD | {"field": "a"}), "fits several texts of in/b.csv"),
        (line(TABLE, GOOD), "fits no text of in/b.csv"),
    ],
)
def test_a_faulty_line_stops_the_run_before_anything_is_written(cli, faulty, message):
    files = {"in/a.txt": TEXT, "in/b.csv": TABLE, "d.jsonl": line(TEXT, GOOD) + faulty}
    done = cli("anonymize in -o out --decisions d.jsonl --report r.json --on-error skip", files)
    assert done.status == 1 and "d.jsonl:2: " in done.err and message in done.err and "Zorblat" not in done.err
    assert sorted(path.name for path in Path().iterdir()) == ["d.jsonl", "in"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("in -o out --decisions in/d.jsonl", "is among the inputs"),
        ("in/a.txt -o in/d.jsonl --decisions in/d.jsonl", "never overwritten"),
        ("in/a.txt --decisions none.jsonl", "No such file"),
        ("--decisions in/d.jsonl", "Save it as a file"),
    ],
)
def test_decisions_are_neither_released_nor_lost_nor_ignored(cli, command, message):
    done = cli(f"anonymize {command}", {"in/a.txt": TEXT, "in/d.jsonl": line(TEXT)})
    assert done.status == 1 and message in done.err


def test_a_resumed_run_writes_again_what_was_decided_otherwise(cli):
    keep = line(TEXT, span(TEXT, MAIL, "keep"))
    files = {"in/a.txt": TEXT, "in/b.txt": "Nothing.", "in/c.jsonl": "{broken", "d.jsonl": keep}
    command = "anonymize in -o out --decisions d.jsonl --report r.json"
    assert cli(command, files).status == 1 and MAIL in Path("out.incomplete/files/a.txt").read_text()
    assert cli(command, {"in/c.jsonl": "{}", "d.jsonl": line(TEXT, GOOD) + line("{}", reviewed=False)}).status == 0
    assert not any(value in Path("out/a.txt").read_text() for value in (MAIL, "Zorblat"))
    report = json.loads(Path("r.json").read_text())
    assert report["review"] == {"documents": 3, "reviewed": 1, "hide": 1, "keep": 0}
    assert [file["reviewed"] for file in report["files"]] == [True, False, False]


def test_a_hidden_value_leaves_the_names_of_files_too_also_on_resuming(cli, surrogate):
    files = {"in/a.txt": TEXT, "in/b_Zorblat/Zorblat_2.txt": "Nothing.", "in/c.jsonl": "{broken", "d.jsonl": line(TEXT)}
    assert cli("anonymize in -o out --decisions d.jsonl", files).status == 1
    assert cli("anonymize in -o out --decisions d.jsonl", {"in/c.jsonl": "{}", "d.jsonl": line(TEXT, GOOD)}).status == 0
    new = surrogate("Zorblat", "PERSON")
    assert sorted(map(str, Path("out").rglob("*.txt"))) == ["out/a.txt", f"out/b_{new}/{new}_2.txt"]


def test_offsets_may_be_written_with_a_decimal_point(decide):
    assert (
        decide("Ask Zorblat", span("Ask Zorblat", "Zorblat", "hide") | {"start": 4.0}, options="--mode tag").out
        == "Ask <PERSON_1>"
    )
