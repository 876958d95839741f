import pytest

from spacy_pii import Anonymizer


@pytest.mark.parametrize(
    ("allow", "text", "stays"),
    [
        ("acme.com", "https://acme.com/pricing/2024?plan=team", True),
        ("ACME.com", "https://docs.eu.acme.com:8443/start", True),
        ("*.acme.com", "www.acme.com/help", True),
        ("https://www.acme.com/", "http://acme.com/help", True),
        ("acme.com", "support@acme.com", True),
        ("@acme.com", "ines.roth@mail.acme.com", True),
        ("acme.com", "ines.roth@acme.com", False),
        ("@acme.com", "ines.roth@acme.com.fernmail.org", False),
        ("acme.com", "https://notacme.com/help", False),
        ("acme.com", "https://acme.com.fernmail.org/help", False),
        ("acme.com", "https://fernmail.org/?from=acme.com", False),
        ("acme.com", "https://acme.com/u?mail=ines.roth%40fernmail.org", False),
        ("acme.com", "https://acme.com/login?password=Tr0ub4dor-3x", False),
    ],
)
def test_a_domain_in_an_allow_list(allow, text, stays):
    result = Anonymizer(detectors=["rules"], key="ab" * 16, allow=[allow]).anonymize(f"See {text} now")
    assert (text in result.text) == stays
