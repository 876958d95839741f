import re

import pytest

from spacy_pii.evaluation.audit.alignment import differences
from spacy_pii.evaluation.audit.transforms import Case, edited, prepare
from spacy_pii.gold.labelled import Labelled, Mark


@pytest.fixture
def case():
    """Make a case from a text with [old>new|LABEL]."""

    def make(template, scope=None):
        pieces = re.split(r"\[(.*?)>(.*?)\|(\w+)\]", template)
        old, new, marks = pieces[0], pieces[0], []
        for before, after, label, rest in zip(*(pieces[i::4] for i in range(1, 5)), strict=True):
            marks.append(Mark(len(old), len(old) + len(before), label))
            old, new = old + before + rest, new + after + rest
        document = prepare(Labelled("1", old, tuple(marks), scope=scope), "en")
        return Case(document, edited(document, new, differences(old, new)))

    return make
