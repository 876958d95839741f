import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_pii import Anonymizer, InputError
from spacy_pii.detect.ner.exported import BUNDLED, FILES, ExportedModel
from spacy_pii.detect.ner.windows import WINDOW

MODEL = ExportedModel()
CASES = [json.loads(line) for line in (Path(__file__).parents[2] / "data/cases.jsonl").read_text("utf-8").splitlines()]


def find(text, threshold=None):
    return Anonymizer(detectors=["model"], threshold=threshold).detect(text)


def test_the_bundled_model_fits_its_budget():
    assert sum((BUNDLED / name).stat().st_size for name in FILES) <= 50_000_000


@given(st.lists(st.sampled_from(["word ", "Krzyzanowski ", "\n", "=" * 50, "x7Qz" * 60, "<s>", "é😀"]), max_size=150))
def test_each_piece_is_decided_by_exactly_one_window(chunks):
    pieces = MODEL.splitter.split("".join(chunks))
    assert [i for w in pieces.windows for i in range(w.keep_start, w.keep_end)] == list(range(len(pieces.ids)))
    assert all(w.start <= w.keep_start < w.keep_end <= w.end <= w.start + WINDOW for w in pieces.windows)


@pytest.mark.parametrize("words_before", range(88, 132, 4))
def test_a_name_is_found_wherever_the_window_ends(words_before):
    text = "it went on " * (words_before // 3) + "it was signed by Ottilie Brandvold today. " + "it went on " * 50
    assert " ".join(text[f.start_char : f.end_char] for f in find(text)) == "Ottilie Brandvold"


def test_a_lower_threshold_finds_more():
    text = " ".join(case["text"] for case in CASES if len(case["text"]) < 200)
    sizes = [sum(f.end_char - f.start_char for f in find(text, threshold)) for threshold in (0.05, 0.5, 0.99)]
    assert sizes[0] > sizes[1] > sizes[2]
    assert all(0.5 <= f.score <= 1 for f in find(text, 0.5))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.onnx", "junk", "damaged"),
        ("meta.json", '{"format": 3, "labels": []}', "upgrade"),
        ("meta.json", "{}", "another kind"),
    ],
)
def test_a_broken_model_is_an_error(tmp_path, name, content, message):
    shutil.copytree(BUNDLED, tmp_path / "m")
    (tmp_path / "m" / name).write_text(content)
    with pytest.raises(InputError, match=message):
        Anonymizer(model=tmp_path / "m").detect("Anna")


def test_the_reported_faults_with_the_default_detectors():
    anonymizer, failed = Anonymizer(), {}
    for case in CASES:
        text = case["text"]
        hidden = {i for f in anonymizer.detect(text, lang=case["lang"]) for i in range(f.start_char, f.end_char)}

        def places(value, text=text):
            return range(text.index(value), text.index(value) + len(value))

        leaked = {
            h["label"] for h in case["hide"] if any(text[i].isalnum() and i not in hidden for i in places(h["text"]))
        }
        assert not leaked & {"IBAN", "CARD", "SECRET"}, case["id"]
        if leaked or any(hidden.intersection(places(value)) for value in case["keep"]):
            failed[case["id"]] = case["needs"]
    assert failed == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Node cache-east-6465550122-z1 is draining", []),
        ("Container web-prod-20240512-01 exited with 137", []),
        ("Ask about host margaret-oyelaran-02 today", ["margaret", "oyelaran"]),
        ("See image scan-mrn-4471902 for the fracture", ["4471902"]),
        ("See image maria-garcia-4471902 for the fracture", ["maria", "garcia", "4471902"]),
        ("node=priya-nair-8841207", ["priya", "nair"]),
    ],
)
def test_the_name_of_a_machine_stays_unless_it_tells_of_a_person(text, expected):
    hidden = " ".join(text[f.start_char : f.end_char] for f in Anonymizer().detect(text))
    assert bool(hidden) == bool(expected)
    assert all(word in hidden for word in expected)


@pytest.mark.parametrize("package", ["spacy_pii.detect.ner", "spacy_pii.distill"])
def test_telemetry_is_off_before_onnx_runtime_loads(package):
    code = f"import os, sys, {package}; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    clean = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=clean, text=True).split() == ["1", "False"]
