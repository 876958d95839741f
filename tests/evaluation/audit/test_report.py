import re
from dataclasses import replace

import pytest

from spacy_pii import Anonymizer
from spacy_pii.errors import InputError
from spacy_pii.evaluation.audit.protocol import run
from spacy_pii.evaluation.audit.report import summarise
from spacy_pii.evaluation.audit.transforms import PlainFaker, anonymized, prepare, redacted
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.labels import CLASSES


def finder(**patterns):
    def judge(texts, lang):
        return [[Mark(*m.span(), label) for label, p in patterns.items() for m in re.finditer(p, t)] for t in texts]

    return judge


def audit(cases, **panel):
    return summarise(run({"notes": cases}, panel))


def test_utility_counts_only_masked_spans_in_scope(case):
    text = "[Ann>Mia|PERSON] met [Bob>Zed|PERSON], [Cy>Cy|PERSON], [Di>Eve|IGNORE], [Acme>Apex|ORG], [Ed>Jo|PERSON]"
    report = audit([case(text, scope=("PERSON",))], a=finder(PERSON="Ann|Mia|Bob|Cy|Di|Acme|met"))
    pooled = report["pooled"]
    assert (pooled["spans"], pooled["masked"], pooled["coverage"]) == (4, 3, 0.75)
    assert pooled["pairs"] == {"both": 1, "lost": 1, "gained": 0, "neither": 1}
    assert pooled["retention"]["overlap"] == 0.5
    assert pooled["baselines"]["redaction"]["recall_after"] == 0
    before, after = (scores["overlap"] for scores in report["detectors"]["a"]["whole_documents"].values())
    assert (before["precision"], before["leakage"], after["leakage"]) == (0.75, 0.25, 0.5)
    assert [(s["original"], s["surrogate"], s["start"]) for s in report["lost"]["spans"]] == [("Bob", "Zed", 8)]
    assert report["lost"]["by_label"] == {"PERSON": {"malformed": 0, "less salient": 1, "masked": 0}}


def test_the_three_ways_to_match(case):
    text = "[Ann>Mia|PERSON] and [Bob>Zed Li|PERSON] and [Cy>Paris|PERSON] and [Di>Xo|PERSON]"
    report = audit([case(text)], a=finder(PERSON="Ann|Bob|Cy|Di|Mia|Zed", LOCATION="Paris"))
    assert report["pooled"]["retention"] == {"overlap": 0.75, "type": 0.5, "exact": 0.25}


def test_sets_and_judges_are_pooled_and_ranked(case):
    sets = {"one": [case("Ask [Ann>Mia|PERSON].")], "two": [case("Ask [Bob>Zed|PERSON] now.")] * 2}
    report = summarise(run(sets, {"a": finder(PERSON="Ann|Bob"), "b": finder(PERSON="Ann|Mia|Zed")}))
    assert report["pooled"]["pairs"] == {"both": 1, "lost": 3, "gained": 2, "neither": 0}
    assert report["sets"]["two"]["pairs"] == {"both": 0, "lost": 2, "gained": 2, "neither": 0}
    assert report["ranking"] == {"before": {"a": 1, "b": 2}, "after": {"a": 2, "b": 1}, "preserved": False}
    assert report["name_words"]["transformed"] == {"all": 3, "distinct": 2}


def test_more_judges_do_not_make_up_for_few_spans(case):
    panel = {name: finder(PERSON="Ann|Mia") for name in "abc"}
    assert audit([case("Ask [Ann>Mia|PERSON].")] * 60, **panel)["pooled"]["tost"]["2"]["verdict"] == "underpowered"


def test_a_long_text_is_read_in_parts(case):
    def judge(texts, lang):
        assert max(map(len, texts)) <= 100_000
        return finder(PERSON="Ann|Mia")(texts, lang)

    report = audit([case("and so on\n" * 11_000 + "[Ann>Mia|PERSON].")], a=judge)
    assert report["pooled"]["retention"]["exact"] == 1


def test_the_baselines_replace_the_same_spans(case):
    one = case("Ask [Ann>Mia|PERSON] or [Cy>Cy|PERSON].")
    assert redacted(one).text == "Ask ***** or Cy."
    faked = PlainFaker()(one)
    assert faked == PlainFaker()(one)
    assert re.fullmatch(r"Ask (\w+ [\w .]+) or Cy\.", faked.text)[1] == faked.text[4 : faked.spans[0].end]


@pytest.mark.parametrize("lang", ["en-IN", "de", "es-AR", "fr", "nl-BE", "sv-FI"])
def test_faker_has_a_value_for_every_label(case, lang):
    one = case(" and ".join(f"[qq>zz|{label}]" for label in [*CLASSES, "BADGE"]))
    faked = PlainFaker()(replace(one, original=prepare(replace(one.original, lang=lang), "en")))
    assert "qq" not in faked.text.split()
    assert all(span.start < span.end for span in faked.spans)


def test_our_transform_on_detected_and_on_gold_spans():
    marks = (Mark(0, 4, "PERSON"), Mark(2, 4, "PERSON"), Mark(8, 23, "EMAIL"))
    document = prepare(Labelled("1", "Anna at jo@fernmail.org", marks), "en")
    anonymizer = Anonymizer(detectors=["rules"], key="ab" * 16)
    assert anonymized(document, anonymizer).masked == [2]
    assert anonymized(document, anonymizer, gold_spans=True).masked == [0, 1, 2]


def test_a_bare_language_takes_the_region_of_the_option():
    langs = [prepare(Labelled("1", "x", (), lang), "en-GB").lang for lang in (None, "EN", "en-US", "de")]
    assert langs == ["en-GB", "en-GB", "en-US", "de-DE"]
    with pytest.raises(InputError, match="gold:3: Unknown language"):
        prepare(Labelled("1", "x", (), "zz", file="gold", line=3), "en")


def test_a_set_without_spans_is_refused(case):
    with pytest.raises(InputError, match="no gold spans"):
        audit([case("Nothing here.")], a=finder())
