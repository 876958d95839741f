import json
import sqlite3
from contextlib import closing

import pytest

from spacy_pii import Anonymizer, SettingError
from spacy_pii.service.access import Access

TEXT = "🙂 Anna Smith and Ola Berg wrote from anna@fernmail.org on 03/05/2021."
TOKEN = "a1" * 16
OPTIONS = [
    {},
    {"lang": "en-GB", "subject": 4711, "known": {"PERSON": ["Ola Berg"]}},
    {"labels": ["EMAIL"]},
    {"mode": "tag"},
    {"labels": ["DATE"], "mode": "hash"},
]


def by_library(key, labels=None, mode=None, **inputs):
    anonymizer = Anonymizer(key=key, detectors=["rules"], deny={"PERSON": ["Anna Smith"]}, labels=labels, mode=mode)
    return anonymizer.anonymize(TEXT, **inputs)


@pytest.mark.parametrize("options", OPTIONS)
def test_the_result_is_the_librarys(client, key, options):
    answer, result = client.post("/v1/anonymize", json={"text": TEXT, **options}).json(), by_library(key, **options)
    assert answer["text"] == result.text != TEXT
    for given, f in zip(answer["findings"], result.findings, strict=True):
        assert (given["start"], given["end"], given["label"]) == (f.start_char, f.end_char, f.label)
        assert answer["text"][given["new_start"] : given["new_end"]] == given["replacement"] == f.replacement
    assert "Anna Smith" not in json.dumps(answer)


def test_batches_keep_their_order_and_each_items_options(client, key):
    answer = client.post("/v1/anonymize/batch", json={"items": [{"text": TEXT, **o} for o in OPTIONS]}).json()
    assert [result["text"] for result in answer["results"]] == [by_library(key, **o).text for o in OPTIONS]
    items = [{"text": ""}, {"text": "Ask jo@fernmail.org"}]
    results = client.post("/v1/detect/batch", json={"items": items}).json()["results"]
    assert results == [client.post("/v1/detect", json=item).json() for item in items]
    assert [[(f["start"], f["end"], f["source"]) for f in r["findings"]] for r in results] == [
        [],
        [(4, 19, "rule:email")],
    ]
    assert client.post("/v1/detect/batch", json={"items": [{"text": ""}] * 1001}).status_code == 422


def test_half_an_emoji_is_no_error(client):
    body = json.dumps({"text": "jo@fernmail.org \ud83d", "mode": "tag"})
    response = client.post("/v1/anonymize", content=body, headers={"Content-Type": "application/json"})
    assert response.json()["text"] == "<EMAIL_1> \ud83d"


@pytest.mark.parametrize("labels", [[], ["ORG"]])
def test_labels_that_would_find_nothing_are_refused(client, labels):
    assert client.post("/v1/anonymize", json={"text": TEXT, "labels": labels}).status_code == 422


def test_the_servers_settings_are_the_defaults(serve):
    client = serve(lang="en-GB", labels=["EMAIL", "CARD"], mode={"CARD": "mask"})
    settings = client.get("/v1/settings").json()
    assert (settings["lang"], [label for label, on in settings["labels"].items() if on]) == ("en-GB", ["CARD", "EMAIL"])
    answer = client.post("/v1/anonymize", json={"text": "jo@fernmail.org 4111111111111111", "mode": "tag"}).json()
    assert answer["text"] == "<EMAIL_1> " + "*" * 16


def test_a_random_key_is_one_key_for_all_requests(serve):
    with pytest.warns(UserWarning, match="No key is set"):
        client = serve(key=None)
    answers = [client.post("/v1/anonymize", json={"text": TEXT, **o}).json() for o in ({}, {"mode": "surrogate"})]
    assert answers[0] == answers[1]


def test_a_subject_opens_name_parts_and_dates(serve, tmp_path):
    client = serve(access=Access({TOKEN: "acme"}), vault=tmp_path / "vault.db")
    client.headers["Authorization"] = f"Bearer {TOKEN}"
    answer = client.post("/v1/anonymize", json={"text": TEXT, "subject": 7, "known": {"PERSON": ["Ola Berg"]}}).json()
    reply = f"Mr {answer['findings'][0]['replacement'].split()[-1]} wrote on {answer['findings'][-1]['replacement']}."
    assert client.post("/v1/restore", json={"text": reply}).json() == {"text": reply, "left_alone": 2}
    assert (
        client.post("/v1/restore", json={"text": reply, "subject": "7"}).json()["text"]
        == "Mr Berg wrote on 03/05/2021."
    )


