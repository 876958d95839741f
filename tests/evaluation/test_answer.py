import pytest

from spacy_pii.evaluation.answer import opening
from spacy_pii.evaluation.opening import about
from spacy_pii.evaluation.report import build_report
from spacy_pii.evaluation.systems import System
from spacy_pii.gold.labelled import Labelled, Mark

A, B, C = (Mark(i, i + 1, "PERSON") for i in (0, 2, 4))


def opened(gold, found, lower):
    documents = [Labelled(str(i), "a b c d", gold) for i in range(2)]
    system = System("ours", [found] * 2, sweep={0.2: {0: lower}, 0.5: {0: found}}, threshold=0.5)
    return opening(build_report(documents, [system]) | {"about": about([])}).as_text()


def test_a_lower_threshold_is_given_with_its_gain_its_cost_and_its_sample():
    text = opened((A, B), [A], [A, B, C])
    assert (
        "at 0.2 in place of 0.5, in a random 1 of the documents, missed words go from 1 to 0, "
        "documents that leak from 1 to 0, and wrongly changed words from 0 to 1."
    ) in text
    assert "use --threshold 0.2" in text


@pytest.mark.parametrize(
    ("gold", "said"),
    [((A, B), "No lower threshold"), ((A,), "does not rule out misses"), ((), "cannot show what ours misses")],
)
def test_a_lower_threshold_is_not_advised_where_it_gains_nothing(gold, said):
    text = opened(gold, [A], [A, C])
    assert said in text and "--threshold" not in text
