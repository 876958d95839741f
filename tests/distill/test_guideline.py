import json

import pytest

from spacy_pii.distill.align import align
from spacy_pii.distill.guideline import read_guideline
from spacy_pii.errors import InputError
from spacy_pii.labels import CLASSES
from spacy_pii.lang import REGIONS

OWN = (
    "Mark these.\n- PERSON: a name.\n- BADGE: a badge.\n\n=== de\n[[Jörg|PERSON]] aus [[Ulm|LOCATION]], [[Z-1|BADGE]]\n"
)


def read(tmp_path, content):
    (tmp_path / "guideline.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_guideline(tmp_path / "guideline.md")


def test_the_default_has_every_label_and_examples_that_align(guideline):
    assert guideline.labels == tuple(CLASSES)
    assert (
        len({guideline.prompt(lang).fingerprint for lang in REGIONS}) == len({e.lang for e in guideline.examples}) > 5
    )
    for example in guideline.examples:
        assert align(example.text, [(example.text[s.start : s.end], s.label) for s in example.spans]) == example.spans


def test_a_prompt_has_only_the_listed_labels(tmp_path):
    prompt = read(tmp_path, OWN).prompt("sv")
    system, passage, answer = (message["content"] for message in prompt.messages)
    assert system.endswith("- BADGE: a badge.")
    assert passage == "Jörg aus Ulm, Z-1"
    assert json.loads(answer)["spans"] == [{"text": "Jörg", "label": "PERSON"}, {"text": "Z-1", "label": "BADGE"}]
    assert prompt.schema["properties"]["spans"]["items"]["properties"]["label"]["enum"] == ("PERSON", "BADGE")


@pytest.mark.parametrize(
    "saved", [OWN.replace("\n", " \r\n").encode("utf-8-sig"), OWN.encode("utf-16"), OWN.replace("=== de", "===DE-at")]
)
def test_how_it_was_saved_changes_no_prompt(tmp_path, saved):
    assert read(tmp_path, saved).prompt("de").fingerprint == read(tmp_path, OWN).prompt("de").fingerprint


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Mark names.", "needs a line"),
        (OWN.replace("- BADGE", "- Badge"), ":3: a label is made of capitals"),
        (OWN.replace("- BADGE", "- BADGE NUMBER"), ":3: a label is made of capitals"),
        (OWN + "- SHIFT: a shift.", ":7: a label's line must stand above"),
        (OWN.replace("|BADGE", "|BAGDE"), ":5: the example marks BAGDE"),
        (OWN.replace("|BADGE]]", "|badge]]"), ":5: .* not written as"),
        (OWN.replace("=== de", "=== th"), ":5: Unknown language"),
    ],
)
def test_a_slip_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
