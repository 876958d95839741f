import pytest

from spacy_pii import Anonymizer

ANONYMIZER = Anonymizer(detectors=["rules"])


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("MSH|LAB|20230412093000||ADT", ["20230412"]),
        ("MSH|LAB|202105031126||ADT", ["202105031126"]),
        ("DTSTART:20230412T093000Z", ["20230412"]),
        ("Chemotherapie (7/63-11/63)", ["7/63-11/63"]),
        ("order no. 20230412093000", []),
        ("Anna|198112182343|Lund", []),
        ("got 20231312093000 back", []),
    ],
)
def test_compact_dates(text, dates):
    assert [text[slice(*f.span)] for f in ANONYMIZER.detect(text) if f.label == "DATE"] == dates
