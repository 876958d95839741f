import re
from itertools import product
from pathlib import Path
from random import Random

import pytest

from spacy_pii.detect.ner.exported import ExportedModel
from spacy_pii.distill.conventions import conform
from spacy_pii.distill.markup import parse, read_corpus
from spacy_pii.distill.mixture import Weight, mix, read_weights
from spacy_pii.distill.noise import add_noise, refill
from spacy_pii.distill.records import names_alone, records
from spacy_pii.distill.values import Values
from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled
from spacy_pii.labels import CLASSES
from spacy_pii.lang import REGIONS

ROOT = Path(__file__).parents[2]


def passage(marked, lang="en"):
    return Labelled("p", *parse(marked), lang=lang)


def values_of(document):
    return [document.text[span.start : span.end] for span in document.spans]


@pytest.mark.parametrize("lang", REGIONS)
def test_a_refill_changes_values_alike_at_each_mention(lang):
    old = passage("[[Ola Berg|PERSON]] has [[ZQ-481516|BADGE]], says [[Ola Berg|PERSON]].", lang)
    new = refill(old, Values([], seed=1), share=1)
    name, badge, again = values_of(new)
    assert new.text == f"{name} has {badge}, says {name}."
    assert name == again != "Ola Berg"
    assert badge.startswith("ZQ-") and badge != "ZQ-481516"


def test_noise_moves_the_spans_with_the_text():
    random, old = Random(0), passage("Yesterday\n[[Ola Berg|PERSON]] telephoned\nfrom [[Lund|LOCATION]].")
    noisy = [add_noise(old, random) for _ in range(300)]
    assert {" ".join(values_of(new)).lower().replace("\n", " ") for new in noisy} == {"ola berg lund"}
    texts = {new.text for new in noisy}
    assert {old.text.lower(), old.text.upper(), old.text.replace("\n", " ")} < texts
    assert any("telephoned" not in text.lower() for text in texts)


def test_records_are_seeded_and_in_six_languages():
    made = list(records(80, Values([], seed=0)))
    assert made == list(records(80, Values([], seed=0)))
    assert {record.lang for record in made} == {"en", "de", "es", "fr", "nl", "sv"}
    assert not any("[[" in record.text for record in made)


def test_a_row_of_figures_is_headed_by_a_name_or_by_a_harmless_reading():
    made = [record for record in records(400, Values([], seed=0)) if "±" in record.text]
    assert {"PERSON" in {span.label for span in record.spans} for record in made} == {True, False}
    assert not any("±" in value for record in made for value in values_of(record))


def test_a_ward_or_bed_is_an_id_without_its_cue():
    labels = [
        {span.start: span.label for span in record.spans}.get(cue.end())
        for record in records(600, Values([], seed=0))
        for cue in re.finditer(r'\b(?:ward|bed|room|bay)(?:": ?"|="|: )', record.text, re.IGNORECASE)
    ]
    assert set(labels) == {"ID"}


def test_outside_conventions_become_ours():
    theirs = passage("[[Dr. Ola|PERSON]] [[Berg|PERSON]], [[45 years old|AGE]]")
    assert values_of(conform(theirs)) == ["Ola Berg", "45"]


def test_a_small_set_is_copied_up_to_its_share():
    sets = {"corpus": [passage("one two")] * 30, "teacher": [passage("three four")]}
    weights = {"corpus": Weight(copies=2), "teacher": Weight(share=0.25), "gold": Weight(share=0.5)}
    mixture = [passage.id for passage in mix(sets, weights, ExportedModel().splitter, Values([], seed=0))]
    assert (mixture.count("corpus"), mixture.count("teacher")) == (60, 20)


@pytest.mark.parametrize("line", ["a = 1", "a = {copies = '2'}", "a = {copy = 2}", "a = {share = 1}", "a = {"])
def test_wrong_weights_name_their_file(tmp_path, line):
    (tmp_path / "sets.toml").write_text(line)
    with pytest.raises(InputError, match=r"sets\.toml"):
        read_weights(tmp_path / "sets.toml")


def test_the_corpus_passes_its_checker_and_a_broken_one_does_not(tmp_path):
    assert {passage.lang for passage in read_corpus(ROOT / "corpus")} == set(REGIONS)
    (tmp_path / "en").mkdir()
    (tmp_path / "en/a.txt").write_text("=== chat\n[[Ola|PERSN]] and [[Eva|PERSON] wrote.")
    with pytest.raises(InputError, match=r"(?s)a\.txt:1: .* words.*broken mark.*unknown label"):
        read_corpus(tmp_path)


@pytest.mark.parametrize("lang", sorted(folder.name for folder in (Path(__file__).parents[2] / "corpus").glob("??")))
def test_every_label_can_be_refilled_in_every_language_of_the_corpus(lang):
    values = Values([], 0)
    for label, value in product(CLASSES, ["Ab Cd 12 3 2020", "Аб"] * 15):
        assert values.like(value, label, lang)


@pytest.mark.parametrize(("name", "lang"), [("Иван Петров", "ru"), ("王小明", "zh"), ("김민준", "ko")])
def test_a_name_is_refilled_in_its_own_script(name, lang):
    values = Values([], 0)
    assert not re.search("[A-Za-z]", "".join(values.like(name, "PERSON", lang) for _ in range(30)))


def test_lone_names_come_with_harmless_words_in_the_same_forms():
    made = list(names_alone(300, Values([], seed=0)))
    forms = {(bool(each.spans), "_" in each.text, each.text.islower()) for each in made}
    assert {(is_name, True, True) for is_name in (True, False)} | {(True, False, False), (False, False, False)} <= forms
    assert {span.label for each in made for span in each.spans} == {"PERSON", "USERNAME", "IGNORE"}
