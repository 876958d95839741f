import hashlib
import json

import pytest
from presidio_analyzer import AnalyzerRequest, RecognizerResult
from presidio_anonymizer import AnonymizerEngine, DeanonymizeEngine, entities

from spacy_pii import Anonymizer
from spacy_pii.service.access import Access
from spacy_pii.service.presidio import patterns

TEXT = "Anna Smith, SSN 536-22-8145, passport 912803456, MRN 4820917, anna@fernmail.org, 3 May 2021, zip 80203."
ZIP = {"name": "Zip", "supported_entity": "ZIP", "patterns": [{"name": "weak", "regex": r"\b\d{5}\b", "score": 0.01}]}


def analyze(client, text=TEXT, **options):
    response = client.post("/analyze", json={"text": text, "language": "en", **options})
    assert response.status_code == 200, response.text
    return [(result["entity_type"], text[result["start"] : result["end"]]) for result in response.json()]


def anonymize(client, text, results, **options):
    results = [dict(zip(("entity_type", "start", "end", "score"), result, strict=True)) for result in results]
    return client.post("/anonymize", json={"text": text, "analyzer_results": results, **options})


def test_findings_have_presidios_names(client):
    assert analyze(client) == [
        ("PERSON", "Anna Smith"),
        ("US_SSN", "536-22-8145"),
        ("US_PASSPORT", "912803456"),
        ("ID", "4820917"),
        ("EMAIL_ADDRESS", "anna@fernmail.org"),
        ("DATE_TIME", "3 May 2021"),
        ("LOCATION", "80203"),
    ]


def test_presidios_own_classes_agree_with_our_fields(client):
    assert client.post("/analyze", json={**vars(AnalyzerRequest({})), "text": "", "language": "en"}).json() == []
    result = client.post("/analyze", json={"text": TEXT, "language": "en"}).json()[0]
    assert RecognizerResult.from_json(result) == RecognizerResult("PERSON", 0, 10, 1.0)
    assert result.keys() == RecognizerResult.from_json(result).to_dict().keys() - {"recognition_metadata"}


def test_every_supported_entity_can_be_asked_for(client):
    entities = client.get("/supportedentities", params={"language": "de"}).json()
    assert {"PERSON", "CREDIT_CARD", "IBAN_CODE", "US_SSN"} <= set(entities)
    assert "ORGANIZATION" not in entities  # this server has no model
    assert set(analyze(client, entities=entities)) >= set(analyze(client))
    assert client.get("/supportedentities", params={"language": "th"}).status_code == 422


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"entities": ["US_SSN"]}, ["536-22-8145"]),
        ({"entities": ["ID"]}, ["536-22-8145", "912803456", "4820917"]),
        ({"entities": ["US_PASSPORT"]}, ["912803456", "4820917"]),
        ({"entities": ["US_PASSPORT"], "score_threshold": 0.5}, ["912803456"]),
        ({"entities": ["PERSON", "DATE_TIME"], "allow_list": ["Anna Smith", "May"]}, ["3 May 2021"]),
        ({"entities": ["PERSON", "DATE_TIME"], "allow_list": ["may"], "allow_list_match": "regex"}, ["Anna Smith"]),
        (
            {"entities": ["PERSON"], "allow_list": ["anna"], "allow_list_match": "regex", "regex_flags": 0},
            ["Anna Smith"],
        ),
        ({"entities": ["ZIP"], "ad_hoc_recognizers": [ZIP]}, ["80203"]),
        ({"entities": ["ZIP"], "ad_hoc_recognizers": [ZIP], "score_threshold": 0.4}, []),
        ({"entities": ["ZIP"], "ad_hoc_recognizers": [{**ZIP, "context": ["zip"]}], "score_threshold": 0.4}, ["80203"]),
        ({"entities": ["T"], "ad_hoc_recognizers": [{"supported_entity": "T", "deny_list": ["mrn", "pass"]}]}, ["MRN"]),
    ],
)
def test_options_are_honoured(client, options, found):
    assert [value for _, value in analyze(client, **options)] == found


