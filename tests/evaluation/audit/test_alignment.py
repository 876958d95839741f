import random
import re

import pytest

from spacy_pii.errors import InputError
from spacy_pii.evaluation.audit.alignment import Edit, differences, project
from spacy_pii.gold.labelled import Mark


def carried(template):
    """The values that the spans of a text with [old>new] are carried to, and those that they should be."""
    pieces = re.split(r"\[([^\]>]*)>([^\]]*)\]", template)
    old, new, marks = pieces[0], pieces[0], []
    for before, after, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        marks.append(Mark(len(old), len(old) + len(before), "ID"))
        old, new = old + before + rest, new + after + rest
    return [new[m.start : m.end] for m in project(marks, old, new, differences(old, new))], pieces[2::3]


@pytest.mark.parametrize(
    "template",
    [
        "[Anna Smith>Maria de la Cruz] on [3 May>14 June 2020]",
        "Seen by [Smith>John Smith] and [Lee>Lee Hart] today.",
        "To [Anna Smith>Mia], [Boston>New York].",
        "To [Anna>] in [Boston>Boston], MRN[12345>990].",
        '{"a":"[Anna Smith>Mia]","b":"[Boston>Boston]","c":[12>7345]}',
        "At [09200>08845] [Alto de Sol>Lugo]. [Soria>Vigo] today",
        "Nos. [11/59>73/20], [31/20>59/99], [45/99>11/03] and [2/1>3/4]",
        "[Anna Smith>*****] ([Oslo>{LOCATION_1}])\r\n[Zoë 😀>Åsa]",
    ],
)
def test_spans_are_carried_over(template):
    found, expected = carried(template)
    assert found == expected


@pytest.mark.parametrize("line", ["Name: [{}>{}], ward 3.\n", '{{"name":"[{}>{}]","ward":3}},'])
def test_a_long_and_repetitive_text(line):
    choose, names = random.Random(0).choice, ["Ann Lee", "Bo", "Cy van Dam"]
    found, expected = carried("".join(line.format(choose(names), choose(["Xia Wu", "Yan"])) for _ in range(300)))
    assert found == expected


def test_one_replacement_over_two_spans_is_taken_apart():
    old, new = "Dr Anna Smith came", "Dr Josephine Li came"
    marks = project([Mark(3, 7, "PERSON"), Mark(8, 13, "PERSON")], old, new, [Edit(3, 13, 3, 15)])
    assert [new[m.start : m.end] for m in marks] == ["Josephine", "Li"]


def test_replacements_that_touch_stay_apart():
    marks = project([Mark(0, 2, "ID"), Mark(2, 4, "ID")], "ab12", "xyz7", [Edit(0, 2, 0, 3), Edit(2, 4, 3, 4)])
    assert [(m.start, m.end) for m in marks] == [(0, 3), (3, 4)]


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="50,000 words"):
        differences("a " * 50_001, "b")
