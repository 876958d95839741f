import json
import re
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from spacy_pii.cli import app
from spacy_pii.errors import InputError, SettingError

NAME = "<script>Quirin</script>"
GOLD = [
    {"text": f"{NAME} left", "spans": [{"start": 0, "end": len(NAME), "label": "NAME"}]},
    {"text": "To al@fernmail.org on 3 May 2021", "spans": [{"start": 3, "end": 18, "label": "EMAIL"}]},
]
OURS = "evaluate gold.jsonl --detectors rules --label-map NAME=PERSON"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, GOLD)))
    everything = [{"spans": [{"start": 0, "end": len(record["text"]), "label": "ID"}]} for record in GOLD]
    (tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, everything)))


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False).stdout


def test_table_json_and_page(tmp_path):
    shown = run(f"{OURS} --bundled --predictions all.jsonl --json out.json --html out.html")
    assert "spacy-pii minus all.jsonl" in shown and "Warning: all.jsonl: Over words, precision (0.500)" in shown
    data, page = (tmp_path / "out.json").read_text("utf-8"), (tmp_path / "out.html").read_text("utf-8")
    ours, theirs = (system["scores"] for system in json.loads(data)["systems"])
    assert ours["pii_counts"] == {"tp": 3, "fn": 3, "tn": 3, "fp": 3, "left_out": 0}
    assert (theirs["pii_mcc"], theirs["pii_undefined"]["pii_mcc"]) == (None, "everything was marked")
    assert "Quirin" not in shown + data
    assert "&gt;Quirin&lt;" in page and "quotes the documents" in page
    assert not any(part in page for part in ("<script", "http:", "https:", "src="))


def test_the_report_opens_with_its_answer(tmp_path):
    shown, page = run(f"{OURS} --html out.html"), (tmp_path / "out.html").read_text("utf-8")
    answer = [
        "spacy-pii left personal information in 1 of the 2 documents that had some.",
        "It missed 3 of the 6 words labelled as personal (PERSON 3).",
        "It wrongly changed 3 words of the 6 not labelled as personal (DATE 3).",
    ]
    assert shown.splitlines()[:3] == answer
    for report in (shown, page):
        assert max(map(report.index, answer)) < report.index("What to do next") < report.index("MCC")
        assert report.index("MCC") == report.index("MCC:")
        assert re.search(rf"gold.jsonl. Made on [-\d]{{10}} \(UTC\) by spacy-pii {version('spacy-pii')}", report)


def test_the_page_without_quotes(tmp_path):
    run(f"{OURS} --html out.html --no-quotes")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "gold.jsonl:1" in page and not any(part in page for part in ("Quirin", "2021", "quotes the documents"))


def test_scope_leaves_other_labels_unscored():
    assert "25.0% of the words were marked with labels outside the scope" in run(f"{OURS} --scope person,EMAIL")


def test_a_converted_file_scores_the_same():
    run("convert gold.jsonl gold.spacy")
    assert run(OURS.replace(".jsonl", ".spacy")).replace("gold.spacy", "gold.jsonl") == run(OURS)


@pytest.mark.parametrize(
    ("command", "error"),
    [
        (f"{OURS} --json gold.jsonl", InputError),
        (f"{OURS} --json out --html out", InputError),
        (f"{OURS} --html missing/out.html", InputError),
        (f"{OURS} --beta 0", SettingError),
        (f"{OURS} --scope PERSNO", SettingError),
        (f"{OURS} --predictions all.jsonl", SettingError),
        ("evaluate gold.jsonl --pipeline no_such_pipeline", InputError),
        ("convert gold.jsonl gold.csv", SettingError),
    ],
)
def test_refusals_write_nothing(command, error, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(error):
        run(command)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
