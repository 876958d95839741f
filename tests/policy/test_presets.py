import re
from datetime import date

import pytest

from spacy_pii import Anonymizer, Finding

CLINICAL = {"extends": "clinical", "as_of": "2025-06-30", "date_shift": [-1, -1]}


@pytest.mark.parametrize(
    ("lang", "marked", "expected"),
    [
        ("en", "a [AGE 89]-year-old", "a 89-year-old"),
        ("en", "a [AGE 90]-year-old", "a 90+-year-old"),
        ("en", "[AGE 102 years old]", "90+ years old"),
        ("en", "aged [AGE ninety-four]", "aged 90+"),
        ("en", "aged [AGE one hundred and two]", "aged 90+"),
        ("en", "aged [AGE eighty-nine]", "aged eighty-nine"),
        ("en", "in her [AGE nineties], his [AGE 90s], my [AGE forties]", "in her 90+, his 90+, my forties"),
        ("en", "[AGE 85-93]", "90+"),
        ("en", "[AGE 96] days old", "96 days old"),
        ("en", "[AGE 94yo]", "90+yo"),
        ("de", "[AGE einundneunzig] Jahre", "90+ Jahre"),
        ("fr", "[AGE quatre-vingt-quatorze ans], [AGE quatre-vingt-deux ans]", "90+, quatre-vingt-deux ans"),
        ("es", "[AGE noventa y dos] años", "90+ años"),
        ("sv", "[AGE 93 år]", "90+ år"),
        ("en", "DOB: [DATE 05/03/1921]", "DOB: 05/02/1935"),
        ("en", "DOB: [DATE 01/01/1921]", "DOB: 12/31/1935"),
        ("en", "DOB: [DATE 05/03/31]", "DOB: 05/02/35"),
        ("en", "DOB: [DATE 05/03/21]", "DOB: 05/02/21"),
        ("en", "DOB: [DATE 05/03/1936]", "DOB: 05/02/1936"),
        ("en", "born on [DATE February 29, 1928]", "born on February 27, 1935"),
        ("en", "She was born in [DATE 1919].", "She was born in 1935."),
        ("en", "DOB [DATE 1921-05-03]\nSince [DATE 1921-05-03]", "DOB 1935-05-02\nSince 1935-05-02"),
        ("de", "am [DATE 3. Mai 1921] in Ulm geboren", "am 2. Mai 1935 in Ulm geboren"),
        ("en", "The ward opened on [DATE 05/03/1921]", "The ward opened on 05/02/1921"),
    ],
)
def test_clinical(replace, lang, marked, expected):
    assert replace(marked, policy=CLINICAL, lang=lang).text == expected


def test_clinical_counts_from_today_and_replaces_what_it_cannot_read(replace):
    year, age = replace("born [DATE 1901], aged [AGE 4711]", policy="clinical", date_shift=(1, 1)).findings
    assert year.replacement == str(date.today().year - 90)
    assert age.replacement != "4711"


@pytest.mark.parametrize(
    "marked",
    [
        "[LOCATION Portugal], [LOCATION the Netherlands], [LOCATION Südkorea]",
        "[LOCATION Paris, France] or [LOCATION New York City] or [LOCATION Mount Everest]",
        "[ORG Microsoft]'s [ORG Power BI], [ORG Apple Inc.], [ORG Roman] [LOCATION Empire]",
        "a [ORG Hyundai Ioniq 6], a Dyson [ID V15], [PERSON Kubernetes]",
        "[MONEY $1,200] by [DATE 3 May 2021]",
        "[URL https://docs.python.org/3/library/re.html#re.sub] and [URL www.bbc.co.uk/news?page=2]",
        "[URL https://github.com/microsoft/vscode] and [URL https://docs.github.com/en/actions]",
    ],
)
def test_prompt_keeps_what_a_question_is_about(replace, marked):
    result = replace(f"[PERSON Ines Roth] asks: {marked}", policy="prompt")
    assert result.text.partition(" asks: ")[2] == result.original.partition(" asks: ")[2]
    assert "Roth" not in result.text


@pytest.mark.parametrize(
    "marked",
    [
        "I was born on [DATE 3 May 1984]",
        "my birthday is [DATE May 3]",
        "[LOCATION Oberhaslach], [ORG Fernwood Logistics], [ORG Apple Creek Dental], [ORG Boston Medical Center]",
        "[ADDRESS 12 Elm Street], [LOCATION Chicago], [LOCATION Illinois] [POSTCODE 60601]",
        "[PERSON Austin], [PERSON Paris], Mr [PERSON Kubernetes], on Slack [PERSON Oyelaran]",
        "[ORG Roth] and [MONEY $500 Roth]",
        "[URL https://www.linkedin.com/in/someone] [URL github.com/moyelaran] [URL https://moyelaran.github.io]",
        "[URL https://shop.net/orders/88213] [URL https://app.net/reset?token=abc] [URL https://a.net/x7Gq92LkP0]",
        "[URL https://inesroth.net] [URL https://acme.net/john-miller] [URL https://jo@acme.net] [URL http://10.1.2.3]",
        "[AGE 94] [EMAIL jo@fernmail.org] [PHONE 312-555-0147]",
    ],
)
def test_prompt_replaces_what_is_personal(replace, marked):
    result = replace(f"[PERSON Ines Roth] asks: {marked}", policy="prompt")
    values = [result.original[f.start_char : f.end_char] for f in result.findings]
    assert [value for value, f in zip(values, result.findings, strict=True) if value == f.replacement] == []


@pytest.mark.parametrize(
    ("marked", "stays"),
    [
        ("What is there to see in [LOCATION Oberhaslach]?", True),
        ("I live in [LOCATION Oberhaslach].", False),
        ("Ich wohne in [LOCATION Oberhaslach].", False),
        ("[LOCATION Oberhaslach], call [PHONE 312-555-0147]", False),
        ("Is [ORG Oberhaslach Hospital] any good?", False),
    ],
)
def test_an_unlisted_name_stays_only_in_a_text_about_no_one(replace, marked, stays):
    assert ("Oberhaslach" in replace(marked, policy="prompt").text) == stays


def test_known_and_denied_values_never_stay(replace):
    assert "Google" not in replace("[ORG Google]", policy="prompt", source="deny").text
    assert "1984" not in replace("[DATE 3 May 1984]", policy="prompt", known={"DATE": ["3 May 1984"]}, mode="mask").text


def test_a_labels_mode_beats_the_policy_and_the_policy_the_overall_mode(replace):
    marked = "[PERSON Jo Wu] paid [MONEY $5] in [LOCATION Spain]"
    assert replace(marked, policy="prompt", mode="tag").text == "<PERSON_1> paid $5 in Spain"
    assert re.fullmatch(r"\w+ \w+ paid \*\* in Spain", replace(marked, policy="prompt", mode={"MONEY": "mask"}).text)


def test_a_birth_year_in_words_is_capped_like_one_in_digits():
    clinical = Anonymizer(detectors=[], key="ab" * 16, policy={"extends": "clinical", "as_of": "2025-06-30"})
    texts = ["3 May nineteen twenty-one", "3 May 1921"]
    in_words, in_digits = (clinical.replace(t, [Finding(0, len(t), "DATE", "birth_date")]).text for t in texts)
    assert in_words == in_digits
