import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin, Span

import spacy_pii
from spacy_pii import Anonymizer, InputError, SettingError
from spacy_pii.detect.ner.exported import BUNDLED

KEY = "0123456789abcdef" * 2
TEXT = "Anna Smith wrote from anna.smith@example.org on 3 May 2021, MRN:12345."
BADGE = {"label": "BADGE", "pattern": r"B-\d+$"}


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("SPACY_PII_KEY", KEY)


def pipeline(*names, lang="en", **config):
    nlp = spacy.blank(lang)
    for name in names:
        nlp.add_pipe(name, config=config if name == names[-1] else {})
    return nlp


def found(doc):
    return [(doc.text[f.start_char : f.end_char], f.label) for f in doc._.pii]


def test_one_line_does_the_job_of_the_anonymizer():
    doc, result = pipeline("pii_surrogate")(TEXT), Anonymizer().anonymize(TEXT)
    assert (doc.text, doc._.pii_text, doc._.pii) == (TEXT, result.text, result.findings)
    assert found(doc)[-1] == ("12345", "ID")
    assert [span.text for span in doc.spans["pii"]] == [
        "Anna Smith",
        "anna.smith@example.org",
        "3 May 2021",
        "MRN:12345",
    ]
    assert doc.ents == ()


@pytest.mark.parametrize("name", ["pii_matcher", "pii_ner", "pii_surrogate"])
def test_every_factory_survives_saving(name, tmp_path):
    nlp = pipeline(name, deny={"BADGE": ["wrote$"]})
    nlp.to_disk(tmp_path)
    data, doc = nlp.to_bytes(), nlp(TEXT)
    assert ("wrote", "BADGE") in found(doc)
    assert (doc._.pii_text is None) == (name != "pii_surrogate")
    assert nlp("")._.pii == []
    [stored] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    for other in (spacy.load(tmp_path)(TEXT), pipeline(name).from_bytes(data)(TEXT), stored):
        assert (other._.pii, other._.pii_text, len(other.spans["pii"])) == (doc._.pii, doc._.pii_text, len(doc._.pii))
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY.encode() not in saved
    assert len(saved) < 1_000_000


def test_a_dollar_in_a_rule_survives_repeated_saving(tmp_path):
    nlp = spacy_pii.load(detectors=["rules"], rules=[{"label": "BADGE", "pattern": r"B\$\d+$"}])
    for _ in range(3):
        nlp.to_disk(tmp_path)
        nlp = spacy.load(tmp_path)
    assert found(nlp("badge B$17")) == [("B$17", "BADGE")]


def test_an_override_at_loading_wins(tmp_path):
    pipeline("pii_matcher", labels=["DATE"]).to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={"components.pii_matcher.labels": ["ID"]})
    assert found(nlp(TEXT)) == [("12345", "ID")]


def test_a_saved_pipeline_carries_the_users_model(tmp_path):
    shutil.copytree(BUNDLED, tmp_path / "mine")
    nlp = spacy_pii.load(model=tmp_path / "mine")
    nlp.to_disk(tmp_path / "saved")
    data, expected = nlp.to_bytes(), nlp(TEXT)._.pii_text
    shutil.rmtree(tmp_path / "mine")
    assert spacy.load(tmp_path / "saved")(TEXT)._.pii_text == expected
    assert pipeline("pii_surrogate").from_bytes(data)(TEXT)._.pii_text == expected
    with pytest.raises(InputError, match="not an exported model"):
        spacy_pii.load(model=tmp_path / "mine")


