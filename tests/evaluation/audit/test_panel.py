import socket

import pytest

from spacy_pii.distill.passages import cut
from spacy_pii.errors import InputError, SettingError
from spacy_pii.evaluation.audit import presidio
from spacy_pii.evaluation.audit.panel import LlmJudge, presidio_judge, spacy_judge
from spacy_pii.gold.labelled import Mark


def test_a_spacy_pipeline_judges_with_its_personal_entities(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    patterns = {"Oslo": "GPE", "two": "CARDINAL", "Ann": "PATIENT"}
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": word, "label": label} for word, label in patterns.items()])
    nlp.to_disk(tmp_path)
    [marks] = spacy_judge(str(tmp_path), {"PATIENT": "PERSON"})(["Ann \ud800 two Oslo"], "en-US")
    assert [(m.start, m.end, m.label) for m in marks] == [(0, 3, "PERSON"), (10, 14, "LOCATION")]
    with pytest.raises(InputError, match="No component"):
        list(spacy_judge("blank:en")(["Ann"], "en-US"))
    with pytest.raises(InputError, match="neither an installed"):
        spacy_judge(str(tmp_path / "absent"))


def test_presidio_judges_without_the_network(monkeypatch):
    pytest.importorskip("presidio_analyzer")
    pytest.importorskip("en_core_web_sm")
    attempts = []

    def refuse(*args, **kwargs):
        attempts.append(args)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setitem(presidio.MODELS, "en", "en_core_web_sm")
    [marks] = presidio_judge()(["Write to jo@example.org today."], "en-GB")
    assert (9, 23, "EMAIL") in [(m.start, m.end, m.label) for m in marks]
    assert not attempts
    monkeypatch.setitem(presidio.MODELS, "en", "en_absent_pipeline")
    with pytest.raises(SettingError, match="needs a pipeline"):
        presidio_judge()(["Hello"], "en")


def test_an_llm_reads_passages_and_its_failures_are_counted():
    def ask(passage, lang):
        assert len(passage) < 600
        at = passage.find("Ann")
        return None if passage == "bad" else [Mark(at, at + 3, "PERSON")] * (at >= 0)

    judge = LlmJudge(ask, cut)
    assert judge(["so on\n" * 100 + "Ann", "bad", ""], "en") == [[Mark(600, 603, "PERSON")], [], []]
    assert (judge.asked, judge.failed) == (3, 1)
    with pytest.raises(InputError, match="3 of the LLM's 5 answers"):
        judge(["bad", "bad"], "en")
