import pytest

from spacy_pii.detect.fields.field import Field
from spacy_pii.detect.filters.cells import keep_prediction_in_header, keep_prediction_in_value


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
def test_predictions_in_keys(path, label, counts):
    keys = tuple(path.split("/"))
    assert keep_prediction_in_header(keys[-1], label, Field.header(keys)) is counts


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
def test_predictions_in_cells(header, text, label, counts):
    assert keep_prediction_in_value(label, Field.value((header,), text)) is counts
