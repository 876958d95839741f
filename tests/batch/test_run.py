"""Text files, folders and standard input, through the command line."""

import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_pii import Anonymizer, load
from spacy_pii.batch.naming import NewNames
from spacy_pii.findings import PART_SIZE, cut

MAIL = "jo@fernmail.org"
LONG = f"From {MAIL}\n" + "nothing here\n" * (PART_SIZE // 12) + f"To al@fernmail.org and {MAIL}"


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("encoding", "bom"), [("utf-8", ""), ("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-be", "\ufeff")]
)
def test_text_comes_back_as_it_came(cli, surrogate, encoding, bom):
    form = bom + "Grüße\r\n€ {}\rfin\n"
    done = cli("anonymize a.txt", {"a.txt": form.format(MAIL).encode(encoding)})
    assert done.raw == form.format(surrogate(MAIL, "EMAIL")).encode(encoding) and done.err == "Found: EMAIL 1.\n"


@pytest.mark.parametrize("mode", ["surrogate", "tag"])
def test_a_long_text_gives_what_the_library_gives(cli, mode):
    expected = Anonymizer(detectors=["rules"], mode=mode).anonymize(LONG).text
    assert (cli(f"anonymize a.log --mode {mode}", {"a.log": LONG}).out == expected) is True


def test_detect_counts_offsets_through_the_whole_text(cli):
    long, empty = map(json.loads, cli("detect a.log b.txt", {"a.log": LONG, "b.txt": ""}).out.splitlines())
    assert [LONG[span["start"] : span["end"]] for span in long["spans"]] == [MAIL, "al@fernmail.org", MAIL]
    assert empty == {"id": "b.txt", "spans": []}


def test_a_real_pipe_and_keygen():
    command = [sys.executable, "-m", "spacy_pii"]
    key = subprocess.run([*command, "keygen"], capture_output=True, text=True, check=True).stdout
    assert re.fullmatch(r"[0-9a-f]{64}\n", key)
    done = subprocess.run(
        [*command, "anonymize", "--detectors", "rules", "--format", "csv", "--mode", "tag"],
        input=b"Vorname;Gr\xf6\xdfe\r\nJ\xf6rg;3\r\n",
        capture_output=True,
        env={**os.environ, "SPACY_PII_KEY": key},
    )
    assert (done.returncode, done.stdout) == (0, b"Vorname;Gr\xf6\xdfe\r\n<PERSON_1>;3\r\n")


def test_a_folder_has_its_names_examined(cli, surrogate):
    files = {"in/Faith Okafor/to_faith_okafor.txt": MAIL, f"in/{MAIL}.csv": "a,b\n", "in/x.txt": "", "in/.hidden": MAIL}
    done = cli(["anonymize", "in", "-o", "out", "--known", "PERSON=Faith Okafor"], files)
    name, mail = surrogate("Faith Okafor", "PERSON"), surrogate(MAIL, "EMAIL")
    letter = f"{name}/to_{name.lower().replace(' ', '_')}.txt"
    assert tree("out") == sorted([letter, f"{mail}.csv", "x.txt"]) and Path("out", letter).read_text() == mail
    assert "1 hidden" in done.err


def test_the_end_of_an_address_is_no_file_ending(cli, surrogate):
    cli("anonymize in -o out", {f"in/{MAIL}/{MAIL}": "", "in/logo@2x.txt": ""})
    assert tree("out") == sorted(["/".join([surrogate(MAIL, "EMAIL")] * 2), "logo@2x.txt"])


