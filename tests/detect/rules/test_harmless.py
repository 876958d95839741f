import pytest

from spacy_pii.detect.rules import look_alikes, machine_names
from spacy_pii.lang import DEFAULT_LANG


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%20version 4.2.1.7 to v10.0.19045", ["4.2.1.7", "v10.0.19045"]),
        ("at commit 9fe2125, sha256:ab12cd34ef", ["9fe2125", "ab12cd34ef"]),
        ('{"createdAt": 1712938405122} epoch=1712938405', ["1712938405122", "1712938405"]),
        ('password: "${DB_PASSWORD}" token = fetch("API_TOKEN")', ["${DB_PASSWORD}", 'fetch("API_TOKEN")']),
        ("logging.info(self.name) and np.linalg.norm", ["logging.info", "self.name", "np.linalg.norm"]),
        ("Spare part DE47 7300 5500 8831 2046 19 fits", ["DE47 7300 5500 8831 2046 19"]),
        ("It reads 4111 1111 1111 1112.", ["4111 1111 1111 1112"]),
    ],
)
def test_look_alikes(text, expected):
    assert [text[start:end] for start, end in look_alikes(text, DEFAULT_LANG)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "anna.smith wrote, as did Anna.Smith(HR), anna.smith(at)example.org and self.made@example.org",
        "Bericht v. 4.4.11, version 03.05.2021, release 5.2021",
        "1712938405 and 9fe2125 and 4111111111111112",
        "Send the deposit today. Use this one: DE47 7300 5500 8831 2046 19",
        "DE89 3704 0044 0532 0130 00 and 4111 1111 1111 1111",
        "Track & trace 323299871204417, item 323299871204417",
        "Ray,DE47 7300 5500 8831 2046 19,Kassel",
        "| Line | DE47730055008831204619 |",
        "Line;DE47730055008831204619;4",
        "Name IBAN\n" + "Ray none\n" * 50 + "Lee DE47 7300 5500 8831 2046 19 new",
        'password = decrypt("hunter2")',
    ],
)
def test_what_may_be_private_is_no_look_alike(text):
    assert look_alikes(text, DEFAULT_LANG) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Node cache-east-6465550122-z1 is draining.", ["cache-east-6465550122-z1"]),
        ('{"podName": "web-prod-7d9f8b6c5d-x2k4q"} host=db-eu-04.', ["web-prod-7d9f8b6c5d-x2k4q", "db-eu-04"]),
        ("container build-agent-3125550199", ["build-agent-3125550199"]),
        ("Your parcel is eu-ship-4471902, on the tripod eu-ship-4471902", []),
        ("image chest-xray-4471902.dcm, host mail-to-4471902@example.org", []),
        ("container MSKU-EU-4471902, image scan-4471902, host anna-maria-smith", []),
        ("host li-wei-4411, pod web-okafor-01, node web-prod-okafor1, image web-prod-01-okafor", []),
    ],
)
def test_machine_names(text, expected):
    assert [text[start:end] for start, end in machine_names(text)] == expected
