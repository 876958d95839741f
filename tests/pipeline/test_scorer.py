import json
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.loop import create_evaluation_callback

from spacy_pii.errors import InputError, SettingError
from spacy_pii.findings import Finding
from spacy_pii.gold.docbin import to_doc, write_docbin
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.pipeline import state

GOLD = Labelled("1", "Dr Ann Lee wrote from Oslo as al@fernmail.org", (Mark(0, 10, "PERSON"), Mark(30, 45, "EMAIL")))
RULES = {"detectors": ["rules"]}


@pytest.fixture(autouse=True)
def key(monkeypatch, no_key_from_the_shell):
    monkeypatch.setenv("SPACY_PII_KEY", "0123456789abcdef" * 2)


def pipeline(*pipes, lang="en"):
    nlp = spacy.blank(lang)
    for pipe in pipes:
        name, config = (pipe, {}) if isinstance(pipe, str) else pipe
        nlp.add_pipe(name, config=config)
    return nlp


def examples(nlp, gold=GOLD):
    return [Example(nlp.make_doc(gold.text), to_doc(gold, nlp.vocab))]


def test_plain_spacy_evaluate_shows_the_table_once_and_writes_the_scores(tmp_path):
    pipeline("pii_matcher", ("pii_surrogate", RULES)).to_disk(tmp_path / "nlp")
    write_docbin(tmp_path / "gold.spacy", [GOLD])
    command = [sys.executable, "-m", "spacy", "evaluate", "nlp", "gold.spacy", "--output", "out.json"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True).stdout
    assert shown.count("PII scores") == 1
    row = next(line for line in shown.splitlines() if line.startswith("word"))
    assert row.split() == ["word", "0.535", "1.000", "0.500", "0.667", "0.556", "0.600", "0.300"]
    assert json.loads((tmp_path / "out.json").read_bytes())["pii_per_type"]["PERSON"]["mcc"] is None


def test_a_lone_surrogate_pipe_is_scored_in_silence(capsys):
    nlp = pipeline(("pii_surrogate", RULES))
    scores = nlp.evaluate(examples(nlp))
    assert (scores["pii_r"], scores["pii_units"]["pii_r"], capsys.readouterr().out) == (0.5, "word", "")


