import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from spacy_pii.cli import main
from spacy_pii.evaluation.cluster.plots import style

LABELS = {"ana": "PERSON", "oslo": "LOCATION", "tag": "<b>$\\x^$名"}
WORDS = [(f"{stem}{n}", label) for stem, label in LABELS.items() for n in range(30)]


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    """A pipeline in which words with one stem lie together."""
    import spacy

    nlp, random, folder = spacy.blank("xx"), np.random.default_rng(0), tmp_path_factory.mktemp("md")
    for index, (word, _) in enumerate(WORDS):
        nlp.vocab.set_vector(word, np.eye(16)[index // 30] + random.normal(scale=0.05, size=16))
    nlp.to_disk(folder)
    return f"--embedding=spacy:{folder}"


@pytest.fixture
def cluster(tmp_path, monkeypatch, capsys):
    """Run the command on a set whose fourth line has a wrong label. Give its exit status, output and messages."""
    monkeypatch.chdir(tmp_path)
    with Path("gold.jsonl").open("w") as file:
        for n, (word, label) in enumerate(WORDS):
            span = {"start": 4, "end": 4 + len(word), "label": "LOCATION" if n == 3 else label}
            print(json.dumps({"id": f"patient-{n}", "text": f"See {word} today.", "spans": [span]}), file=file)

    def run(*args, gold="gold.jsonl"):
        monkeypatch.setattr(sys, "argv", ["spacy-pii", "cluster", gold, *args])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_three_reports_that_quote_nothing(cluster, vectors):
    status, table, messages = cluster(vectors, "--json", "out.json", "--html", "out.html")
    assert status == 0
    assert "1 span may be mislabelled" in table.splitlines()[0]
    assert "Reducing with UMAP" in messages
    assert re.search(r"gold.jsonl:4 +4-8 +LOCATION +PERSON", table)
    figures, page = Path("out.json").read_text("utf-8"), Path("out.html").read_text("utf-8")
    [result] = json.loads(figures)["embeddings"]
    for name in ("homogeneity", "completeness", "v_measure", "silhouette"):
        assert result["baseline"][name] < 0.1 < 0.8 < result[name]
    page, pictures = re.subn(r'src="data:image/png;base64,[^"]+"', "", page)
    assert pictures == 4
    assert "&lt;B&gt;" in page
    assert not re.search("<B>|<script|src=|href=", page)
    assert not re.search(r"patient-|ana\d|oslo\d|flatters", table + figures + page + messages)


def test_quotes_show_text_and_ids(cluster, vectors):
    _, table, _ = cluster(vectors, "--quotes", "--algorithm=hdbscan", "--json", "out.json", "--html", "out.html")
    page = Path("out.html").read_text("utf-8")
    assert "This page quotes the documents" in page
    for report in (table, page, Path("out.json").read_text("utf-8")):
        assert "patient-3" in report
        assert "ana3" in report


def test_the_default_encoder_is_said_to_flatter_and_a_sample_is_said_to_be_one(cluster):
    status, table, _ = cluster("--max-spans", "60")
    assert status == 0
    assert "Sampled by label: 60 of 90 spans" in table
    assert "flatters our own scheme" in table


def test_embeddings_are_compared_in_one_run(cluster, vectors):
    cluster(vectors, "--embedding", "Bundled", "--algorithm", "agglomerative", "--json", "out.json")
    results = json.loads(Path("out.json").read_text("utf-8"))["embeddings"]
    assert [result["name"].split(":")[0] for result in results] == ["spacy", "bundled"]


def test_a_corpus_folder_is_read_with_its_files_and_lines(cluster, vectors):
    Path("corpus/en").mkdir(parents=True)
    marks = [f"[[{word}|{'DATE' if n == 3 else label}]]" for n, (word, label) in enumerate(WORDS[:60])]
    Path("corpus/en/chat.txt").write_text("".join(f"=== chat\n{mark}{' and so on' * 7}\n" for mark in marks))
    assert re.search(r"chat.txt:7 +0-4 +DATE +PERSON", cluster(vectors, gold="corpus")[1])


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["--label-map", "PERSON=O,LOCATION=O"], 1, "single label"),
        (["--embedding", "spacy:no_such_pipeline"], 1, "neither an installed"),
        (["--embedding", "fasttext"], 2, "Unknown embedding"),
        (["--json", "gold.jsonl"], 1, "never overwritten"),
        (["--max-spans", "50001"], 2, "50000"),
    ],
)
def test_bad_input_gets_a_message(cluster, args, status, message):
    code, table, messages = cluster(*args)
    assert (code, table) == (status, "")
    assert message in messages


def test_no_two_labels_in_a_legend_look_alike():
    assert len({style(rank) for rank in range(56)}) == 56
