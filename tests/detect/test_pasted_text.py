"""Chart shorthand, dumps, mail and code: the values change, and the format around them stays."""

import base64
import random
import re
import sqlite3
import warnings

import pytest

from spacy_pii import Anonymizer
from spacy_pii.detect.filters import Evidence, apply_filters
from spacy_pii.detect.rules import find
from spacy_pii.findings import Finding
from spacy_pii.lang import Lang

KEY = "0123456789abcdef" * 2
RULES = Anonymizer(detectors=["rules"], key=KEY)
WIF = "5HueCGU8rMjxEXxiPuD5BDku4MkFqeZyd4dZ1jvhTVqvbTLvyTJ"  # the example of the format's specification
DUMP = """CREATE TABLE `t` (
  `price` decimal(8,2) DEFAULT '1,5',
  `surname` text, `phone` int, lat real,
  PRIMARY KEY (`price`)
);
INSERT INTO `t` VALUES (4.25,'Day',3125550148,-47.62),(1,'O''Long',3125550149,NULL);"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HPI: 96F presents. Pt is a 93 M with CHF. 91M with CHF, in his late 90s.", ["96", "93", "91", "90s"]),
        ("Fever of 101F with chills. Temp: 101F. Placed a 16F catheter. Heap at 96M with 4 threads, in the 90s.", []),
        ("<password><![CDATA[hunter2x]]></password><password><![CDATA[a<b&c9]]></password>", ["hunter2x", "a<b&c9"]),
        (DUMP, ["Day", "3125550148", "-47.62", "O''Long", "3125550149"]),
        ("QTY  MRN    PASSWORD\n4    48214  dragon\n\n5    6      words", ["48214", "dragon"]),
        ("<table><tr><th>Surname<th>Qty<tr><td>Day<td>4</table><table><tr><td>Hat<td>5</table>", ["Day"]),
        ("lat,lon,long\n47.62,-122.34,7", ["47.62", "-122.34"]),
        ("GET /a?first_name=will&last_name=De+Young&q=Hat", ["will", "De", "Young"]),
        ("""surname=Day User(first_name='May') {"lastName": "Long", "file_name": "Hat"}""", ["Day", "May", "Long"]),
        ('User(first_name=first, last_name=row.last, surname=None) {"last_name": "Last name"}', []),
        ("dob=datetime.date(1961, 5, 3), size(1961, 5, 3)", ["1961, 5, 3"]),
        (f"import {WIF}", [WIF]),
        ('<svg xmlns="http://www.w3.org/2000/svg" xmlns:a="http://jo.example.org/a">', ["http://jo.example.org/a"]),
    ],
)
def test_what_the_rules_find(text, expected):
    assert [text[slice(*f.span)] for f in RULES.detect(text, lang="en")] == expected


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("https://maps.example.com/?q=47.620422,-122.349358", r".*\?q=47\.[56]\d{5},-122\.[234]\d{5}"),
        ('{"latitudeE7": 476204220, "longitudeE7": -1223493580}', r".*: 47[56]\d{6}, .*: -122[234]\d{6}}"),
        ("dob=date(1961, 12, 15)", r"dob=date\(196[0-2], (1[0-2]|[1-9]), [1-9]\d?\)"),
        ("APP_KEY=base64:2fl+Ktvkfl+Fuz4Qp/A75G2RTiWVA/ZoKZvp6fiiM10=", r"APP_KEY=base64:\S{43}="),
    ],
)
def test_a_surrogate_stays_valid(text, pattern):
    new = RULES.anonymize(text, lang="en").text
    assert new != text
    assert re.fullmatch(pattern, new)


def test_a_tag_for_a_bare_sql_number_is_quoted():
    database = sqlite3.connect(":memory:")
    database.executescript(Anonymizer(detectors=["rules"], mode="tag", key=KEY).anonymize(DUMP).text)
    assert database.execute("SELECT phone FROM t").fetchall() == [("<PHONE_1>",), ("<PHONE_2>",)]
    database.close()


@pytest.mark.parametrize(
    ("text", "predicted", "label", "left"),
    [
        ('multipart/mixed; boundary="=_Part_48213"\n\n--=_Part_48213--\n', "Part_48213", "ID", []),
        ("Content-Transfer-Encoding: base64", "base64", "USERNAME", []),
        ("96M with CHF.", "with CHF", "MONEY", []),
        ("saved as cp1252.", "cp1252", "ID", []),
        ("<a><![CDATA[x9z]]></a>", r"CDATA.*</a", "SECRET", ["x9z"]),
        ("{'word': b'hunter2x'}", "b'hunter2x", "SECRET", ["hunter2x"]),
        ("redis://:pw@cache:6379/0", "6379/0", "ID", []),
        ("db:\n  port: 5432\n", "5432", "POSTCODE", []),
    ],
)
def test_the_words_of_a_format_are_cut_from_predictions(text, predicted, label, left):
    predictions = [Finding(*match.span(), label, source="model") for match in re.finditer(predicted, text)]
    english = Lang("en", "US")
    evidence = Evidence(text, english, lambda word: False, find(text, english), False, None)
    assert [text[slice(*f.span)] for f in apply_filters(predictions, evidence)] == left


def test_long_base64_that_is_not_read_gets_a_warning():
    data = base64.encodebytes(random.Random(0).randbytes(3000)).decode()
    with pytest.warns(UserWarning, match="Base64 holds no text"):
        RULES.detect(data)
    with warnings.catch_warnings(action="error"):
        RULES.detect(base64.encodebytes(b"Plain words, and no more. " * 100).decode())
        RULES.detect(f"-----BEGIN PRIVATE KEY-----\n{data}-----END PRIVATE KEY-----")