def test_a_pipeline_saved_with_a_key_refuses_a_random_one(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACY_PII_KEY", "too short")
    nlp = spacy_pii.load(key=KEY, detectors=["rules"])
    nlp.to_disk(tmp_path)
    assert KEY not in nlp.config.to_str()
    monkeypatch.delenv("SPACY_PII_KEY")
    with pytest.warns(UserWarning, match="random key"):
        nlp = spacy.load(tmp_path)
    with pytest.raises(SettingError, match="saved with the key"):
        nlp(TEXT)
    nlp.set_error_handler(spacy.util.ignore_error)
    assert nlp(TEXT)._.pii_text is None


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_share_a_random_key_and_need_no_import_of_ours(method, tmp_path, monkeypatch):
    monkeypatch.delenv("SPACY_PII_KEY")
    (tmp_path / "run.py").write_text(f"""
import multiprocessing, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    nlp = spacy.blank("en")
    nlp.add_pipe("pii_surrogate")
    one = nlp({TEXT!r})
    many = list(nlp.pipe([{TEXT!r}] * 4, n_process=2, batch_size=1))
    print([(doc._.pii_text, doc._.pii) == (one._.pii_text, one._.pii) for doc in many], len(one._.pii))
""")
    run = subprocess.run([sys.executable, tmp_path / "run.py"], capture_output=True, text=True, timeout=300)
    assert run.stdout.strip() == "[True, True, True, True] 4", run.stderr
    assert run.stderr.count("random key") == 1


def test_earlier_findings_are_added_or_used_alone():
    nlp = pipeline("pii_matcher", rules=[BADGE])
    nlp.add_pipe("pii_surrogate", config={"detectors": [], "labels": ["BADGE", "DATE"]})
    assert found(nlp(f"{TEXT} B-17")) == [("3 May 2021", "DATE"), ("B-17", "BADGE")]
    both = pipeline("pii_matcher", "pii_surrogate")(TEXT)
    assert both._.pii_text == pipeline("pii_surrogate")(TEXT)._.pii_text


def test_it_fails_closed():
    with pytest.raises(SettingError, match="nothing would be examined"):
        pipeline("pii_surrogate", detectors=[])(TEXT)
    with pytest.raises(SettingError, match="No detector in use finds PERSON"):
        pipeline("pii_matcher", "pii_surrogate", detectors=[], labels=["PERSON"])(TEXT)
    with pytest.raises(InputError, match="no earlier component"):
        pipeline("pii_surrogate", extra_spans=["mine"])(TEXT)
    with pytest.raises(SettingError, match="Unknown language lt"):
        pipeline("pii_surrogate", lang="lt")
    with pytest.raises(SettingError, match="Unknown setting treshold"):
        spacy_pii.load(treshold=0.3)


def test_later_findings_withdraw_the_replaced_text():
    assert pipeline("pii_surrogate", "pii_matcher", deny=["wrote"])(TEXT)._.pii_text is None


def test_extra_spans_with_a_label_map():
    nlp = pipeline("pii_surrogate", detectors=[], extra_spans={"ents": {"GPE": "LOCATION"}})
    doc = nlp.make_doc("Leeds has two")
    doc.ents = [Span(doc, 0, 1, "GPE"), Span(doc, 2, 3, "CARDINAL")]
    assert found(nlp(doc)) == [("Leeds", "LOCATION")]


def test_the_inputs_of_a_document():
    nlp, text = pipeline("pii_surrogate", lang="xx", detectors=["rules"]), "Okoro, 03/05/2021"
    inputs = {"lang": "de", "subject": "p1", "tenant": "t1", "known": {"PERSON": ["Ada Okoro"]}}
    doc = nlp.make_doc(text)
    for name, value in inputs.items():
        doc._.set(f"pii_{name}", value)
    assert nlp(doc)._.pii_text == Anonymizer(detectors=["rules"]).anonymize(text, **inputs).text
    assert spacy_pii.load("en-GB")(text)._.pii_text == Anonymizer(lang="en-GB").anonymize(text).text


def test_load_guards_the_tokenizer():
    nlp = spacy_pii.load("fr", detectors=["rules"])
    assert [token.text for token in nlp("C'est " + "(" * 5000)] == ["C'", "est", "(" * 5000]
    with pytest.raises(InputError, match="lone surrogate"):
        nlp("a \ud800")


def test_it_sits_in_a_trained_pipeline_without_disturbing_it():
    nlp = pytest.importorskip("en_core_web_sm", reason="needs spaCy's en_core_web_sm").load()
    before = nlp(TEXT).to_json()
    nlp.add_pipe("pii_surrogate")
    doc = nlp(TEXT)
    assert {name: doc.to_json()[name] for name in before} == before
    assert doc._.pii_text == Anonymizer().anonymize(TEXT).text


def test_entities_are_set_when_asked():
    nlp = pipeline("pii_matcher", set_ents=True)
    doc = nlp.make_doc("Leeds, 3 May 2021")
    doc.ents = [Span(doc, 0, 1, "GPE"), Span(doc, 3, 4, "MONTH")]
    assert [(ent.text, ent.label_) for ent in nlp(doc).ents] == [("Leeds", "GPE"), ("3 May 2021", "DATE")]
