"""The reported faults that rules alone must get right."""

import json
from pathlib import Path

import pytest

from spacy_pii.detect.rules import find
from spacy_pii.lang import parse_lang

LINES = (Path(__file__).parents[2] / "data" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [case for case in map(json.loads, LINES) if case["needs"] == "rules"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    text = case["text"]
    labels = {i: f.label for f in find(text, parse_lang(case["lang"])) for i in range(f.start_char, f.end_char)}
    for hide in case["hide"]:
        start = text.index(hide["text"])
        assert {labels.get(i) for i, char in enumerate(hide["text"], start) if char.isalnum()} == {hide["label"]}
    for keep in case["keep"]:
        start = text.index(keep)
        assert labels.keys().isdisjoint(range(start, start + len(keep))), keep
