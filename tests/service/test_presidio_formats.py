import tomllib
from pathlib import Path

import pytest
from presidio_analyzer import PatternRecognizer, predefined_recognizers

from spacy_pii.service.presidio.formats import FORMATS

VALUES = tomllib.loads(Path(__file__).with_name("presidio_values.toml").read_text("utf-8"))
THEIRS = [
    kind()
    for kind in vars(predefined_recognizers).values()
    if isinstance(kind, type) and issubclass(kind, PatternRecognizer)
]


def analyze(client, text, *entities, **options):
    response = client.post("/analyze", json={"text": text, "language": "en", "entities": entities, **options})
    assert response.status_code == 200, response.text
    return {(result["entity_type"], text[result["start"] : result["end"]]) for result in response.json()}


def test_every_entity_of_presidios_patterns_is_supported(client):
    theirs = {entity for recognizer in THEIRS for entity in recognizer.supported_entities}
    assert len(theirs) > 80
    assert theirs <= set(client.get("/supportedentities").json())


@pytest.mark.parametrize("entity", FORMATS)
def test_a_value_is_found_when_its_entity_is_asked_for(client, entity):
    value, cue = VALUES[entity], FORMATS[entity].cues.split()[0]
    assert (entity, value) in analyze(client, f"{cue}: {value}.", entity, score_threshold=0.8)
    if entity != "US_HEALTH_INSURANCE_MEMBER_ID":  # which has no format of its own
        assert (entity, value) in analyze(client, f"Please use {value}, thanks", entity)


@pytest.mark.parametrize(
    ("text", "entity", "value"),
    [
        ("my social is 536904399", "US_SSN", "536904399"),
        ("My SIN is 130 692 544", "CA_SIN", "130 692 544"),
        ("My TFN is 876 543 210", "AU_TFN", "876 543 210"),
        ("ids=12 130 692 544 77", "CA_SIN", "130 692 544"),
        ("130\u00a0692\u00a0544", "CA_SIN", "130\u00a0692\u00a0544"),
        ("번호는１３０６９２５４４입니다", "CA_SIN", "１３０６９２５４４"),
        ("Order no. 4111 1111 1111 1111 123", "CREDIT_CARD", "4111 1111 1111 1111"),
        ("seen 20211118103000", "CREDIT_CARD", None),
        ("SIN: 130 692 545", "CA_SIN", None),
        ("pi is 3.130692544", "CA_SIN", None),
        ("build a130692544f", "CA_SIN", None),
        ("le 12.03.21 a eu lieu", "UK_NINO", None),
        ("it is a 12 hour shift", "DE_KFZ", None),
        ("the code 20481733", "US_CLAIM_NUMBER", None),
        ("1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb", "CRYPTO", None),
    ],
)
def test_hits_and_near_misses(client, text, entity, value):
    assert analyze(client, text, entity) == ({(entity, value)} if value else set())


@pytest.mark.parametrize(
    "entity", [e for e, form in FORMATS.items() if callable(form.check) and not e.startswith("ZA_")]
)
def test_our_check_digits_accept_no_less_than_presidios(client, entity):
    [theirs] = [recognizer for recognizer in THEIRS if recognizer.supported_entities == [entity]]
    value = VALUES[entity]
    at = [at for at, char in enumerate(value) if char.isdigit()][5]
    variants = [value[:at] + digit + value[at + 1 :] for digit in "0123456789"]
    accepted = {variant for variant in variants if (entity, variant) in analyze(client, variant, entity)}
    assert {variant for variant in variants if theirs.analyze(variant, [entity])} <= accepted
    assert 1 <= len(accepted) <= 2


def test_a_number_is_each_asked_entity_whose_check_it_passes_and_no_weaker_one(client):
    found = analyze(client, "use 130692544", "CA_SIN", "US_SSN", "AU_TFN", "DE_BSNR")
    assert {entity for entity, _ in found} == {"CA_SIN", "US_SSN"}


def test_without_entities_bare_digits_need_a_cue(client):
    assert analyze(client, "use 130 692 544") == set()
    assert {value for _, value in analyze(client, "NAS 130 692 544")} == {"130 692 544"}
    assert {value for _, value in analyze(client, f"pay {VALUES['CRYPTO']}")} == {VALUES["CRYPTO"]}


def test_the_servers_allow_list_and_labels_hold(serve):
    client = serve(allow=["130 692 544"], labels=["EMAIL"])
    assert analyze(client, "130 692 544 or 876 543 210", "CA_SIN", "AU_TFN") == {("AU_TFN", "876 543 210")}
    assert analyze(client, VALUES["CRYPTO"]) == set()


def test_presidios_own_recognizers_work_as_ad_hoc_ones(client):
    recognizers = [
        {**theirs.to_dict(), "supported_language": "en", "supported_entity": f"THEIR_{theirs.supported_entities[0]}"}
        for theirs in THEIRS
    ]
    found = analyze(client, "at 2001:db8::8a2e:7334 with AB123456C", ad_hoc_recognizers=recognizers)
    assert {("THEIR_IP_ADDRESS", "2001:db8::8a2e:7334"), ("THEIR_UK_NINO", "AB123456C")} <= found
