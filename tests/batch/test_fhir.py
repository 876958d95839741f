import base64
import json
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import pytest

CODE = {"coding": [{"system": "http://snomed.info/sct", "code": "44054006", "display": "Type 2 diabetes"}]}


def patient(id, **more):
    return {"resourceType": "Patient", "id": id, "birthDate": "1961-05-23", **more}


def condition(reference, **more):
    subject = {"reference": reference}
    return {
        "resourceType": "Condition",
        "code": CODE,
        "subject": subject,
        "onsetDateTime": "1961-06-02T08:15:00Z",
        **more,
    }


def lines(*resources):
    return "".join(json.dumps(resource) + "\n" for resource in resources)


def coded(data):
    return base64.b64encode(data).decode()


def age_at_onset(patient, condition):
    return (date.fromisoformat(condition["onsetDateTime"][:10]) - date.fromisoformat(patient["birthDate"])).days


@pytest.fixture
def anonymize(cli):
    return lambda value, options="": json.loads(
        cli(f"anonymize a.json {options}", {"a.json": json.dumps(value, indent=1)}).out
    )


def test_references_resolve_across_files_and_each_patient_has_an_offset(cli):
    ids = ["1", "example", "7d0c2f6e-51aa-4c3b-9e10-0b6f3c2d8a41"]
    files = {
        "in/1.ndjson": lines(*map(patient, ids)),
        "in/2.ndjson": lines(*(condition(f"Patient/{id}") for id in ids)),
    }
    assert cli("anonymize in -o out", files).status == 0
    patients, conditions = (
        [*map(json.loads, p.read_text().splitlines())] for p in sorted(Path("out").glob("*.ndjson"))
    )
    for id, person, illness in zip(ids, patients, conditions, strict=True):
        assert person["id"] != id and illness["subject"]["reference"] == f"Patient/{person['id']}"
        assert age_at_onset(person, illness) == 10 and illness["onsetDateTime"].endswith("T08:15:00Z")
        assert illness["code"] == CODE
    assert len({"1961-05-23", *(person["birthDate"] for person in patients)}) == 4


def test_a_bundle_of_patients_who_are_referred_to_in_several_ways(anonymize):
    urn, mrn = "urn:uuid:7d0c2f6e-51aa-4c3b-9e10-0b6f3c2d8a41", [{"system": "urn:mrn", "value": "5520917"}]
    entries = [
        {"fullUrl": urn, "resource": patient("a17")},
        {"resource": patient("b23", identifier=mrn)},
        {"resource": condition(urn)},
        {"resource": condition("Patient?identifier=urn:mrn|5520917")},
        {"resource": condition("https://ehr.fernmail.org/r4/Patient/a17/_history/2")},
    ]
    new = anonymize({"resourceType": "Bundle", "type": "collection", "entry": entries})["entry"]
    a, b, by_urn, by_search, by_url = (entry["resource"] for entry in new)
    assert by_urn["subject"]["reference"] == new[0]["fullUrl"] != urn
    assert by_search["subject"]["reference"] == f"Patient?identifier=urn:mrn|{b['identifier'][0]['value']}"
    assert by_url["subject"]["reference"].endswith(f"/Patient/{a['id']}/_history/2")
    assert [age_at_onset(a, by_urn), age_at_onset(b, by_search), age_at_onset(a, by_url)] == [10] * 3
    assert a["birthDate"] != b["birthDate"] and "5520917" not in str(new) and "fernmail" not in str(new)


