"""What spaCy merges, prints and saves holds the findings, and no text that it should not."""

import copy
import json
import pickle
import subprocess
import sys
import warnings
from dataclasses import asdict, replace

import pytest
import spacy
from spacy.cli.package import get_meta
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_pii import Anonymizer, PiiError, load, restore

KEY = "0123456789abcdef" * 2
TEXTS = ["Ask Oyelaran on 3 May 2021.", "", "Nothing.\n", "Write to tunde@fernmail.org or Oyelaran"]
SETTINGS = {"detectors": ["rules"], "deny": {"PERSON": ["Oyelaran"]}}


@pytest.fixture
def nlp(monkeypatch):
    monkeypatch.setenv("SPACY_PII_KEY", KEY)
    return load(**SETTINGS)


def values(doc):
    return [doc.text[f.start_char : f.end_char] for f in doc._.pii]


def test_merged_docs_keep_their_findings_and_print_no_text(nlp):
    docs = list(nlp.pipe(TEXTS))
    docs[-1]._.pii_earlier, docs[-1]._.pii_known = docs[:1], {"PERSON": ["Oyelaran"]}
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        merged = Doc.from_docs(docs)
    assert {str(warning.message)[:6] for warning in raised} == {"[W101]"}  # which gives only an extension's name
    [stored] = DocBin().from_bytes(DocBin(docs=[merged], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    whole = nlp(merged.text)
    for doc in (merged, stored):
        assert (doc._.pii, doc._.pii_text) == (whole._.pii, whole._.pii_text)
        assert restore(f"Hello {doc._.pii[0].replacement}", doc) == "Hello Oyelaran"
    assert nlp(merged)._.pii == whole._.pii


def test_a_doc_that_was_not_wholly_replaced_has_no_new_text(nlp):
    merged = Doc.from_docs([nlp.make_doc("Ring 312-555-0147."), nlp(TEXTS[0])])
    assert (values(merged), merged._.pii_text) == (["Oyelaran", "3 May 2021"], None)
    piece = nlp(TEXTS[0])[2:].as_doc(copy_user_data=True)
    assert (values(piece), piece._.pii_text) == (["3 May 2021"], None)


def test_findings_go_to_json_and_back(nlp):
    doc, expected = nlp(TEXTS[0]), Anonymizer(**SETTINGS).anonymize(TEXTS[0]).findings
    data = json.loads(json.dumps(doc.to_json(underscore=["pii"])))
    assert data["_"]["pii"] == [asdict(finding) for finding in expected]
    assert Doc(nlp.vocab).from_json(data)._.pii == expected
    first = doc._.pii[0]
    assert {first, pickle.loads(pickle.dumps(first)), copy.deepcopy(first), expected[0]} == {first}
    assert replace(first, label="ORG")["label"] == "ORG" and first != expected[1]


def test_no_repr_holds_the_text(nlp):
    doc = load(**SETTINGS, mode={"DATE": "keep"})(TEXTS[0])
    with pytest.raises(ValueError, match="E107") as error:
        doc.to_json(underscore=["pii_result"])
    shown = repr([doc._.pii, doc._.pii_result, doc._.pii_result._trail, str(error.value)]).lower()
    assert "start_char=4" in shown and not any(word in shown for word in ("ask", "oyelaran", "may"))


@pytest.mark.parametrize(("text", "processes"), [("Nothing.", 1), (TEXTS[3], 2)])
def test_a_pipeline_that_has_read_text_is_not_saved(nlp, tmp_path, text, processes):
    list(nlp.pipe([text], n_process=processes))
    for save in (nlp.to_bytes, lambda: nlp.to_disk(tmp_path)):
        with pytest.raises(PiiError, match="memory_zone"):
            save()
    assert not (tmp_path / "vocab").exists()


def test_text_that_was_read_in_a_memory_zone_is_not_saved(nlp, tmp_path):
    with nlp.memory_zone():
        assert len(nlp(TEXTS[3])._.pii) == 2
        with pytest.raises(PiiError):
            nlp.to_bytes()
    nlp.to_disk(tmp_path)
    assert "fernmail" not in (tmp_path / "vocab/strings.json").read_text("utf-8")


def test_spacy_train_saves_a_pipeline_with_a_frozen_component_of_ours(nlp, tmp_path):
    nlp.to_disk(tmp_path / "ours")
    gold = Example.from_dict(nlp.make_doc(TEXTS[0]), {"entities": [(4, 12, "PERSON")]}).reference
    DocBin(docs=[gold]).to_disk(tmp_path / "gold.spacy")
    trained = spacy.blank("en")
    trained.add_pipe("ner")
    config = trained.config
    config["nlp"]["pipeline"].append("pii_surrogate")
    config["components"]["pii_surrogate"] = {"source": str(tmp_path / "ours")}
    config["paths"] |= dict.fromkeys(["train", "dev"], str(tmp_path / "gold.spacy"))
    config["training"] |= {"max_steps": 1, "frozen_components": ["pii_surrogate"]}
    config.to_disk(tmp_path / "config.cfg")
    command = [sys.executable, "-m", "spacy", "train", tmp_path / "config.cfg", "-o", tmp_path / "out"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0 and "holds every word" in run.stderr, run.stderr
    with pytest.warns(UserWarning, match="holds every word"):
        spacy.load(tmp_path / "out/model-last").to_disk(tmp_path / "again")


@pytest.mark.parametrize("listed", [[], ["rich"], ["spacy_pii==0.1.0"]])
def test_spacy_package_lists_us_once(nlp, tmp_path, listed):
    nlp = spacy.blank("en", meta={"requirements": list(listed)})
    nlp.add_pipe("pii_matcher")
    nlp.add_pipe("pii_surrogate")
    nlp.to_disk(tmp_path)
    requirements = get_meta(tmp_path, {}, require_parent=False)["requirements"]
    assert sum("pii" in each for each in requirements) == 1 and set(listed) <= set(requirements)


def test_a_refused_save_leaves_an_earlier_one_loadable(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("pii_matcher")
    nlp.to_disk(tmp_path)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "x"}])
    nlp("Write to quorvath@fernmail.org")
    with pytest.raises(PiiError, match="has read text"):
        nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).pipe_names == ["pii_matcher", "entity_ruler"]
    assert not any(b"quorvath" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
