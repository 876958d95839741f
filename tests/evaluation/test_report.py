import json
from dataclasses import replace

import numpy as np
import pytest
import spacy
from scipy import stats

from spacy_pii.errors import InputError
from spacy_pii.evaluation.report import build_report
from spacy_pii.evaluation.systems import System, read_predictions, run_detector, run_pipeline
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.settings import Settings


def word(i, label="PERSON", **details):
    return Mark(2 * i, 2 * i + 1, label, **details)


@pytest.fixture(scope="module")
def corpus():
    """Documents of 20 words with 8 of gold, and how many of those two systems find in each."""
    hits = np.random.default_rng(1).integers(0, 8, 150)
    documents = [Labelled(str(i), "a " * 20, tuple(map(word, range(8)))) for i in range(len(hits))]
    counts = {"worse": hits, "better": hits + (np.arange(len(hits)) % 5 == 0)}
    systems = [System(name, [list(map(word, range(n))) for n in found]) for name, found in counts.items()]
    return counts, build_report(documents, systems)


def test_intervals_agree_with_scipy(corpus):
    counts, report = corpus
    expected = stats.bootstrap([counts["worse"] / 8], np.mean, method="percentile", rng=0).confidence_interval
    assert report["systems"][0]["intervals"]["pii_r"] == pytest.approx(list(expected), abs=0.006)


def test_the_comparison_is_paired(corpus):
    counts, report = corpus
    gaps = (counts["worse"] - counts["better"]) / 8
    expected = stats.bootstrap([gaps], np.mean, method="percentile", rng=0).confidence_interval
    worse, better = (system["intervals"]["pii_r"] for system in report["systems"])
    change = report["comparisons"][0]["differences"]["pii_r"]
    assert better[0] < worse[1]  # unpaired intervals would show no difference
    assert change["difference"] == pytest.approx(-0.025)
    assert change["interval"] == pytest.approx(list(expected), abs=0.002)


def test_baselines(corpus):
    _, report = corpus
    everything, system = report["mark_everything"], report["systems"][0]
    share = system["scores"]["pii_detected_proportion"]
    assert [everything[f"pii_{name}"] for name in ("mcc", "p", "r", "leak_free_documents")] == [None, 0.4, 1, 1]
    expected = {"pii_mcc": 0, "pii_p": 0.4, "pii_r": share, "pii_leak_free_documents": share**8}
    assert {name: system["random"][name] for name in expected} == pytest.approx(expected)


def test_an_entity_is_hidden_only_with_all_its_mentions():
    gold = (
        word(0, entity_id="x", identifier_type="QUASI"),
        word(2, entity_id="x", identifier_type="DIRECT"),
        word(4, "DATE", entity_id="y", identifier_type="quasi"),
    )
    found = [word(0), word(4, "ID"), word(5, "ORG"), word(6, "ORG")]
    [system] = build_report([Labelled("1", "a b c d e f g", gold)], [System("s", [found])])["systems"]
    assert [system["scores"][f"pii_{kind}_r"] for kind in ("entity", "direct", "quasi")] == [0.5, 0, 1]
    assert system["label_confusion"] == {"DATE": {"ID": 1}, "O": {"ORG": 2}, "PERSON": {"O": 1, "PERSON": 1}}
    assert [row["quote"][1] for row in system["misses"] + system["false_hits"]] == ["c", "f g"]
    assert system["intervals"]["pii_mcc"] is None


DOCUMENTS = [Labelled(name, f"{name} b c", (word(0),), file="gold", line=i) for i, name in enumerate("xy", 1)]


def predictions(tmp_path, *records):
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, records)))
    return read_predictions(tmp_path / "p.jsonl", DOCUMENTS)


def test_predictions_pair_by_id_and_give_a_curve(tmp_path):
    spans = [{"start": 2 * i, "end": 2 * i + 1, "entity_type": "PER", "score": s} for i, s in enumerate([0.85, 0.3])]
    system = predictions(tmp_path, {"id": "y", "spans": spans}, {"id": "x", "spans": []})
    assert [[mark.label for mark in marks] for marks in system.found] == [[], ["PERSON", "PERSON"]]
    curve = {row["threshold"]: row["pii_p"] for row in build_report(DOCUMENTS, [system])["systems"][0]["thresholds"]}
    assert (curve[0.3], curve[0.4], curve[0.9]) == (0.5, 1, None)


def test_the_ids_that_detect_writes_pair_by_line(tmp_path):
    span = {"start": 0, "end": 1, "label": "PERSON"}
    system = predictions(tmp_path, {"id": "gold:1", "spans": [span]}, {"id": "gold:2", "spans": []})
    assert system.found == [(word(0),), ()]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([], "has 1 documents and the gold has 2"),
        ([{"text": "other", "spans": []}], "p.jsonl:2: the text is not that of gold:2"),
        ([{"id": "z", "spans": []}], "p.jsonl:2: the `id` is not that of gold:2"),
        ([{"spans": [{"start": 0, "end": 9, "label": "ID"}]}], "p.jsonl:2: span 1 .* outside"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(tmp_path, second, message):
    with pytest.raises(InputError, match=message):
        predictions(tmp_path, {"spans": []}, *second)


def test_language_and_known_values_reach_the_detector_and_a_pipeline(tmp_path):
    document = Labelled("1", "Quirin, 030 23125 042", (), "de", known={"PERSON": ["Quirin"]}, file="gold", line=7)
    nlp = spacy.blank("en")
    nlp.add_pipe("pii_matcher")
    nlp.to_disk(tmp_path)
    for system in (run_detector([document], Settings(detectors=["rules"])), run_pipeline(str(tmp_path), [document])):
        assert [mark.label for mark in system.found[0]] == ["PERSON", "PHONE"]
    with pytest.raises(InputError, match="gold:7: Unknown language th"):
        run_detector([replace(document, lang="th")], Settings(detectors=["rules"]))


def test_a_stock_pipelines_other_labels_are_named_and_left_out(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "x"}, {"label": "LAW", "pattern": "b"}])
    nlp.to_disk(tmp_path)
    with pytest.warns(UserWarning, match="not taken as PII: LAW"):
        system = run_pipeline(str(tmp_path), DOCUMENTS)
    assert [[mark.label for mark in marks] for marks in system.found] == [["LOCATION"], []]


def test_the_sweep_equals_detecting_at_each_threshold():
    documents = [Labelled("1", "Will Price met Anna Berg of Orange in May, near the Bath road.", ())]
    system = run_detector(documents, Settings(), sweep=True)
    assert system.found == run_detector(documents, Settings()).found
    assert all(system.sweep[x][0] == run_detector(documents, Settings(threshold=x)).found[0] for x in (0.05, 0.95))