def test_undefined_is_none_except_in_training(capsys):
    nlp, gold = pipeline("pii_matcher", "pii_scorer"), Labelled("1", "Ann left", (Mark(0, 3, "PERSON"),))
    scores = nlp.evaluate(examples(nlp, gold))
    assert (scores["pii_mcc"], scores["pii_undefined"]["pii_mcc"]) == (None, "nothing was marked")
    nlp.update(examples(nlp))
    golds = iter([gold, GOLD])
    step = create_evaluation_callback(nlp, lambda nlp: examples(nlp, next(golds)), {"pii_mcc": 1.0})
    assert [step()[0], step()[0]] == pytest.approx([0, 0.5345], abs=1e-4)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("argv", "mcc", "tables"),
    [
        ("bin/spacy train config.cfg", 0.0, 0),
        ("lib/spacy/__main__.py train config.cfg", 0.0, 0),
        ("Scripts/spacy.exe evaluate nlp gold.spacy", None, 1),
        ("bin/spacy benchmark accuracy nlp gold.spacy", None, 1),
        ("bin/spacy-pii evaluate gold.spacy", None, 0),
        ("spacy/mine.py train", None, 0),
    ],
)
def test_only_spacys_own_commands_change_what_is_reported(argv, mcc, tables, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", argv.split())
    nlp = pipeline("pii_matcher", ("pii_surrogate", RULES))
    scores = nlp.evaluate(examples(nlp, Labelled("1", "Ann left", (Mark(0, 3, "PERSON"),))))
    assert (scores["pii_mcc"], capsys.readouterr().out.count("PII scores")) == (mcc, tables)


@pytest.mark.parametrize("first", [True, False])
def test_the_scores_of_pii_scorer_are_reported_wherever_it_is(first):
    scorer = {"@scorers": "spacy_pii.scorer.v1", "exclusions": True, "beta": 1}
    nlp = pipeline("pii_matcher")
    nlp.add_pipe("pii_scorer", config={"scorer": scorer}, before=0 if first else None)
    scores = nlp.evaluate(examples(nlp))
    assert (scores["pii_r"], scores["pii_fbeta"]) == (3 / 5, scores["pii_f"])
    assert nlp.evaluate(examples(nlp), per_component=True)["pii_matcher"].get("pii_r") == (None if first else 3 / 6)


@pytest.mark.parametrize("ruler", [("entity_ruler", {}), ("span_ruler", {"spans_key": "sc"})])
def test_pii_scorer_maps_a_stock_components_labels(ruler, tmp_path):
    nlp = pipeline(ruler, ("pii_scorer", {"label_map": {"PER": "PERSON", "JOB": None}}))
    patterns = {"PER": "Dr Ann Lee", "CARDINAL": "from"}
    nlp.get_pipe(ruler[0]).add_patterns([{"label": label, "pattern": words} for label, words in patterns.items()])
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    scores = nlp.evaluate(examples(nlp, Labelled("1", GOLD.text, (Mark(0, 10, "PER"), Mark(11, 16, "JOB")))))
    assert (scores["pii_mcc"], list(scores["pii_per_type"])) == (1, ["PERSON"])
    assert nlp.evaluate(examples(nlp, Labelled("1", "Bo", (Mark(0, 2, "PER"),))))["pii_r"] == 0
    with pytest.raises(InputError, match="cannot place the gold label TOWN"):
        nlp.evaluate(examples(nlp, Labelled("1", GOLD.text, (Mark(22, 26, "TOWN"),))))


def test_pii_scorer_needs_something_to_score():
    nlp = pipeline("pii_scorer")
    with pytest.raises(InputError, match="nothing to score"):
        nlp.evaluate(examples(nlp))


def test_warns_when_the_golds_language_is_lost():
    nlp = pipeline("pii_matcher")
    with pytest.warns(UserWarning, match="de, where the pipeline reads en-US"):
        nlp.evaluate(examples(nlp, Labelled("1", GOLD.text, GOLD.spans, "de")))


def parsed(nlp, source):
    """A parsed Doc, with a finding on part of its one noun chunk and another on the verb."""
    parse = {"heads": [1, 2, 2], "deps": ["compound", "nsubj", "ROOT"], "pos": ["PROPN", "PROPN", "VERB"]}
    doc = Doc(nlp.vocab, ["Ann", "Lee", "left"], [True, True, False], **parse)
    found = [Finding(4, 7, "PERSON", source="model"), Finding(8, 12, "ID", source=source)]
    state.store(doc, found=found, merged=found, labels=["PERSON", "ID"])
    return doc


@pytest.mark.parametrize(
    ("source", "config", "text"),
    [("model", {}, "left"), ("rule:id", {}, None), ("known", {}, None), ("rule:id", {"spare": []}, "left")],
)
def test_the_filter_drops_what_touches_no_chunk(source, config, text):
    nlp = pipeline(("pii_chunk_filter", config), ("pii_surrogate", {"detectors": []}))
    doc = nlp(parsed(nlp, source))
    assert [finding.label for finding in doc._.pii] == (["PERSON"] if text else ["PERSON", "ID"])
    assert doc._.pii_text.endswith("left") == bool(text)


@pytest.mark.parametrize("frame", [True, False])
def test_the_filter_gives_the_scorer_its_frame(frame):
    nlp = pipeline(("pii_chunk_filter", {"frame": frame}), "pii_scorer")
    gold = to_doc(Labelled("1", "Ann Lee left", (Mark(4, 12, "PERSON"),)), nlp.vocab)
    scores = nlp.evaluate([Example(parsed(nlp, "model"), gold)])
    framed = [scores.get(f"pii_chunk_{name}") for name in ("r", "gold_outside")]
    assert (scores["pii_r"], framed) == (0.5, [1, 0.5] if frame else [None, None])


@pytest.mark.parametrize(
    ("pipes", "message"),
    [
        (["pii_matcher", "pii_chunk_filter"], "needs a parser.*en_core_web_sm"),
        (["pii_chunk_filter"], "no detector runs before it"),
        ([("pii_surrogate", RULES), "pii_chunk_filter"], "after pii_surrogate"),
        (["pii_matcher", "pii_chunk_filter", "pii_surrogate"], "before pii_surrogate, which runs the model"),
        (["pii_matcher", ("pii_chunk_filter", {"spare": []}), ("pii_surrogate", RULES)], "which runs the rules"),
    ],
)
def test_the_filter_refuses_to_do_nothing(pipes, message):
    with pytest.raises(SettingError, match=message):
        pipeline(*pipes)("Ann left.")
