import pytest

from spacy_pii import Anonymizer
from spacy_pii.text.folding import fold
from spacy_pii.text.terms import Terms, reusing_long_lists


@pytest.mark.parametrize(
    ("value", "text"),
    [("Müller", "Mueller"), ("Müller", "Muller"), ("Müller", "MÜLLERS"), ("Mueller", "Müllers"), ("Søren", "Soeren"),
     ("Søren", "Soren"), ("Søren", "Sören"), ("Åsa Ståhl", "Aasa Staahls"), ("Kjær", "Kjaer"), ("Weiß", "Weiss")],
)  # fmt: skip
def test_german_and_nordic_forms(value, text):
    assert list(Terms([(value, "PERSON")], "known").find(fold(text))) == [(0, len(text), "PERSON")]


@pytest.mark.parametrize(("value", "text"), [("Doe", "does"), ("Ha", "Has"), ("Manuel", "Manul"), ("48", "48 s")])
def test_near_misses(value, text):
    assert all(end < len(text) for _, end, _ in Terms([(value, "PERSON")], "known").find(fold(text)))


@pytest.mark.parametrize("lang", ["de", "en"])
def test_all_forms_of_a_known_name_get_one_surrogate(lang):
    anonymizer = Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2, lang=lang)
    new = anonymizer.anonymize("Müller; Mueller; Müllers; Muellers", known={"PERSON": ["Müller"]}).text.split("; ")
    assert new == [new[0], new[0], new[0] + "s", new[0] + "s"] and new[0] != "Müller"


def test_a_long_list_is_compiled_once_until_it_changes_and_a_short_one_is_not_kept():
    compiled = reusing_long_lists(lambda lists: object())
    long, short = {"ID": [str(number) for number in range(1000)]}, {"ID": ["1"]}
    first = compiled(long)
    assert compiled({"ID": list(long["ID"])}) is first and compiled(short) is not compiled(short)
    long["ID"][5] = "other"
    assert compiled(long) is not first