def test_unknown_entities_are_named_and_the_rest_are_answered(client):
    body = {"text": TEXT, "language": "en", "entities": ["US_SSN", "SHOE_SIZE", "a\r\nX: ü"]}
    response = client.post("/analyze", json=body)
    assert [result["entity_type"] for result in response.json()] == ["US_SSN"]
    assert response.headers["X-Unsupported-Entities"] == "SHOE_SIZE,?"
    assert "X-Unsupported-Entities" not in client.post("/analyze", json={**body, "entities": ["US_SSN"]}).headers


def test_context_is_a_cue(client):
    assert analyze(client, "4820917") == []
    assert analyze(client, "4820917", context=["patient", "id"]) == [("ID", "4820917")]
    assert analyze(client, "Hi Anna Smith", context=["jo@fernmail.org"]) == [("PERSON", "Anna Smith")]


def test_a_list_of_texts_an_explanation_and_a_correlation_id(client):
    options = {"language": "en", "return_decision_process": True, "correlation_id": "c-1"}
    response = client.post("/analyze", json={"text": ["", "jo@fernmail.org"], **options})
    [], [result] = response.json()
    assert result["analysis_explanation"]["recognizer"] == "rule:email"
    assert response.headers["X-Correlation-Id"] == "c-1"


def recognizer(regex, **options):
    return {"ad_hoc_recognizers": [{"supported_entity": "X", "patterns": [{"regex": regex, "score": 1}], **options}]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entities": ["SHOE_SIZE"]}, "Unknown label SHOE_SIZE"),
        ({"entities": ["ZIP"], "ad_hoc_recognizers": [ZIP], "language": "de"}, "Unknown label ZIP"),
        ({"language": "th"}, "Unknown language"),
        ({"trace": True}, "trace"),
        ({"nlp_artifacts": {}}, "not supported"),
        ({"regex_flags": 2}, "only where"),
        ({"ad_hoc_recognizers": [{"supported_entity": "X"}]}, "needs `patterns`"),
        (recognizer("("), "not valid"),
        (recognizer("a", global_regex_flags=64), "flags"),
        (recognizer("(a{1000}){1000}"), "repeat too often"),
        (recognizer("((a{99}[)]){99}\\)){99}"), "repeat too often"),
        (recognizer("((a{99}(?#()){99}(?#()){99}"), "repeat too often"),
        (recognizer("((a{99}[[:alpha:](]){99}[[:alpha:](]){99}"), "repeat too often"),
        ({"text": "a" * 60 + "!", **recognizer("(a|aa)+$")}, "took over"),
    ],
)
def test_what_cannot_be_honoured_is_an_error(client, monkeypatch, options, message):
    monkeypatch.setattr(patterns, "_SECONDS", 0.2)
    response = client.post("/analyze", json={"text": TEXT, "language": "en", **options})
    assert (response.status_code, message in response.json()["error"]) == (422, True)


def test_the_round_trip_keeps_the_separators_that_litellm_puts_between_messages(client):
    text = "🙂\ue000Anna Smith\ue001anna@fernmail.org\ue000"
    results = client.post("/analyze", json={"text": text, "language": "en"}).json()
    assert client.post("/anonymize", json={"text": text, "analyzer_results": results}).json() == {
        "text": "🙂\ue000<PERSON>\ue001<EMAIL_ADDRESS>\ue000",
        "items": [
            {
                "start": 11,
                "end": 26,
                "score": results[1]["score"],
                "entity_type": "EMAIL_ADDRESS",
                "text": "<EMAIL_ADDRESS>",
                "operator": "replace",
            },
            {"start": 2, "end": 10, "score": 1, "entity_type": "PERSON", "text": "<PERSON>", "operator": "replace"},
        ],
    }


