import multiprocessing
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pii import Anonymizer, Finding, InputError, SettingError, restore
from spacy_pii.findings import cut

KEY = "0123456789abcdef" * 2
TEXT = "Anna Smith wrote from anna.smith@example.org on 3 May 2021."
FULL = Anonymizer(key=KEY)

values = [
    "Anna Smith",
    "jo@fernmail.org",
    "3 May 2021",
    "+44 113 496 0571",
    "MRN: 48-22-917",
    "%40",
    "\\n",
    "\r\n",
    " ",
]
any_text = st.lists(st.text(st.characters(), max_size=12) | st.sampled_from([*values, "\ud800", "\u200b"])).map("".join)


def found(text, known=None, **settings):
    findings = Anonymizer(**{"detectors": ["rules"], **settings}).detect(text, known=known)
    return [(text[f.start_char : f.end_char], f.label) for f in findings]


def assert_offsets_hold(text, result):
    old = new = 0
    for f in result.findings:
        assert old <= f.start_char < f.end_char <= len(text)
        assert text[old : f.start_char] == result.text[new : f.new_start_char]
        assert result.text[f.new_start_char : f.new_end_char] == f.replacement
        old, new = f.end_char, f.new_end_char
    assert text[old:] == result.text[new:]


def test_the_main_job():
    result = FULL.anonymize(TEXT)
    assert [f.label for f in result.findings] == ["PERSON", "EMAIL", "DATE"]
    assert not any(word in result.text.lower() for word in ("anna", "smith", "3 may 2021"))
    assert FULL.replace(TEXT, FULL.detect(TEXT)).text == result.text
    assert "Smith" not in repr(result)


@settings(max_examples=300)
@given(any_text, st.sampled_from(["en", "de", "es", "fr", "nl", "sv"]))
def test_text_outside_findings_is_unchanged_and_offsets_hold(text, lang):
    assert_offsets_hold(text, FULL.anonymize(text, lang=lang))


@given(any_text.filter(bool), st.data())
def test_any_overlapping_findings_are_replaced(text, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=5))
    labels = st.sampled_from(["PERSON", "ID", "DATE", "ADDRESS", "EMAIL", "MINE"])
    findings = [Finding(start, min(len(text), start + 7), data.draw(labels)) for start in starts]
    result = FULL.replace(text, findings)
    assert_offsets_hold(text, result)
    assert all(
        any(r.start_char <= f.start_char and f.end_char <= r.end_char for r in result.findings) for f in findings
    )


def test_long_text_gives_the_same_whole_or_in_parts():
    text = "".join(f"{'nothing here ' * 20}user{i}@fernmail.org\n" for i in range(900))
    anonymizer = Anonymizer(key=KEY, detectors=["rules"])
    result = anonymizer.anonymize(text)
    assert_offsets_hold(text, result)
    assert len(result.findings) == 900
    assert result.text == "".join(anonymizer.anonymize(part).text for part in cut([text]))


def test_a_name_in_several_parts_is_restored():
    result = Anonymizer(key=KEY, detectors=["rules"], deny={"PERSON": ["Oyelaran"]}).anonymize(
        "Oyelaran\n" + "nothing here\n" * 9000 + "Oyelaran"
    )
    assert restore(f"Dear {result.findings[0].replacement}", result) == "Dear Oyelaran"


def test_the_key_and_the_tenant_decide():
    texts = [FULL.anonymize(TEXT, tenant=tenant).text for tenant in (None, "a", "b")]
    assert len({*texts, Anonymizer(key="f" * 32).anonymize(TEXT).text}) == 4


def test_another_process_agrees_and_imports_neither_spacy_nor_torch():
    code = f"import sys, spacy_pii; print(spacy_pii.Anonymizer(key={KEY!r}).anonymize({TEXT!r}).text)\n"
    code += "assert not {'spacy', 'torch'} & set(sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == FULL.anonymize(TEXT).text


def test_threads_share_one_anonymizer():
    texts = [f"{TEXT} Ticket for Ines Roth, MRN: {i:06}" for i in range(40)]
    with ThreadPoolExecutor(8) as pool:
        together = [result.text for result in pool.map(Anonymizer(key=KEY, threads=2).anonymize, texts)]
    assert together == [FULL.anonymize(text).text for text in texts]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_after_a_fork_and_after_pickling():
    anonymizer = Anonymizer(key=KEY, threads=2)
    expected = anonymizer.anonymize(TEXT).text
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(anonymizer.anonymize(TEXT).text))
    child.start()
    assert answers.get(timeout=120) == expected
    child.join()
    assert pickle.loads(pickle.dumps(anonymizer)).anonymize(TEXT).text == expected


