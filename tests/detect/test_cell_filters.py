import pytest

from spacy_pii.detect.filters.cells import counts_in_name, counts_in_value
from spacy_pii.findings import Finding


@pytest.mark.parametrize(
    ("path", "label", "counts"),
    [
        ("Margaret Oyelaran", "PERSON", True),
        ("Oyelaran", "PERSON", True),
        ("Max Ward", "PERSON", True),
        ("Leeds", "LOCATION", True),
        ("users/moyelaran", "USERNAME", True),
        ("p482913", "ID", True),
        ("Ward", "PERSON", False),
        ("lang", "PERSON", False),
        ("sha256", "ID", False),
        ("FY2024", "ID", False),
        ("address_line_1", "ADDRESS", False),
        ("users/status", "ORG", False),
    ],
)
def test_guesses_in_keys(path, label, counts):
    keys = tuple(path.split("/"))
    assert counts_in_name(Finding(0, len(keys[-1]), label), keys) is counts


@pytest.mark.parametrize(
    ("header", "text", "label", "counts"),
    [
        ("reading", "3.14159", "ID", False),
        ("reading", "1500", "ID", False),
        ("unit_price", "52000", "ID", False),
        ("order status", "Pending", "ORG", False),
        ("anything", "N/A", "ORG", False),
        ("anything", "52000", "ID", True),
        ("status", "Oyelaran", "PERSON", True),
        ("status", "moved to Leeds", "LOCATION", True),
    ],
)
def test_guesses_in_cells(header, text, label, counts):
    assert counts_in_value(Finding(0, len(text), label), text, (header,)) is counts