def test_names_that_become_equal_lose_no_file(cli):
    cli("anonymize in -o out --mode tag", {"in/a@fern.org.txt": "1", "in/b@fern.org.txt": "2"})
    assert {name: Path("out", name).read_text() for name in tree("out")} == {
        "_EMAIL_1_.txt": "1",
        "_EMAIL_1_-2.txt": "2",
    }


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("missing.txt", 1, "missing.txt does not exist"),
        ("in/c.docx", 1, "c.docx is an Office file"),
        ("in/c.docx --format text --on-error skip", 1, "c.docx is an Office file"),
        ("in/b.txt -o out", 1, "b.txt is binary"),
        ("in/b.txt -o out --on-error skip", 1, "b.txt is binary"),
        ("in -o out", 1, "c.docx is an Office file"),
        ("in/b.txt in/a.txt -o out", 1, "b.txt is binary"),
        ("in/a.txt -o in/../in/a.txt", 1, "never overwritten"),
        ("in/a.txt --report in/a.txt", 1, "never overwritten"),
        ("in/a.txt -o v --vault v", 1, "never overwritten"),
        ("in/a.txt -o out --report out", 2, "a place of its own"),
        ("in -o in/out", 1, "inside an input folder"),
        ("in/a.txt -o no/out", 1, "does not exist"),
        ("in", 2, "output folder"),
        ("in/a.txt --format xml", 2, "Valid formats"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(cli, arguments, status, message):
    files = {"in/a.txt": MAIL, "in/b.txt": MAIL + "\n" * 150_000 + "\0", "in/c.docx": MAIL}
    done = cli(f"anonymize {arguments}", files)
    assert (done.status, done.out, done.err.count("\n")) == (status, "", 1) and message in done.err
    assert os.listdir() == ["in"] and {name: Path(name).read_text() for name in tree(".")} == files


def test_skipping_leaves_out_whole_files_that_cannot_be_read(cli):
    files = {"in/a.txt": LONG + "\n" * 70_000 + "\0", "in/b.pdf": MAIL, "in/c.json": "[1,", "in/d.txt": MAIL}
    done = cli("anonymize in -o out --on-error skip", files)
    assert (done.status, tree("out")) == (1, ["d.txt"]) and "Found: EMAIL 1." in done.err
    assert all(f"Skipped: in/{name}" in done.err for name in ("a.txt", "b.pdf", "c.json"))
    assert json.loads(cli("detect in --on-error skip").out)["id"] == "in/d.txt"


def test_skipping_covers_dangling_links_and_names_that_grow_too_long(cli):
    long = "a@b.co " * 35 + ".txt"
    cli("keygen", {f"in/{long}": MAIL, "in/z.txt": MAIL}, detectors=None)
    Path("in/gone.txt").symlink_to("nowhere")
    Path("in/loop.txt").symlink_to("loop.txt")
    assert "gone.txt is a link that leads nowhere" in cli("anonymize in -o out").err
    done = cli("anonymize in -o out --on-error skip --report r.json")
    assert (done.status, tree("out"), done.err.count("Skipped")) == (1, ["z.txt"], 3) and "too long" in done.err
    assert [file["skipped"] for file in json.loads(Path("r.json").read_text())["files"]] == [True, True, True, False]


def test_equal_names_are_numbered_past_those_that_are_taken():
    names = NewNames(lambda name, _: name if "-" in name else "A.txt", {})
    new = [names.of(Path(name)).name for name in ("x", "a-3.txt", "y", "z", "x")]
    assert new == ["A.txt", "a-3.txt", "A-2.txt", "A-4.txt", "A.txt"]


@pytest.mark.parametrize("mode", ["surrogate", "tag"])
@pytest.mark.parametrize(
    ("before", "after", "value"),
    [
        ("Patient ID:\n", "48213977 was seen.", "48213977"),
        ("Call Faith\n", "Okafor today.", "Faith\nOkafor"),
        ("Call Faith\n", "Okafor", "Faith\nOkafor"),
        ("Pay DE89 3704 0044 ", "0532 0130 00 now.", "DE89 3704 0044 0532 0130 00"),
        ("Seen on Monday, ", "3 May 2021.", "Monday, 3 May 2021"),
    ],
)
def test_a_value_or_its_cue_across_a_cut_is_found_by_every_entrance(cli, before, after, value, mode):
    text = before.rjust(PART_SIZE, "x").replace(f"x{before}", f" {before}") + after
    assert list(cut([text]))[1] == after
    settings = {"detectors": ["rules"], "mode": mode, "deny": {"PERSON": ["Faith Okafor"]}}
    result = Anonymizer(**settings).anonymize(text)
    assert [text[f.start_char : f.end_char] for f in result.findings] == [value]
    assert load(**settings)(text)._.pii == result.findings
    deny = ["--deny", "PERSON=Faith Okafor"]
    assert cli(["anonymize", "a.txt", "--mode", mode, *deny], {"a.txt": text}).out[99_900:] == result.text[99_900:]
    [span] = json.loads(cli(["detect", "a.txt", *deny]).out)["spans"]
    assert (span["start"], span["end"]) == result.findings[0].span


def test_an_earlier_output_survives_a_failed_run(cli):
    assert cli("anonymize t.jsonl -o out", {"t.jsonl": "{}\n{", "out": "last month"}).status == 1
    assert Path("out").read_text() == "last month"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_base64_longer_than_a_part_is_read_and_stays_valid(cli, encode):
    note = ("Grüße " * 9000 + "from jo@fernpost.org today. ") * 3
    outcome = cli("anonymize a.txt --mode tag", {"a.txt": b"a:" + encode(note.encode())})
    new = base64.b64decode("".join(outcome.out[2:].split()), validate=True).decode()
    assert new.split() == note.replace("jo@fernpost.org", "<EMAIL_1>").split()


def test_coded_values_are_read_in_every_part_of_a_long_text(cli):
    lines = "all is well.\n" * 9000 + "Gr=C3=BC=C3=9Fe j=C3=B6rg@fernpost.org\nam9AZmVybnBvc3Qub3Jn\n"
    new = cli("anonymize a.txt --mode tag", {"a.txt": lines * 2}).out
    assert new.replace("all is well.\n", "") == "Gr=C3=BC=C3=9Fe <EMAIL_1>\nPEVNQUlMXzI+\n" * 2