def test_a_random_key_is_announced_once_and_only_when_replacing():
    with warnings.catch_warnings(record=True, action="always") as said:
        anonymizer = Anonymizer(detectors=["rules"])
        anonymizer.detect(TEXT)
        assert not said
        assert anonymizer.anonymize(TEXT).text == anonymizer.anonymize(TEXT).text
    assert ["random key" in str(warning.message) for warning in said] == [True]


def test_labels_choose_before_merging():
    text = "see https://fernmail.org/?to=jo@fernmail.org on 3 May 2021"
    assert found(text, labels=["EMAIL"]) == [("jo@fernmail.org", "EMAIL")]


def test_quasi_identifiers_are_found_on_request():
    text = "Her neighbour, a Kurdish midwife, called us."
    assert FULL.detect(text) == []
    assert {label for _, label in found(text, detectors=["model"], labels=["DEMOGRAPHIC"])} == {"DEMOGRAPHIC"}


def test_allow_spares_only_what_it_covers_and_deny_wins():
    text = "HELP@fernmail.org, help@fernmail.org.uk, Project Blue-Heron"
    assert found(text, allow=["help@fernmail.org", "blue heron"], deny={"PROJECT": ["Blue Heron"]}) == [
        ("help@fernmail.org.uk", "EMAIL"),
        ("Blue-Heron", "PROJECT"),
    ]


@pytest.mark.parametrize(
    ("known", "text", "values"),
    [
        ({"PERSON": "José van Núñez"}, "NUNEZ took the van; jose\u200b came", ["NUNEZ", "jose"]),
        ({"PERSON": ["Ann"]}, "Anna, Ann's annex", ["Ann"]),
        ({"ID": [4822917]}, "x 48-22-917 and ref4822917, not 48229170", ["48-22-917", "4822917"]),
        ({"PERSON": ["", None, "-"]}, "a - b", []),
    ],
)
def test_known_values(known, text, values):
    assert [value for value, _ in found(text, known)] == values


def test_a_known_name_does_not_hide_the_ordinary_word():
    assert found("It will rain, said Will.", {"PERSON": ["Will"]}, detectors=["model"]) == [("Will", "PERSON")]


def test_a_guess_does_not_join_two_hits(monkeypatch):
    text = "call312-555-0147,4539102773146622"
    guesses = [Finding(0, 16, "PHONE", source="model"), Finding(4, 33, "CARD", source="model")]
    monkeypatch.setattr("spacy_pii.detect.ner.tagging.Tagged.predictions", lambda *_: guesses)
    assert found(text, detectors=["rules", "model"]) == [("312-555-0147", "PHONE"), ("4539102773146622", "CARD")]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"labels": ["NAME"]}, "Unknown label NAME.*PERSON"),
        ({"labels": []}, "empty"),
        ({"labels": ["PERSON"], "detectors": ["rules"]}, "No detector in use finds PERSON"),
        ({"lang": "th"}, "Unknown language th.*sv"),
        ({"locale": "en-ZZ"}, "Unknown language"),
        ({"detectors": ["regex"]}, "rules, model"),
        ({"detectors": []}, "nothing would be examined"),
        ({"threshold": 0}, "above 0"),
        ({"key": ""}, "32 hex"),
        ({"detectors": ["model"], "rules": [{"label": "X", "pattern": "x"}]}, "no effect"),
    ],
)
def test_wrong_settings(settings, message):
    with pytest.raises(SettingError, match=message):
        Anonymizer(**settings).detect(TEXT)


def test_bad_input_is_refused_without_being_quoted():
    with pytest.raises(InputError, match="not bytes"):
        FULL.anonymize(TEXT.encode())
    with pytest.raises(InputError, match="inside the text"):
        FULL.replace("short", [Finding(2, 9, "ID")])
    with pytest.raises(InputError, match="tenant"):
        FULL.anonymize(TEXT, tenant=" ")
    with pytest.raises(SettingError) as error:
        FULL.anonymize(TEXT, known={"Anna Smith": "PERSON"})
    assert "Anna" not in str(error.value)


def test_a_findings_source_does_not_keep_it_from_being_replaced():
    assert "Smith" not in FULL.replace("Anna Smith", [Finding(0, 10, "PERSON", source="earlier")]).text
