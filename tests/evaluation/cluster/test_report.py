from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from spacy_pii.errors import InputError
from spacy_pii.evaluation.cluster import advice
from spacy_pii.evaluation.cluster.answer import opening
from spacy_pii.evaluation.cluster.measures import agreement
from spacy_pii.evaluation.cluster.report import analyse
from spacy_pii.evaluation.cluster.space import COPIES, Space
from spacy_pii.evaluation.cluster.spans import select
from spacy_pii.evaluation.opening import about
from spacy_pii.gold.labelled import Labelled, Mark

# Six islands of 40: PERSON has two, and EMAIL and PHONE share one. Then ten spans without a vector.
ISLANDS = [["PERSON"], ["PERSON"], ["DATE"], ["ORG"], ["MONEY"], ["EMAIL", "PHONE"]]
WRONG = {5: "ORG", 90: "PERSON", 130: "DATE", 131: "MONEY"}
RIGHT = [labels[n % len(labels)] for labels in ISLANDS for n in range(40)] + ["ID"] * 10


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    vectors = np.repeat(random.normal(size=(6, 32)), 40, axis=0) + random.normal(scale=0.2, size=(240, 32))
    documents = [
        Labelled(f"id{n}", "a word", (Mark(2, 6, WRONG.get(n, label)),), file="gold.jsonl", line=n + 1)
        for n, label in enumerate(RIGHT)
    ]
    return select(documents, limit=999).spans, np.vstack([vectors, np.zeros((10, 32))]).astype(np.float32)


@pytest.fixture(scope="module")
def analysis(planted):
    return analyse(*planted, with_map=True)


def test_the_planted_clusters_are_recovered(analysis):
    assert analysis.clusters.tolist() == [*np.repeat(range(1, 7), 40), *[-1] * 10]
    assert {trial["algorithm"] for trial in analysis.figures["search"] if trial["best_of_algorithm"]} == {
        "hdbscan",
        "affinity-propagation",
        "mean-shift",
        "agglomerative",
    }


def test_the_scores_stand_far_above_shuffled_labels(analysis):
    figures = analysis.figures
    assert 0.8 < figures["homogeneity"] < figures["general"]["homogeneity"] < 1
    for name in ("homogeneity", "completeness", "v_measure", "silhouette"):
        assert figures["baseline"][name] < 0.1 < 0.7 < figures[name]
    assert figures["baseline"]["general"]["homogeneity"] < 0.1


def test_exactly_the_planted_wrong_labels_are_suspects(analysis):
    found = {(s["line"], s["start"], s["label"], s["suggested"]) for s in analysis.figures["advice"]["suspects"]}
    assert found == {(n + 1, 2, label, RIGHT[n]) for n, label in WRONG.items()}


def test_the_planted_blur_and_split_are_advised(analysis):
    given = analysis.figures["advice"]
    assert given["shared"] == [{"labels": ["EMAIL", "PHONE"], "spans": 20, "share": 1.0, "clusters": [6]}]
    assert [(row["label"], sorted(row["clusters"])) for row in given["split"]] == [("PERSON", [1, 2])]


def test_too_few_clusters_give_no_advice_to_merge(planted):
    spans, vectors = planted
    # Five labels on each of five islands.
    mixed = [replace(span, label=f"L{n // 40}{n % 5}") for n, span in enumerate(spans[:200])]
    figures = analyse(mixed, vectors[:200], algorithms=["hdbscan"]).figures
    assert (figures["withheld"]["advice"], figures["advice"]["shared"]) == (["shared"], [])
    report = {"embeddings": [figures | {"name": "test"}], "spans": 200, "labels": range(25), "about": about([])}
    assert opening(report).as_text().startswith("This clustering is too weak to say which labels to merge")


@pytest.mark.parametrize(("outliers", "above_chance", "reason"), [(0.6, 0.8, "no cluster"), (0, 0.05, "chance")])
def test_a_clustering_that_shows_nothing_supports_no_advice(outliers, above_chance, reason):
    withheld = advice.unsupported({1: Counter("A" * 9), 2: Counter("B" * 9)}, outliers, above_chance)
    assert withheld["advice"] == ["shared", "split", "suspects"] and reason in withheld["reason"]


def test_entropy_and_outliers(analysis):
    pure, mixed = analysis.figures["clusters"][4:]
    assert (pure["entropy"], mixed["entropy"], mixed["general_entropy"]) == (0, pytest.approx(1 / np.log2(7)), 0)
    assert analysis.figures["outliers_by_label"]["ID"] == {"spans": 10, "outliers": 10, "share": 1.0}
    assert (analysis.figures["outlier_share"], analysis.figures["without_vector"]) == (0.04, 10)


def test_a_run_repeats(planted, analysis):
    again = analyse(*planted, with_map=True)
    assert again.figures == analysis.figures
    np.testing.assert_array_equal(again.places, analysis.places)


def test_a_frequent_value_counts_only_a_few_times():
    vectors = np.vstack([np.eye(30), np.tile(np.eye(30)[7], (100, 1))]).astype(np.float32)
    space = Space(vectors, 0)
    assert len(space.rows) == 29 + COPIES
    assert set(space.point[30:]) == {7}
    with pytest.raises(InputError, match="only 1 different"):
        Space(vectors[30:], 0)


def test_one_general_class_has_no_scores():
    assert set(agreement(["place"] * 4, np.array([1, 1, 2, 2])).values()) == {None}


def test_a_rare_label_among_another_is_a_blur_and_not_a_list_of_suspects():
    labels = ["FAX"] * 6 + ["PHONE"] * 60
    makeup = {1: Counter(labels)}
    assert advice.suspects(labels, [1] * 66, makeup, [range(10, 20)] * 66) == []
    assert [row["labels"] for row in advice.shared_clusters(labels, makeup, [range(10, 20)] * 66)] == [["FAX", "PHONE"]]


def test_labels_that_lie_side_by_side_in_a_coarse_cluster_do_not_blur():
    labels = ["ADDRESS"] * 20 + ["PERSON"] * 20
    assert advice.shared_clusters(labels, {1: Counter(labels)}, [range(20)] * 20 + [range(20, 40)] * 20) == []


def test_a_span_whose_own_neighbours_agree_with_it_is_no_suspect():
    labels = ["FAX"] * 3 + ["PHONE"] * 60
    neighbours = [[0, 1, 2, 3], [0, 1, 2, 3], [2, 3, 4, 5], *[[3, 4]] * 60]
    assert [index for index, _ in advice.suspects(labels, [1] * 63, {1: Counter(labels)}, neighbours)] == [2]
