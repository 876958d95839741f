from collections import Counter
from random import Random

import numpy as np
import pytest

from spacy_pii.detect.ner.exported import ExportedModel
from spacy_pii.distill.agreement import Usage, agree, judge
from spacy_pii.distill.markup import parse
from spacy_pii.distill.noise import insert_lines
from spacy_pii.distill.store import Passage
from spacy_pii.findings import Finding
from spacy_pii.gold.labelled import Labelled

SURE, UNSURE, FIRM = ("PERSON", 0.99), ("PERSON", 0.6), ("ORG", 0.99)


@pytest.mark.parametrize(
    ("votes", "kind", "expected"),
    [
        ([SURE, SURE], "rare", "PERSON"),
        ([SURE, UNSURE], "rare", "IGNORE"),
        ([SURE, FIRM], "rare", "IGNORE"),
        ([None, UNSURE], "rare", "IGNORE"),
        ([SURE, None], "ordinary", ""),
        ([SURE, SURE], "ordinary", "IGNORE"),
        ([SURE, SURE], "clean", ""),
        ([FIRM, FIRM], "clean", "IGNORE"),
        ([FIRM, None], "clean", ""),
    ],
)
def test_what_becomes_of_a_flagged_word(votes, kind, expected):
    usage = Usage(Counter(Rook=20 if kind == "ordinary" else 1), Counter(Rook=1))
    findings = [[Finding(4, 8, vote[0], None, vote[1])] if vote else [] for vote in votes]
    [mark] = judge("ask Rook now", findings, [], usage, is_clean=kind == "clean")
    assert (mark.start, mark.end, mark.label) == (4, 8, expected)


class Flags:
    """A model that takes some words for names."""

    labels, splitter = ("PERSON",), ExportedModel().splitter

    def __init__(self, words):
        self.ids = self.splitter.split(words).ids

    def probabilities(self, windows):
        return [np.array([[0, 1, 0] if piece in self.ids else [1, 0, 0] for piece in ids], "f") for ids in windows]


def test_false_hits_are_kept_and_a_rules_hit_is_never_one():
    texts = ["the Widget mails jo@example.org", "nothing to flag here"]
    clean, counts = [Passage("doc", "en", text) for text in texts], Counter()
    [passage] = agree([], clean, [Flags("Widget jo"), Flags("Widget")], counts, easy_share=0)
    assert [(passage.text[s.start : s.end], s.label) for s in passage.spans] == [("jo@example.org", "IGNORE")]
    assert counts["false hits"] == 1
    assert len(list(agree([], clean, [Flags("Widget")], counts, easy_share=1))) == 2


def test_inserted_lines_keep_every_span_in_place():
    real = [Labelled("real", *parse("built by [[Acme|ORG]] with gcc"), lang="en")] * 40
    marked = [Labelled("corpus", *parse("No name in this line.\nSigned by [[Ola Berg|PERSON]]."), lang="en")]
    passages = list(insert_lines(real, marked, Random(0)))
    assert {p.text[s.start : s.end] for p in passages for s in p.spans} == {"Acme", "Ola Berg"}
    assert len({passage.text for passage in passages}) == 3
