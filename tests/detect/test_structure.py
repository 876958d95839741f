"""What the structure around a value settles: a table's header, a citation, a sum in brackets, a path."""

import pytest

from spacy_pii import Anonymizer

RULES = Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2)


def found(text, lang="en"):
    return [f"{f.label} {text[slice(*f.span)]}" for f in RULES.detect(text, lang=lang)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Look:\n| Surname | Qty |\n|---|--:|\n| Day | 4 |\n| N/A | 5 |\n\n| May | 6 |", ["PERSON Day"]),
        (" mrn  | ward\n------+-----\n 4471 | 7\n(1 row)", ["ID 4471"]),
        ('qty,last_name\r\n4,"Day, Jr"\r\n5,\r\n6,Long\r\n', ["PERSON Day, Jr", "PERSON Long"]),
        ("Nachname;Menge\nKoch;4", ["PERSON Koch"]),
        ("name\tage\nSummer Day\t41", ["PERSON Summer Day", "AGE 41"]),
        ("COPY public.users (id, name) FROM stdin;\n1\tHope\n2\t\\N\n\\.\n", ["ID 1", "PERSON Hope", "ID 2"]),
        (
            "INSERT INTO `t` (`at`, `surname`) VALUES (now(), 'O''Day'),\n(NULL, 'Long'), (1, ?);",
            ["PERSON O''Day", "PERSON Long"],
        ),
        ("INSERT INTO products (id, name) VALUES (1, 'Summer Hat');", []),
        ("| Name | Type |\n|---|---|\n| Timeout | int |", []),
        ("Dear customer, surname\nThanks, Sales", []),
    ],
)
def test_a_header_is_the_cue_for_its_column(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("lang", "text", "is_found"),
    [
        ("en", "Directive 95/46/EC of the European Parliament and of the Council of 24 October 1995", False),
        ("en", "Law no. 4353 of 8 January 1943", False),
        ("de", "nach dem Infektionsschutzgesetz vom 20. Juli 2000", False),
        ("fr", "la loi n° 78-17 du 6 janvier 1978", False),
        ("es", "la Ley Orgánica 3/2018, de 5 de diciembre", False),
        ("nl", "de wet van 30 juli 2018", False),
        ("sv", "förordning (EU) 2016/679 av den 27 april 2016", False),
        ("en", "the act of 3 May 2021", True),
        ("en", "the Decree of 3 May 2021 ended their marriage", True),
        ("de", "laut Verordnung vom 3. Mai 2021", True),
        ("de", "er lag vom 3. Mai 2021 an auf Station", True),
    ],
)
def test_the_date_of_a_law_is_no_finding(lang, text, is_found):
    assert bool(found(text, lang)) == is_found


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "pay $3,600 (three thousand and six dollars)", ["$3,600", "three thousand and six"]),
        ("en", "the sum of Forty-Two Thousand Dollars ($42,000)", ["Forty-Two Thousand", "$42,000"]),
        ("de", "3.600 € (in Worten: dreitausendsechshundert Euro)", ["3.600 €", "dreitausendsechshundert"]),
        ("es", "de DOS MIL QUINIENTOS EUROS (2.500 €)", ["DOS MIL QUINIENTOS", "2.500 €"]),
        ("sv", "är åttiofemtusen (85 000) kronor", ["åttiofemtusen", "85 000) kronor"]),
        ("en", "within thirty (30) days", []),
        ("en", "we sold two chairs ($80)", ["$80"]),
        ("en", "$80 (for two people)", ["$80"]),
        ("fr", "un loyer (800 €)", ["800 €"]),
    ],
)
def test_a_sum_is_found_in_words_and_in_digits(lang, text, expected):
    assert found(text, lang) == [f"MONEY {value}" for value in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/media/jdoe/USB/a, /run/media/tg/x, /var/mail/ann", ["USERNAME jdoe", "USERNAME tg", "USERNAME ann"]),
        ("/media/uploads/a.png and static/media/img/A.png", []),
        ("at a.Pipeline$3$1.accept, lambda$run$0(A.java:4), it costs$5.", ["MONEY $5"]),
        ("password = request.POST['password']", []),
        ("-rw-r--r-- 1 root root 14 Jul  9  2025 a.so", ["DATE Jul  9  2025"]),
    ],
)
def test_paths_and_listings(text, expected):
    assert found(text) == expected
