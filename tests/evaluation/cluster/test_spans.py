from collections import Counter

import pytest

from spacy_pii.errors import InputError
from spacy_pii.evaluation.cluster.spans import select
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.gold.reading import relabel


def documents(**counts):
    return [Labelled("note", "word", (Mark(0, 4, label),)) for label, count in counts.items() for _ in range(count)]


def test_sampling_keeps_rare_labels_whole_and_follows_the_seed():
    many = documents(PERSON=500, DATE=300, CARD=10)
    first, again, other = (select(many, limit=110, seed=seed) for seed in (0, 0, 1))
    assert Counter(span.label for span in first.spans) == {"PERSON": 50, "DATE": 50, "CARD": 10}
    assert first.totals == {"PERSON": 500, "DATE": 300, "CARD": 10}
    assert first.spans == again.spans != other.spans
    assert [span.number for span in first.spans] == sorted(span.number for span in first.spans)


def test_a_label_map_gives_a_foreign_scheme_its_general_classes():
    mapped = [relabel(d, {"city": "LOCATION", "uncle": "KIN"}) for d in documents(city=10, City=10, uncle=10, date=5)]
    pairs = {(span.label, span.general) for span in select(mapped, limit=99).spans}
    assert pairs == {("CITY", "place"), ("UNCLE", "kin"), ("DATE", "time")}
    assert set(select(mapped, limit=99, source_labels=False).totals) == {"LOCATION", "KIN", "DATE"}


def test_blank_and_ignored_spans_are_counted_and_left_out():
    blank = Labelled("blank", "a b", (Mark(1, 2, "ID"), Mark(1, 1, "ID")))
    selection = select([blank, *documents(PERSON=20, DATE=20, IGNORE=3)], limit=99)
    assert (len(selection.spans), selection.left_out) == (40, 5)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ({"PERSON": 20, "DATE": 9}, "has 29, and at least 30"),
        ({"PERSON": 40, "IGNORE": 40}, "single label"),
        ({f"L{n}": 1 for n in range(501)}, "501 labels"),
    ],
)
def test_a_set_that_cannot_be_clustered_is_refused(counts, message):
    with pytest.raises(InputError, match=message):
        select(documents(**counts), limit=1000)


def test_a_file_named_after_its_document_is_shown_only_with_quotes():
    brat = [Labelled("okafor", "word", d.spans, file="notes/okafor.ann", line=1) for d in documents(ID=20, AGE=20)]
    span = select(brat, limit=99).spans[2]
    assert span.locate(quotes=False) == {"document": 3, "file": None, "line": 1, "start": 0, "end": 4}
    assert span.locate(quotes=True)["file"].endswith("okafor.ann")
