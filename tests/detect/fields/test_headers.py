import pytest

from spacy_pii.detect.fields.headers import meaning, whole_cell

DECIDED = {
    "PERSON": "first_name|LastName|patient.name.given|Name des Kunden|Vorname|APELLIDOS|Prénom|achternaam|Förnamn",
    "PHONE": "phone|Phone 2 (home)|contact.phone.work|Telefonnummer|teléfono|Tél.|mobiel|phone_number",
    "ID": "MRN|patient_id|customers.id|Kundennr.|Número de cliente|N° dossier|BSN|personnummer|ssn",
    "LOCATION": "city|billingCity|Wohnort|ciudad|Ville|woonplaats|Ort",
    "ADDRESS": "address|address_line_1|Straße|Dirección|gatuadress",
    "POSTCODE": "zip_code|PLZ|código postal|postnummer",
    "DATE": "dob|Date of birth|Geburtsdatum|fecha de nacimiento|date de naissance|födelsedatum|admission_date",
    "AGE": "age_at_admission|AgeYrs|AGE_YEARS|Alter bei Aufnahme|edad_al_ingreso|Âge au diagnostic|ålder vid besök",
    "EMAIL": "E-Mail|email_address|courriel|e-post",
}


@pytest.mark.parametrize(("label", "header"), [(x, h) for x, listed in DECIDED.items() for h in listed.split("|")])
def test_headers_of_six_languages(label, header):
    keys = (header,) if header.endswith(".") else tuple(header.split("."))
    assert meaning(keys).label == label


@pytest.mark.parametrize(
    "header",
    ["product_name", "product.name", "file name", "phone_type", "ip_address", "status", "request_id", "id", ""],
)
def test_headers_that_decide_nothing(header):
    assert meaning(tuple(header.split("."))) is None


@pytest.mark.parametrize(
    ("header", "text", "found"),
    [
        ("first_name", " faith ", "faith"),
        ("first_name", "N/A", None),
        ("last_name", "Null", "Null"),
        ("name", "Faith", "Faith"),
        ("name", "<b>Faith Okafor</b>&nbsp;", "Faith Okafor"),
        ("surname", "**Okafor**", "Okafor"),
        ("name", "setup.py", None),
        ("client", "Chrome", None),
        ("client", "Faith Okafor", "Faith Okafor"),
        ("phone", "3125550147.0", "3125550147"),
        ("phone", "ask at the desk", None),
        ("patient_id", "see the old file 12", None),
    ],
)
def test_a_cell_must_fit_its_header(header, text, found):
    finding = whole_cell(text, meaning((header,)))
    assert (finding and text[finding.start_char : finding.end_char]) == found


@pytest.mark.parametrize(
    "header", ["birth_date", "birthDate", "Birth date", "Geb.-Datum", "YOB", "patient_dob_date", "Jahrgang"]
)
def test_headers_of_birth_dates(header):
    assert meaning((header,)).kind == "birth_date"


@pytest.mark.parametrize("header", ["age_group", "age_in_days", "page_views"])
def test_headers_that_are_no_age_in_years(header):
    assert meaning((header,)) is None
