import json
from copy import deepcopy
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import pytest

from spacy_pii import Anonymizer, InputError, Restorer, restore

KEY = "0123456789abcdef" * 2
ORDERS = {
    "orders": [
        {"name": "Anna Smith", "email": "anna@fernmail.org", "age": 42, "count": 42, "paid": True, "gift": None},
        {"name": "Tom Okafor", "birth_date": "1984-03-09", "phone": 3125550147, "note": 'Ask "jo@fernmail.org".\n'},
    ],
    "owners": {"kim@fernmail.org": ["+1 312 555 0199", 1.5]},
}


def make(**settings):
    return Anonymizer(detectors=["rules"], key=KEY, **settings)


@pytest.mark.parametrize(
    ("options", "inputs"),
    [("", {}), ("--subject 7 --tenant a --lang de", {"subject": 7, "tenant": "a", "lang": "de"})],
)
def test_data_becomes_what_its_file_becomes(cli, options, inputs):
    given = deepcopy(ORDERS)
    data = make().anonymize_data(given, **inputs).data
    assert data == json.loads(cli(f"anonymize in.json {options}", {"in.json": json.dumps(ORDERS)}).out)
    assert given == ORDERS
    assert not any(value in json.dumps(data) for value in ("Smith", "fernmail", "1984-03-09", "5550147"))


@pytest.mark.parametrize("mode", ["surrogate", "tag", "hash", "mask"])
def test_data_is_restored_exactly(mode):
    given = ORDERS if mode != "mask" else ORDERS["orders"]  # a masked key cannot come back
    result = make(mode=mode).anonymize_data(given)
    assert restore(result.data, result) == given != result.data


def test_a_fhir_resource_becomes_what_its_file_becomes(cli):
    patient = {
        "resourceType": "Patient",
        "id": "4711",
        "photo": [{"contentType": "image/png", "data": "iVBORw0KGgo="}],
        "name": [{"use": "official", "family": "Okafor", "given": ["Faith"]}],
        "active": True,
        "birthDate": "1984-03-09",
    }
    with pytest.warns(UserWarning, match="Attachments left out"):
        data = make().anonymize_data(patient).data
    assert data == json.loads(cli("anonymize in.json", {"in.json": json.dumps(patient)}).out)
    assert not any(value in str(data) for value in ("4711", "iVBOR", "Okafor", "Faith", "1984-03-09"))


def test_a_reply_in_another_shape_is_restored():
    result = make().anonymize_data(ORDERS)
    first, second = result.data["orders"]
    assert restore({"orders": [second, first]}, result) == {"orders": ORDERS["orders"][::-1]}
    reply = [{"to": (first["email"],), "n": first["age"], "phone": second["phone"]}]
    assert restore(reply, result) == [{"to": ("anna@fernmail.org",), "n": first["age"], "phone": 3125550147}]
    assert "".join(Restorer(result).stream(f"Dear {second['name']}!")) == "Dear Tom Okafor!"


def test_the_keys_and_dates_of_every_row_are_restored_in_a_text():
    rows = [{"patient_id": f"P4821{n}", "visit_date": f"2021-05-1{n}"} for n in range(3)]
    result = make().anonymize_data(rows)
    assert (
        restore("{patient_id} came on {visit_date}.".format(**result.data[2]), result) == "P48212 came on 2021-05-12."
    )


def test_data_is_restored_from_a_vault(tmp_path):
    anonymizer = make(vault=tmp_path / "vault.db")
    given = [{"name": "Anna Smith", "email": "anna@fernmail.org"}]
    assert restore(anonymizer.anonymize_data(given).data, vault=anonymizer.vault) == given


def test_tags_go_on_through_the_data_and_the_conversation():
    anonymizer = make(mode="tag")
    first = anonymizer.anonymize("From a@fernmail.org")
    second = anonymizer.anonymize_data([{"email": "b@fernmail.org"}, {"email": "a@fernmail.org"}], earlier=first)
    assert second.data == [{"email": "<EMAIL_2>"}, {"email": "<EMAIL_1>"}]
    assert anonymizer.anonymize("c@fernmail.org", earlier=[first, second]).text == "<EMAIL_3>"


def test_values_keep_their_types():
    given = {
        "birth_date": date(1984, 3, 9),
        "admission_date": datetime(2021, 5, 4, 10, 30, 0, 5, tzinfo=UTC),
        "salary": Decimal("51200.50"),
        "patient_id": UUID("1d604da9-9a81-4ba9-80c2-de3375d59b40"),
        7: (float("inf"), 1e-07),
    }
    result = make().anonymize_data(given)
    assert [type(value) for value in result.data.values()] == [type(value) for value in given.values()]
    assert [key for key in given if result.data[key] == given[key]] == [7]
    assert result.data["admission_date"].timetz() == given["admission_date"].timetz()
    assert restore(result.data, result) == given


def test_a_policy_drops_fields(tmp_path):
    (tmp_path / "p.toml").write_text('[fields]\nsecret = "drop"\n')
    given = {"secret": {"a": 1}, "day": date(2020, 1, 1).isoweekday()}
    assert make(policy=tmp_path / "p.toml").anonymize_data(given).data == {"day": 3}


def test_what_cannot_be_examined_is_refused():
    loop = []
    loop.append(loop)
    for given, message in [({"a": b"jo"}, "type bytes"), (loop, "itself"), ("jo", "not str"), ({1: 1, "1": 2}, "same")]:
        with pytest.raises(InputError, match=message):
            make().anonymize_data(given)
