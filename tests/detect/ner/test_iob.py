import re

import numpy as np
import pytest

from spacy_pii.detect.filters import Evidence, apply_filters
from spacy_pii.detect.filters.repeats import repeats
from spacy_pii.detect.ner import iob
from spacy_pii.findings import Finding
from spacy_pii.lang import DEFAULT_LANG

LABELS = ["PERSON", "ORG", "MONEY", "PHONE", "SECRET", "DEMOGRAPHIC", "ID"]


def pieces(text):
    return [piece.span() for piece in re.finditer(r"\w{1,3}|[^ ]", text)]


def decode(text, *marked):
    """Decode and filter a perfect tagger's answer for (value, label) pairs."""
    spans = [(text.index(value), text.index(value) + len(value), label) for value, label in marked]
    rows = np.eye(2 * len(LABELS) + 1, dtype=np.float32)[iob.encode(pieces(text), spans, LABELS)]
    predictions = iob.decode(text, pieces(text), rows, LABELS, 0.5)
    found = apply_filters(predictions, Evidence(text, DEFAULT_LANG, lambda word: True))
    return [text[f.start_char : f.end_char] for f in found if f.source == "model"]


@pytest.mark.parametrize(
    ("text", "marked", "found"),
    [
        ("to Krzyzanowski now", [("yza", "PERSON")], ["Krzyzanowski"]),
        ("to Anna Smith now", [("Anna", "PERSON"), ("Smith", "PERSON")], ["Anna Smith"]),
        ("Anna, Ben", [("Anna", "PERSON"), ("Ben", "PERSON")], ["Anna", "Ben"]),
        ("Acme Bolt", [("Acme", "ORG"), ("Bolt", "ORG")], ["Acme", "Bolt"]),
        ("see Dr. Voss's file", [("Dr. Voss's", "PERSON")], ["Voss"]),
        ("see Dr now", [("Dr", "PERSON")], []),
        ("Ines\nINES ROTH", [("Ines\nINES ROTH", "PERSON")], ["Ines", "INES ROTH"]),
        ('{"n":"Ines"}', [('":"Ines"}', "PERSON")], ["Ines"]),
        ("(Ines)", [("(Ines)", "PERSON")], ["Ines"]),
        ("pay $40, or 35 €.", [("$40,", "MONEY"), ("35 €.", "MONEY")], ["$40", "35 €"]),
        ("on (020) 7946", [("(020) 7946", "PHONE")], ["(020) 7946"]),
        ("is #hunter2! ok", [("#hunter2!", "SECRET")], ["#hunter2!"]),
        ("Acme Bank, and so", [("Acme Bank, and", "ORG")], ["Acme Bank"]),
        ("at Poland's and Sand", [("s and", "ORG"), ("Sand", "ORG")], ["Sand"]),
        ("Voss and Acme Bank", [("and Acme Bank", "ORG")], ["Acme Bank"]),
        ("the android Bank", [("android Bank", "ORG")], ["android Bank"]),
        ("slide (K7731/09).", [("K7731", "ID")], ["K7731/09"]),
        ("slide B12-7731/09-2 is", [("7731", "ID")], ["B12-7731/09-2"]),
        ("GET /v2/7731/items", [("7731", "ID")], ["7731"]),
        ("9.5/7731/12:30", [("7731", "ID")], ["7731"]),
        ("020-7731/555", [("020", "PHONE"), ("7731", "ID"), ("555", "PHONE")], ["020", "7731", "555"]),
        ("a -- b", [("--", "PERSON")], []),
        ("昨天和王小明去了北京", [("王小明", "PERSON")], ["王小明"]),
        ("昨日はマッケンジーと会った", [("マッケ", "PERSON")], ["マッケンジー"]),
        ("कल प्रिया शर्मा आई", [("रि", "PERSON"), ("शर", "PERSON")], ["प्रिया शर्मा"]),
    ],
)
def test_decoding(text, marked, found):
    assert decode(text, *marked) == found


def test_doubt_between_labels_hides_nothing():
    row = np.zeros((1, 15), dtype=np.float32)
    row[0, [0, 1, 3, 11]] = 0.3, 0.35, 0.25, 0.1
    [finding] = iob.decode("Ada", [(0, 3)], row, LABELS, 0.5)
    assert (finding.label, finding.score) == ("PERSON", 0.6)
    assert iob.decode("Ada", [(0, 3)], row, LABELS, 0.65) == []


@pytest.mark.parametrize(
    ("text", "chances", "found"),
    [
        ("turgidity", [0.6, 0.1, 0.1], False),
        ("turgidity", [0.6, 0.4, 0.4], True),
        ("turgidity", [0.0, 1.0, 0.0], True),
        ("signedAda", [0.0, 0.0, 0.6], True),
        ("signed417", [0.0, 0.0, 0.6], True),
    ],
)
def test_the_rest_of_a_word_outvotes_only_a_doubtful_piece_of_it(text, chances, found):
    rows = np.zeros((3, 15), dtype=np.float32)
    rows[:, 1] = chances
    assert bool(iob.decode(text, pieces(text), rows, LABELS, 0.5)) == found


@pytest.mark.parametrize(
    ("name", "rest", "found"),
    [
        ("Ilse Tennant", "TENNANT / ask ilse, not Tennants", ["TENNANT", "ilse"]),
        ("Will Stone", "Will you move the stone? Ask Stone, or will stone.", ["Stone", "will", "stone"]),
        ("Jan van Rijn", "the van of Rijn", ["Rijn"]),
    ],
)
def test_a_name_recurs_but_an_ordinary_word_does_not(name, rest, found):
    text = f"{name}.\n{rest}"
    more = repeats(text, [Finding(0, len(name), "PERSON")], {"will", "stone"}.__contains__)
    assert [text[f.start_char : f.end_char] for f in more] == found


def test_parts_of_a_name_that_touch_are_one_finding():
    rows = np.eye(2 * len(LABELS) + 1, dtype=np.float32)[[1, 1, 2]]
    assert [f.span for f in iob.decode("野々村誠", [(0, 2), (2, 3), (3, 4)], rows, LABELS, 0.5)] == [(0, 4)]
