"""Which values are replaced throughout a document."""

import pytest

from spacy_pii.batch.originals import Original, Originals
from spacy_pii.cells import apply_edits
from spacy_pii.detect.detector import Detector
from spacy_pii.formats.base import Piece
from spacy_pii.settings import Settings


@pytest.fixture(scope="module")
def spread():
    detector = Detector(Settings())

    def spread(text, *found):
        [edits] = Originals(found, detector, lambda cell: False).spread(Piece(text), [[]])
        return apply_edits(text, edits)

    return spread


@pytest.mark.parametrize(
    ("value", "label", "score", "is_spread"),
    [
        ("zibbo", "USERNAME", 0.8, True),
        ("KX/blue/77", "ID", 0.7, True),
        ("4820917", "ID", 1, True),
        ("hunter2", "SECRET", 1, True),
        ("Quillfeather", "PERSON", 0.9, True),
        ("Velmora", "ORG", 0.7, True),
        ("Velmora", "ORG", 0.6, False),
        ("AutoGen", "ORG", 0.3, False),
        ("LLM", "ORG", 0.6, False),
        ("admin", "USERNAME", 1, False),
        ("Will", "PERSON", 1, False),
        ("The Bank", "ORG", 1, False),
        ("2024", "ID", 1, False),
        ("A4", "ID", 1, False),
        ("--", "SECRET", 1, False),
    ],
)
def test_only_unusual_and_likely_values_are_spread(spread, value, label, score, is_spread):
    assert spread(f"On {value}.", Original(value, "X", label, score)) == f"On {'X' if is_spread else value}."


def test_each_spelling_gets_the_surrogate_of_its_likeliest_finding(spread):
    found = [
        Original("ZIBBO", "ANN", "PERSON", 0.9),
        Original("zibbo", "kelto", "USERNAME", 0.8),
        Original("zibbo", "acme", "ORG", 0.3),
    ]
    assert spread("zibbo ZIBBO ziBBo zibbos", *found) == "kelto ANN ziBBo zibbos"
