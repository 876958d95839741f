import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_pii import Anonymizer
from spacy_pii.findings import PART_SIZE, Finding, cut, merge

spans = st.tuples(st.integers(0, 60), st.integers(1, 15), st.sampled_from(["model", "rule:x"]))


def covered(findings):
    return {i for f in findings for i in range(f.start_char, f.end_char)}


@given(st.lists(spans))
def test_merging_keeps_exactly_the_flagged_characters(drawn):
    findings = [Finding(start, start + length, "ID", source=source) for start, length, source in drawn]
    merged = merge(findings)
    assert covered(merged) == covered(findings)
    assert sum(f.end_char - f.start_char for f in merged) == len(covered(merged))
    assert merged == sorted(merged, key=lambda f: f.start_char)


@pytest.mark.parametrize(("rule_start", "label"), [(2, "PHONE"), (9, "ADDRESS")])
def test_a_rule_names_a_union_only_if_it_covers_half(rule_start, label):
    [union] = merge([Finding(0, 12, "ADDRESS", source="model"), Finding(rule_start, 12, "PHONE", source="rule:phone")])
    assert union.label == label


@pytest.mark.parametrize("unit", ["a line\n", "no line end. ", "x"])
def test_cuts_do_not_depend_on_how_the_text_arrives(unit):
    text = unit * (3 * PART_SIZE // len(unit))
    parts = list(cut([text]))
    assert parts == list(cut(text[i : i + 7919] for i in range(0, len(text), 7919)))
    assert "".join(parts) == text
    assert all(len(part) <= PART_SIZE and part.endswith(unit) for part in parts)


def test_a_private_key_is_not_cut():
    key = "-----BEGIN PRIVATE" + " KEY-----\n" + "QUJD" * 16 + "\n" + "REVG" * 16 + "\n-----END PRIVATE KEY-----\n"
    assert any(key in part for part in cut(["x\n" * (PART_SIZE // 2 - 50) + key]))


def test_findings_of_later_parts_point_into_the_whole_text():
    text = "filler\n" * 30_000 + "jo%40fernmail.org"
    [found] = Anonymizer(detectors=["rules"]).detect(text)
    assert text[found.start_char : found.end_char] == "jo%40fernmail.org"