@pytest.mark.parametrize(
    ("operator", "new"),
    [
        ({"type": "replace", "new_value": "X"}, "X"),
        ({"type": "replace", "new_value": ""}, "<NAME>"),
        ({"type": "redact"}, ""),
        ({"type": "keep"}, "Anna"),
        ({"type": "mask", "masking_char": "*", "chars_to_mask": 3, "from_end": True}, "A***"),
        ({"type": "mask", "masking_char": "*", "chars_to_mask": 1}, "*nna"),
        ({"type": "mask", "masking_char": "#", "chars_to_mask": 99}, "####"),
        ({"type": "hash", "salt": "s" * 16}, hashlib.sha256(b"Anna" + b"s" * 16).hexdigest()),
        ({"type": "hash", "hash_type": "sha512", "salt": "s" * 16}, hashlib.sha512(b"Anna" + b"s" * 16).hexdigest()),
    ],
)
def test_operators(client, operator, new):
    operators = {"NAME": operator, "DEFAULT": {"type": "replace", "new_value": "?"}}
    response = anonymize(client, "To Anna, Ely.", [("NAME", 3, 7, 1), ("CITY", 9, 12, 1)], anonymizers=operators)
    assert response.json()["text"] == f"To {new}, ?."


def test_a_hash_without_a_salt_cannot_be_looked_up(client):
    options = {"anonymizers": {"DEFAULT": {"type": "hash"}}}
    assert len({anonymize(client, "Anna", [("A", 0, 4, 1)], **options).json()["text"] for _ in range(2)}) == 2


@pytest.mark.parametrize(
    ("results", "new"),
    [
        ([("A", 0, 2, 1), ("A", 3, 5, 1)], "<A> ef"),
        ([("A", 0, 4, 1), ("A", 3, 8, 1)], "<A>"),
        ([("A", 0, 5, 0.1), ("B", 3, 5, 1)], "<A> ef"),
        ([("A", 0, 2, 0.1), ("B", 0, 2, 1)], "<B> cd ef"),
        ([("B", 3, 8, 1), ("A", 0, 5, 1)], "<A><B>"),
    ],
)
def test_overlaps_are_resolved_as_in_presidio(client, results, new):
    assert anonymize(client, "ab cd ef", results).json()["text"] == new


@pytest.mark.parametrize(
    ("result", "operator"),
    [
        (("A", 0, 9, 1), {"type": "redact"}),
        (("A", -1, 2, 1), {"type": "redact"}),
        (("A", 0, 2, 1), {"type": "encrypt", "key": "k" * 15}),
        (("A", 0, 2, 1), {"type": "hash", "hash_type": "md5"}),
        (("A", 0, 2, 1), {"type": "redact", "new_value": "X"}),
    ],
)
def test_wrong_results_and_operators_are_refused(client, result, operator):
    assert anonymize(client, "ab cd ef", [result], anonymizers={"A": operator}).status_code == 422


@pytest.mark.parametrize("key", ["k" * 16, "k" * 24, "å" * 16])
def test_presidio_and_we_decrypt_what_the_other_wrote(client, key):
    text, results = "🙂 Åsa Öst, of sixteen letters!.", [("PERSON", 2, 9, 0.9), ("X", 14, 30, 1)]
    encrypt, decrypt = ({"DEFAULT": entities.OperatorConfig(name, {"key": key})} for name in ("encrypt", "decrypt"))
    ours = anonymize(client, text, results, anonymizers={"DEFAULT": {"type": "encrypt", "key": key}}).json()
    assert "Åsa" not in ours["text"]
    items = [entities.OperatorResult.from_json(item) for item in ours["items"]]
    assert DeanonymizeEngine().deanonymize(ours["text"], items, decrypt).text == text

    theirs = AnonymizerEngine().anonymize(text, [entities.RecognizerResult(*result) for result in results], encrypt)
    body = {"text": theirs.text, "anonymizer_results": [item.to_dict() for item in theirs.items]}
    restored = client.post("/deanonymize", json={**body, "deanonymizers": {"DEFAULT": {"type": "decrypt", "key": key}}})
    assert restored.json() == json.loads(DeanonymizeEngine().deanonymize(theirs.text, theirs.items, decrypt).to_json())
    assert restored.json()["text"] == text


