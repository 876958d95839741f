import re

import pytest

from spacy_pii import Anonymizer, DateOrderWarning


@pytest.mark.parametrize(
    ("lang", "marked"),
    [
        (
            "en",
            "[AGE 6] weeks old, [AGE three months], [AGE 0.75], [AGE 0.9167], [AGE 0], [AGE 2] and a half, [AGE 2½]",
        ),
        ("es", "[AGE Niña] de [AGE siete] meses"),
        ("en", "[ORG The High Court], [ORG Ministry of Education], [ORG Employment Appeal Tribunal]"),
        ("de", "[ORG Klinik für Onkologie], [ORG Jugendamt]"),
        ("es", "[ORG Facultad de Medicina y Odontología]"),
        ("sv", "[ORG Högsta domstolen]"),
    ],
)
def test_what_a_surrogate_would_only_falsify_stays(replace, lang, marked):
    result = replace(marked, lang=lang)
    assert result.text == result.original
    assert not re.search(r"\w", replace(marked, lang=lang, mode="mask").findings[0].replacement)


@pytest.mark.parametrize(
    ("marked", "gone"),
    [
        ("[AGE 34] years", "34"),
        ("[AGE 34.0]", "34"),
        ("[AGE 6 weeks Oyelaran]", "Oyelaran"),
        ("[AGE 555.0147]", "555.0147"),
        ("[AGE 4829173] days", "4829173"),
        ("[AGE 31 55 50 14] weeks", "31 55 50 14"),
        ("[ORG Oyelaran Oncology Clinic]", "Oyelaran"),
        ("[ORG Royal Infirmary]", "Royal"),
        ("[ORG LA Medical Center]", "LA"),
        ("[ORG Van Hospital]", "Van"),
        ("[ORG General Motors]", "General"),
        ("[ORG High Court 4829173]", "4829173"),
        ("[PERSON Ada Crown] of the [ORG Crown Court]", "Crown"),
    ],
)
def test_no_name_or_number_stays_with_it(replace, marked, gone):
    assert gone not in replace(marked).text


def test_a_known_institution_is_replaced(replace):
    assert "High" not in replace("[ORG High Court]", known={"ORG": ["High Court"]}).text


def test_an_age_beside_a_birth_date_stays_in_the_whole_text(replace):
    result = replace("DOB: [DATE 3 May 1961] ([AGE 60]). A [AGE 60]-year-old with a son of [AGE 31].")
    assert [f.replacement in ("60", "31") for f in result.findings] == [False, True, True, False]


def test_a_fraction_is_found_whole():
    clinical = Anonymizer(detectors=["rules"], policy="clinical", key="0123456789abcdef" * 2)
    assert clinical.anonymize("age: 0.75, age: 92.5").text == "age: 0.75, age: 90+"


def test_presets_and_ages(replace):
    assert replace("my daughter is [AGE 4], I am [AGE forty]", policy="prompt").text == "my daughter is 4, I am forty"
    assert "Oyelaran" not in replace("[AGE 4 Oyelaran]", policy="prompt").text
    assert "Netherwick" not in replace("[AGE 4], [LOCATION Netherwick]", policy="prompt").text
    assert replace("[AGE 0.95], [AGE 92.5]", policy="clinical").text == "0.95, 90+"


def test_a_date_that_stays_still_shows_the_order(replace):
    with pytest.warns(DateOrderWarning):
        result = replace("Seen [DATE 28/05/2021]. DOB [DATE 03/06/1961]", policy="prompt", date_shift=(1, 1))
    assert result.text == "Seen 28/05/2021. DOB 04/06/1961"


def test_a_name_after_its_type_becomes_a_town(replace):
    assert re.fullmatch(r"Hôpital (?!Tenon)[\w-]+", replace("Hôpital [ORG Tenon]", lang="fr").text)