def test_restoring_without_a_vault_says_so(serve):
    client = serve(access=Access({TOKEN: "acme"}))
    response = client.post("/v1/restore", json={"text": "a"}, headers={"Authorization": f"Bearer {TOKEN}"})
    assert (response.status_code, "--vault" in response.json()["error"]) == (422, True)


def test_a_damaged_vault_is_the_servers_fault(serve, tmp_path, caplog):
    client = serve(vault=tmp_path / "vault.db")
    with closing(sqlite3.connect(tmp_path / "vault.db")) as connection:
        connection.execute("DROP TABLE entries")
    response = client.post("/v1/anonymize", json={"text": TEXT})
    assert response.status_code == 503
    assert "vault.db" in caplog.text
    assert "vault.db" not in response.text


def test_a_vault_with_a_random_key_is_refused(serve, tmp_path):
    with pytest.raises(SettingError, match="needs a key that lasts"):
        serve(key=None, vault=tmp_path / "vault.db")


@pytest.mark.parametrize("options", OPTIONS)
def test_data_becomes_what_the_library_makes_of_it(client, key, options):
    data = {"visits": [{"note": TEXT, "email": "jo@fernmail.org", "weight": 71.5, "paid": None}]}
    settings = {name: options.get(name) for name in ("labels", "mode")}
    anonymizer = Anonymizer(key=key, detectors=["rules"], deny={"PERSON": ["Anna Smith"]}, **settings)
    expected = anonymizer.anonymize_data(data, **{name: options[name] for name in options.keys() - settings}).data
    assert client.post("/v1/anonymize/data", json={"data": data, **options}).json() == {"data": expected}
    assert expected != data


def test_data_is_restored_only_for_its_tenant(serve, tmp_path):
    client = serve(access=Access({TOKEN: "acme", "b2" * 16: "bolt"}), vault=tmp_path / "vault.db")
    body = {"data": [{"name": "Anna Smith", "phone": 3125550147}]}

    def post(route, body, token):
        return client.post(route, json=body, headers={"Authorization": f"Bearer {token}"} if token else {})

    new = post("/v1/anonymize/data", body, TOKEN).json()
    assert post("/v1/restore/data", new, TOKEN).json() == {**body, "left_alone": 0}
    assert post("/v1/restore/data", new, "b2" * 16).json()["data"] == new["data"] != body["data"]
    assert post("/v1/restore/data", new, None).status_code == 401


@pytest.mark.parametrize("data", ['"jo@fernmail.org"', "[" * 150 + '"jo@fernmail.org"' + "]" * 150])
def test_data_that_is_no_object_or_is_too_deep_is_refused(client, data):
    headers = {"Content-Type": "application/json"}
    response = client.post("/v1/anonymize/data", content=f'{{"data": {data}}}', headers=headers)
    assert response.status_code == 422 and "fernmail" not in response.text


def test_decisions_correct_the_findings_and_the_later_one_wins(client):
    def anonymize(*decisions):
        spans = [
            dict(zip(("start", "end", "decision", "label", "everywhere"), each, strict=False)) for each in decisions
        ]
        body = {"text": "Anna Smith met Bo. Bo left.", "mode": "tag", "decisions": spans}
        return client.post("/v1/anonymize", json=body).json()

    assert (
        anonymize((0, 4, "keep"), (15, 17, "hide", "ORG", True))["text"] == "Anna <PERSON_1> met <ORG_1>. <ORG_1> left."
    )
    assert anonymize((15, 17, "hide", "ORG", True), (0, 17, "keep"))["text"] == "Anna Smith met Bo. <ORG_1> left."
    for wrong in ((0, 99, "keep"), (0, 4, "hide"), (0, 4, "hide", "Anna")):
        assert anonymize(wrong) == {"error": "decisions[0]: the span lies outside the text, or has an unknown label."}
