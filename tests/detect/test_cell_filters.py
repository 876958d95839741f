import pytest

from spacy_pii.detect.fields.field import Field
from spacy_pii.detect.filters.cells import keep_prediction_in_header, keep_predictions_in_value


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
    ("header", "text", "counts"),
    [
        ("reading", "3.14159", False),
        ("reading", "1500", False),
        ("reading", "51234.66100000001", False),
        ("anything", "N/A", False),
        ("anything", "52000", True),
        ("status", "moved to Leeds", True),
    ],
)
def test_predictions_in_cells(header, text, counts):
    assert keep_predictions_in_value(Field.value((header,), text)) is counts