def test_data_types_unknown_elements_and_narrative(anonymize):
    base = "http://hl7.org/fhir/StructureDefinition/"
    position = {"url": base + "geolocation", "extension": [{"url": "latitude", "valueDecimal": 53.90512}]}
    div = '<div xmlns="http://www.w3.org/1999/xhtml"><b title="Marwick">Hilda</b> &amp; son'
    div += '<img src="data:image/png;base64,iVBO"/></div>'
    old = patient(
        "a17",
        text={"status": "generated", "div": div},
        extension=[{"url": base + "patient-mothersMaidenName", "valueString": "Stone"}],
        name=[{"use": "official", "family": "Marwick", "given": ["Hilda"], "prefix": ["Mrs."]}],
        telecom=[{"system": "phone", "value": "555-810-7203"}],
        address=[
            {"line": ["7 Mill Rd"], "city": "Otley", "postalCode": "LS21 3AB", "country": "GB", "extension": [position]}
        ],
        generalPractitioner=[{"reference": "Practitioner/88120", "display": "Dr. Brook"}],
        vendorNote="write to jo@fernmail.org",
    )
    new = anonymize({"results": [old]})["results"][0]
    gone = "Marwick|Hilda|Stone|810-7203|Mill|Otley|LS21|53.90512|88120|Brook|fernmail|1961-05-23|iVBO"
    assert [value for value in gone.split("|") if value in str(new)] == []
    assert (new["name"][0]["prefix"], new["address"][0]["country"]) == (["Mrs."], "GB")
    assert new["extension"][0]["url"] == old["extension"][0]["url"]
    assert abs(new["address"][0]["extension"][0]["extension"][0]["valueDecimal"] - 53.9) < 0.1
    assert "".join(ElementTree.fromstring(new["text"]["div"]).itertext()) == f"{new['name'][0]['given'][0]} & son"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_a_text_attachment_is_examined_and_encoded_again(anonymize, surrogate, encoding):
    data = coded("Grüße an jo@fernmail.org".encode(encoding))
    photo = {"size": 24, "contentType": f"text/plain; charset={encoding}", "data": data, "hash": "2jmj7l5rSw0="}
    [new] = anonymize(patient("a17", photo=[photo]))["photo"]
    assert list(new) == ["contentType", "data"]
    assert base64.b64decode(new["data"]).decode(encoding) == f"Grüße an {surrogate('jo@fernmail.org', 'EMAIL')}"


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("application/pdf", coded(b"%PDF-1.4 Marwick")),
        ("text/plain", coded(b"%PDF-1.4 Marwick")),
        ("text/plain", coded(b"\x89PNG\r\n")),
        ("text/plain; charset=unheard-of", coded(b"Marwick")),
        ("text/html", coded(b'<img src="data:image/png;base64,iVBO">')),
        ("text/plain", "Marwick, not Base64"),
    ],
)
def test_an_attachment_that_cannot_be_read_is_left_out_and_counted(cli, kind, data):
    run = cli(
        "anonymize a.ndjson --report r.json",
        {"a.ndjson": lines(patient("a17", photo=[{"contentType": kind, "data": data}]))},
    )
    [photo] = json.loads(run.out)["photo"]
    assert "data" not in photo and photo["_data"]["extension"][0]["valueCode"] == "masked"
    assert "left out, since they cannot be read: 1." in run.err
    assert json.loads(Path("r.json").read_text())["attachments_left_out"] == 1


def test_other_json_with_a_resource_type_is_not_fhir(anonymize):
    value = {"resourceType": "AWS::S3::Bucket", "data": "ok", "size": 3}
    assert anonymize(value) == value


def test_a_field_is_dropped(anonymize):
    assert list(anonymize(patient("a17", gender="female"), "--drop birthDate")) == ["resourceType", "id", "gender"]


def test_restore(cli):
    note = {"contentType": "text/plain", "data": coded(b"Write to jo@fernmail.org")}
    old = lines(patient("5520917", name=[{"family": "Marwick"}], photo=[note]), condition("Patient/5520917"))
    new = cli("anonymize a.ndjson --vault v.db", {"a.ndjson": old}).out
    assert cli("restore b.ndjson --vault v.db --subject 5520917", {"b.ndjson": new}, detectors=None).out == old != new


def test_a_patients_name_is_found_in_the_notes_of_another_file(cli):
    white = {"coding": [{"system": "urn:oid:2.16.840.1.113883.6.238", "code": "2106-3", "display": "White"}]}
    note = condition("Patient/a17", note=[{"text": "Hope White has hepatitis B."}], category=[white])
    person = patient("a17", name=[{"family": "White", "given": ["Hope", "B"]}])
    cli("anonymize in -o out", {"in/Condition.ndjson": lines(note), "in/Patient.ndjson": lines(person)})
    note, person = (json.loads(path.read_text()) for path in sorted(Path("out").glob("*.ndjson")))
    [name] = person["name"]
    assert note["note"][0]["text"] == f"{name['given'][0]} {name['family']} has hepatitis B."
    assert name["family"] != "White" and note["category"] == [white]


@pytest.mark.parametrize("option", ["--subject all", "--policy p.toml"])
def test_an_earlier_deliverys_offset_is_kept(cli, option):
    files = {"a.ndjson": lines(patient("a17"), patient("b23")), "p.toml": "format = 1\ndate_shift = [-90, -1]"}
    a, b = map(json.loads, cli(f"anonymize a.ndjson {option}", files).out.splitlines())
    assert a["birthDate"] == b["birthDate"] != "1961-05-23"


def test_a_field_can_name_the_subject_of_each_resource_in_a_list(anonymize, surrogate):
    new = anonymize([patient("5520917", gender="male"), patient("7731905", gender="other")], "--subject-field gender")
    assert [each["birthDate"] for each in new] == [
        surrogate("1961-05-23", "DATE", subject=s) for s in ("male", "other")
    ]


def test_what_only_looks_like_a_tag_is_examined(anonymize):
    assert "fernmail" not in str(anonymize(patient("a17", text={"div": "<div>From <jo@fernmail.org></div>"})))


def test_the_model_leaves_a_concepts_text(cli):
    old = condition("Patient/a17", code={"text": "lisinopril"}, category=[{"text": "Alanine aminotransferase"}])
    new = json.loads(cli("anonymize a.json", {"a.json": json.dumps(old)}, detectors=None).out)
    assert (new["code"], new["category"]) == (old["code"], old["category"])
