"""What release 0.1.0 stored still opens. The expected values are what it printed in write_fixtures.py."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_pii import Anonymizer, SettingError, Vault, restore
from spacy_pii.distill.store import MODEL_WRITTEN, USER, Passage, open_store
from spacy_pii.service.access import read_tokens


@pytest.fixture(autouse=True)
def in_a_copy_of_the_files(tmp_path, monkeypatch, no_key_from_the_shell):
    """Opening a SQLite file can change it."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "stored"))
    monkeypatch.setenv("SPACY_PII_KEY", "0123456789abcdef" * 2)


@pytest.mark.parametrize(
    ("tenant", "subject", "anonymized", "original"),
    [
        (
            "clinic",
            17,
            "Nicole Briggs (n.briggs@andrade.example.net) came on 5 July 2020 from <IP_1>.",
            "Margaret Oyelaran (m.oyelaran@fernmail.org) came on 3 May 2021 from 10.1.2.3.",
        ),
        ("clinic", 17, "Dear Ms Briggs", "Dear Ms Oyelaran"),
        (
            "clinic",
            None,
            "Brittany Solis paid from <IBAN_374711a26f88b5ef> at <IP_2>.",
            "Tunde Okafor paid from DE89 3704 0044 0532 0130 00 at 10.9.8.7.",
        ),
        (None, None, "Call (312) 988-3740, not Nicole Briggs.", "Call (312) 555-0147, not Nicole Briggs."),
    ],
)
def test_the_vault_restores(tenant, subject, anonymized, original):
    with Vault("vault.db") as vault:
        assert restore(anonymized, vault=vault, tenant=tenant, subject=subject) == original


def test_the_vault_keeps_its_assignments_and_erases_a_subject():
    anonymizer = Anonymizer(detectors=["rules"], vault="vault.db", mode={"IP": "tag"})
    text = "Tunde Okafor at 10.5.5.5 and 10.9.8.7"
    result = anonymizer.anonymize(text, tenant="clinic", known={"PERSON": ["Tunde Okafor"]})
    assert result.text == "Brittany Solis at <IP_3> and <IP_2>"
    with anonymizer.vault as vault:
        vault.erase(tenant="clinic", subject=17)
        assert restore("Nicole Briggs, Brittany Solis", vault=vault, tenant="clinic") == "Nicole Briggs, Tunde Okafor"


def test_the_pipeline_keeps_its_settings():
    nlp = spacy.load("pipeline")
    doc = nlp("Anna Smith told help@fernmail.org of Blue Heron on 03/05/2021, with badge B-20931")
    assert doc._.pii_text == "Diana Henderson told help@fernmail.org of ********** on 19/04/2021, with badge <BADGE_1>"
    assert [entity.label_ for entity in doc.ents] == ["PERSON", "PROJECT", "DATE", "BADGE"]
    assert (nlp.get_pipe("pii_ner").labels, nlp.get_pipe("pii_scorer").scorer.beta) == (("PERSON",), 3)


@pytest.mark.filterwarnings("ignore:No key is set")
def test_the_pipeline_remembers_that_it_had_a_key(monkeypatch):
    monkeypatch.delenv("SPACY_PII_KEY")
    with pytest.raises(SettingError, match="key"):
        spacy.load("pipeline")("Anna Smith")


def read_conversation():
    return DocBin().from_disk("conversation.spacy").get_docs(spacy.blank("en").vocab)


def test_the_docbin_keeps_findings_and_inputs():
    first, second = read_conversation()
    assert first._.pii_text == "Rachael Higgins wrote from r.higgins@slater.example.net on 9 October 2020."
    assert second._.pii_text == "You wrote to Rachael Higgins. Her son Jenna Higgins agrees."
    findings = [*first._.pii, *second._.pii]
    assert [(f.start_char, f.end_char, f.label, f.score, f.source, f.replacement) for f in findings] == [
        (0, 17, "PERSON", 1.0, "known", "Rachael Higgins"),
        (29, 52, "EMAIL", 1.0, "rule:email", "r.higgins@slater.example.net"),
        (56, 66, "DATE", 0.9, "rule:date", "9 October 2020"),
        (13, 28, "PERSON", 0.996, "earlier", "Rachael Higgins"),
        (38, 52, "PERSON", 0.9847, "model", "Jenna Higgins"),
    ]
    assert [(f.new_start_char, f.new_end_char) for f in findings] == [(0, 15), (27, 55), (59, 73), (13, 28), (38, 51)]
    inputs = first._.pii_lang, first._.pii_subject, first._.pii_tenant, first._.pii_known
    assert inputs == ("en-GB", "P-17", "clinic", {"PERSON": ("Margaret Oyelaran",)})
    assert [turn.text for turn in second._.pii_earlier] == [first._.pii_text]


def test_the_docbins_conversation_is_restored_and_goes_on():
    turns = first, second = list(read_conversation())
    assert restore(first._.pii_text, first) == first.text
    assert restore(second._.pii_text, turns) == "You wrote to Margaret Oyelaran. Her son Tunde Oyelaran agrees."
    # The second turn repeats a surrogate, which must not be taken for an original.
    assert restore("Thank Rachael Higgins and Jenna.", turns) == "Thank Margaret Oyelaran and Tunde."
    third = Anonymizer(lang="en-GB").anonymize("Jenna Higgins met Tunde Oyelaran.", tenant="clinic", earlier=turns)
    assert third.text == "Jenna Higgins met Jenna Higgins."


def test_the_policy_keeps_its_choices():
    text = "An 87-year-old paid $40 on 3 May 2021. Ask jo@fernhospital.org or (312) 555-0147."
    result = Anonymizer(detectors=["rules"], policy="policy.toml").anonymize(text)
    assert result.text == "An 85+-year-old paid $40 on 19 April 2021. Ask jo@fernhospital.org or **************."
    with pytest.raises(SettingError, match="fingerprint 1fb06d8549a291a0"):
        Anonymizer(detectors=["rules"], policy="policy.toml", key="fedcba9876543210" * 2).anonymize(text)


def test_the_policy_keeps_the_roles_of_columns():
    Path("in.csv").write_text("mrn,surname,lang,ward,note\n4711,Fuchs,de,Station 3,Fuchs kam am 03.05.2021.\n")
    options = ["--detectors", "rules", "--policy", "policy.toml", "-o", "out.csv"]
    subprocess.run([sys.executable, "-m", "spacy_pii", "anonymize", "in.csv", *options], check=True)
    assert Path("out.csv").read_text() == "mrn,lang,ward,note\n4722,de,Station 3,Kirsch kam am 22.04.2021.\n"


def test_the_tokens_file_keeps_its_tenants():
    assert read_tokens(Path("tokens.toml")) == {"a" * 32: "clinic", "b" * 32: "billing", "c" * 32: "billing"}


def test_the_annotation_store_keeps_passages_and_answers():
    with open_store("annotations.db") as store:
        collected, written = list(store.passages(USER)), list(store.passages(MODEL_WRITTEN))
        answers = store.answers("teacher")
    assert collected == [Passage("a.txt", "en", "Ann Lee left."), Passage("a.txt", "en", "It rained.")]
    assert written == [Passage("letter-1", "de", "Grüße aus Köln")]
    named, empty, failed = (answers.pop(("prompt", passage.digest)) for passage in collected + written)
    assert [(span.start, span.end, span.label) for span in named.spans] == [(0, 7, "PERSON")]
    assert (named.tokens, empty.spans, failed.spans, failed.failure, answers) == (12, (), None, "not JSON", {})
