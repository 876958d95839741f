import pickle
import re
from datetime import date

import pytest

from spacy_pii import Anonymizer, DateOrderWarning, SettingError, register_mode

KEY = "0123456789abcdef" * 2
TEXT = "[PERSON Ines Roth] and [PERSON Jo Wu] called [PHONE 312-555-0147]. [PERSON INES ROTH]: [PHONE (312) 555 0147]."


@register_mode("initials")
def initials(value, finding):
    return finding.label[0] + ":" + "".join(word[0] for word in value.split())


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("tag", "<PERSON_1> and <PERSON_2> called <PHONE_1>. <PERSON_1>: <PHONE_1>."),
        ("MASK", "********* and ***** called ************. *********: **************."),
        ("keep", "Ines Roth and Jo Wu called 312-555-0147. INES ROTH: (312) 555 0147."),
        ({"default": "tag", "person": "initials"}, "P:IR and P:JW called <PHONE_1>. P:IR: <PHONE_1>."),
        (lambda value, finding: "", " and  called . : ."),
    ],
)
def test_modes(replace, mode, expected):
    result = replace(TEXT, mode=mode)
    assert result.text == expected
    assert [result.text[f.new_start_char : f.new_end_char] for f in result.findings] == [
        f.replacement for f in result.findings
    ]


def test_other_labels_still_get_their_usual_surrogates(replace):
    assert replace(TEXT, mode={"PHONE": "mask"}).findings[0] == replace(TEXT).findings[0]


def test_a_mask_keeps_lines(replace):
    assert replace("[ADDRESS 1 Elm\r\nSt]", mode="mask").text == "*****\r\n**"


def test_a_hash_is_keyed_and_ignores_layout(replace):
    hashes = [f.replacement for f in replace(TEXT, mode="hash").findings]
    assert hashes[:3] == [hashes[3], hashes[1], hashes[4]] and len(set(hashes)) == 3
    assert re.fullmatch(r"<PERSON_[0-9a-f]{16}>", hashes[0])
    assert hashes[0] not in replace(TEXT, mode="hash", tenant="a").text
    assert hashes[0] not in replace(TEXT, Anonymizer(detectors=[], key="f" * 32, mode="hash")).text


def test_values_that_differ_only_in_punctuation_get_different_tags(replace):
    text = "[DATE 1/12/2021] [DATE 11/2/2021] [MONEY $1.50] [MONEY $150] [SECRET Abc] [SECRET abc]"
    assert len(set(replace(text, mode="tag").text.split())) == 6


def test_a_tag_that_the_text_holds_is_not_given_out(replace):
    assert replace("<PERSON_1> is [PERSON Jo Wu]", mode="tag").text == "<PERSON_1> is <PERSON_2>"


def test_tags_are_numbered_through_a_long_text():
    anonymizer = Anonymizer(detectors=["rules"], key=KEY, mode="tag")
    parts = ["a@fernmail.org\n" + "\n" * 100_000, "b@fernmail.org a@fernmail.org"]
    assert anonymizer.anonymize("".join(parts)).text.split() == ["<EMAIL_1>", "<EMAIL_2>", "<EMAIL_1>"]


def test_no_surrogate_is_a_value_that_stays(replace):
    city = replace("[LOCATION Elkton]").text
    assert replace(f"[LOCATION Elkton] or [ORG {city}]", mode={"ORG": "keep"}).text.count(city) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mode": "redact"}, "Valid modes: surrogate, tag, mask, hash, keep"),
        ({"mode": {"NAME": "tag"}}, "Unknown label NAME"),
        ({"mode": ["tag"]}, "Unknown mode"),
        ({"scheme": 2}, "scheme"),
        ({"date_shift": (0, 0)}, "date_shift"),
        ({"date_shift": 30}, "date_shift"),
    ],
)
def test_wrong_settings_fail_at_once(settings, message):
    with pytest.raises(SettingError, match=message):
        Anonymizer(detectors=["rules"], key=KEY, **settings)


def test_a_function_must_return_text_and_cannot_take_a_built_in_name(replace):
    with pytest.raises(SettingError, match="must return a string"):
        replace(TEXT, mode=lambda value, finding: None)
    with pytest.raises(SettingError):
        register_mode("mask")


def test_settings_survive_pickling(replace):
    anonymizer = Anonymizer(detectors=[], key=KEY, mode={"PHONE": "tag"}, policy="clinical", date_shift=[3, 3])
    assert replace(TEXT, pickle.loads(pickle.dumps(anonymizer))) == replace(TEXT, anonymizer)


def test_date_shift_beats_the_policy(replace):
    policy = {"date_shift": [1, 1]}
    assert date.fromisoformat(replace("[DATE 2021-05-03]", policy=policy).text).day == 4
    assert replace("[DATE 2021-05-03]", policy=policy, date_shift=(7, 7)).text == "2021-05-10"


@pytest.mark.parametrize(
    ("text", "lang", "message"),
    [
        ("[DATE 25/12/2021], [DATE 13/01/2022], [DATE 03/04/2022]", "en", "3 dates have the day first.*--lang en-GB"),
        ("[DATE 12/25/2021]", "en-GB", "1 date has the month first.*--lang en-US"),
    ],
)
def test_dates_against_the_order_are_counted_in_one_warning(replace, text, lang, message):
    with pytest.warns(DateOrderWarning, match=message) as caught:
        replace(text, lang=lang)
    assert len(caught) == 1