def test_deanonymize_keeps_what_it_is_told_to_and_refuses_what_it_cannot_decrypt(client):
    chosen = {"A": {"type": "encrypt", "key": "k" * 16}, "B": {"type": "redact"}}
    hidden = anonymize(client, "Anna Ely", [("A", 0, 4, 1), ("B", 5, 8, 1)], anonymizers=chosen).json()
    decrypt, keep = {"type": "decrypt", "key": "k" * 16}, {"type": "deanonymize_keep"}

    def deanonymize(items=hidden["items"], **operators):
        body = {"text": hidden["text"], "anonymizer_results": items, "deanonymizers": operators}
        return client.post("/deanonymize", json=body).json()

    assert deanonymize(A=decrypt, B=keep)["text"] == "Anna "
    assert "cannot be decrypted" in deanonymize(A={**decrypt, "key": "x" * 16}, B=keep)["error"]
    assert "cannot be decrypted" in deanonymize(DEFAULT=decrypt)["error"]
    assert "needs an operator" in deanonymize(A=decrypt)["error"]
    assert "overlap" in deanonymize(hidden["items"] * 2, DEFAULT=keep)["error"]
    assert "16, 24 or 32" in deanonymize(DEFAULT={**decrypt, "key": "\u00e5" * 15})["error"]


def test_the_operators_are_listed(client):
    assert client.get("/anonymizers").json() == ["replace", "redact", "keep", "mask", "hash", "encrypt", "surrogate"]
    assert client.get("/deanonymizers").json() == DeanonymizeEngine().get_deanonymizers()


def test_the_examples_under_docs_succeed(serve, tmp_path):
    client = serve(access=Access({"t" * 32: "clinic"}), vault=tmp_path / "vault.db")
    reference = client.get("/openapi.json").json()

    def example(schema):
        """As Swagger UI builds it."""
        schema = reference["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        if "examples" in schema:
            return schema["examples"][0]
        return {"items": [example(schema["properties"]["items"]["items"])]}

    statuses = {}
    for path, methods in reference["paths"].items():
        for method, route in methods.items():
            body = example(route["requestBody"]["content"]["application/json"]["schema"]) if method == "post" else None
            response = client.request(method, path, json=body, headers={"Authorization": "Bearer " + "t" * 32})
            statuses[path] = response.status_code
    assert "/deanonymize" in statuses
    assert statuses == dict.fromkeys(statuses, 200)


def test_surrogates_are_those_of_the_engine(serve, client, key):
    settings = {"detectors": ["rules"], "deny": {"PERSON": ["Anna Smith"]}}
    body = {"text": TEXT, "analyzer_results": client.post("/analyze", json={"text": TEXT, "language": "en"}).json()}
    by_default = serve(presidio_surrogates=True, **settings).post("/anonymize", json=body)
    on_request = client.post("/anonymize", json={**body, "anonymizers": {"DEFAULT": {"type": "surrogate"}}})
    assert (
        by_default.json()["text"] == on_request.json()["text"] == Anonymizer(key=key, **settings).anonymize(TEXT).text
    )


def test_an_id_that_was_not_asked_for_hides_nothing_that_was(serve):
    client, text = serve(rules=[{"label": "BADGE", "pattern": r"B-\d{5}"}]), "Order no. WEB-B-20931"
    assert analyze(client, text) == [("ID", "WEB-B-20931")]
    assert analyze(client, text, entities=["US_SSN", "BADGE"]) == [("BADGE", "B-20931")]
