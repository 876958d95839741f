import json
import pickle

import pytest

from spacy_pii.detect.rules import find
from spacy_pii.errors import SettingError
from spacy_pii.findings import Finding
from spacy_pii.lang import parse_lang
from spacy_pii.settings.rule import Rule, parse_rules, rule_to_dict

EN = parse_lang("en")


def found(text, rule):
    return [text[f.start_char : f.end_char] for f in find(text, EN, [rule]) if f.label == rule.label]


def test_a_finding_carries_the_rule_and_original_offsets():
    rule = Rule("BADGE", r"B-\d{3}", kind="staff", name="door", score=0.7)
    assert find("%20B\u2011\u200b123", EN, [rule]) == [Finding(3, 9, "BADGE", "staff", 0.7, "rule:door")]


def test_no_match_inside_a_number_or_a_word():
    assert found("B-1234 CLUB-123 B-123", Rule("BADGE", r"B-\d{3}")) == ["B-123"]


def test_value_group():
    assert found("desk 12", Rule("DESK", r"desk (?P<value>\d+)")) == ["12"]


@pytest.mark.parametrize(
    "lead", ["Locker no. ", "lockerNo=", '"LOCKER_NO": "', "the locker no on her card is ", "Fäch "]
)
def test_cues_in_any_spelling(lead):
    assert found(f"{lead}417, then 418", Rule("LOCKER", r"\d{3}", cues=["locker no", "fach"])) == ["417"]


def test_a_failed_check_needs_a_cue():
    rule = Rule("PASS", r"\d{4}-\d", cues="gym", validator="luhn")
    assert found("1234-4, 1234-5, gym 1234-6", rule) == ["1234-4", "1234-6"]


def test_function_as_validator():
    rule = Rule("EVEN", r"\d+", validator=lambda value: int(value) % 2 == 0)
    assert found("11 12", rule) == ["12"]
    with pytest.raises(SettingError, match="cannot be saved"):
        rule_to_dict(rule)


def test_a_users_rule_wins_over_ours():
    assert [f.label for f in find("MRN 4471902", EN, [Rule("CHART", r"\d{7}", score=0.1)])] == ["CHART"]


def test_round_trips():
    rule = Rule("PASS", r"\d+$", cues=["gym"], validator="in.pan", kind="k", name="n", score=0.5, faker="ean")
    assert parse_rules([json.loads(json.dumps(rule_to_dict(rule))), pickle.loads(pickle.dumps(rule))]) == (rule, rule)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "badge"}, "capitals"),
        ({"pattern": "("}, "not a regular expression"),
        ({"pattern": "x*"}, "empty string"),
        ({"pattern": 4}, "must be a string"),
        ({"cues": [""]}, "list of words"),
        ({"cues": 4}, "list of words"),
        ({"cues": ["w2"]}, "digit"),
        ({"score": 2}, "from 0 to 1"),
        ({"kind": 2}, "`kind` must be a string"),
        ({"validator": "nl.nothing"}, "python-stdnum"),
        ({"validator": "nl"}, "python-stdnum"),
        ({"validator": ["luhn"]}, "python-stdnum"),
        ({"regex": "x"}, "unknown field regex"),
    ],
)
def test_bad_fields(change, message):
    with pytest.raises(SettingError, match=message):
        parse_rules([{"label": "BADGE", "pattern": "x"} | change])


@pytest.mark.parametrize("items", ["x", None, {"label": "A", "pattern": "x"}, ["x"], [{"label": "A"}]])
def test_bad_lists(items):
    with pytest.raises(SettingError, match="`rules`"):
        parse_rules(items)
