"""What must hold for every folder in spacy_pii/lang."""

import codecs
import re
from pathlib import Path

import pytest

from spacy_pii import Anonymizer, Finding, restore
from spacy_pii.detect.scripts import unreadable_words
from spacy_pii.lang import REGIONS, language, parse_lang
from spacy_pii.lang.folders import read_file
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import tables
from spacy_pii.lang.vocabulary import entry
from spacy_pii.text.words import SYLLABLE

pytestmark = pytest.mark.filterwarnings("ignore:A text looks like")
KEY = "0123456789abcdef" * 2
ANONYMIZER = Anonymizer(detectors=["rules"], key=KEY)
LOCALES = [f"{code}-{region}" for code, regions in REGIONS.items() for region in regions]
MANUAL = (Path(__file__).parents[2] / "docs" / "languages.md").read_text("utf-8")
VALUES = {
    "PERSON": "Odile Brackenridge",
    "ORG": "Brackenridge Freight",
    "LOCATION": "Netherwick",
    "ADDRESS": "14 Larkfield",
    "POSTCODE": "48213",
    "DATE": "2021-05-03",
    "AGE": "41",
    "EMAIL": "odile@fernpost.org",
    "MONEY": "€ 240",
    "DEMOGRAPHIC": "falconer",
    "MISC": "Silver Heron Prize",
}


@pytest.mark.parametrize("code", REGIONS)
def test_every_entry_is_one_that_the_manual_explains(code):
    """A misspelt key would be ignored in silence."""
    explained = set(re.findall(r"`\[?([\w.]+)\]?`", MANUAL))
    keys = set(read_file(code, "pools.toml"))
    for name, value in read_file(code, "language.toml").items():
        keys |= {name, *(value if isinstance(value, dict) and name not in ("shapes", "national_numbers") else ())}
    assert keys <= explained


@pytest.mark.parametrize("code", REGIONS)
def test_code_pages_exist(code):
    assert all(codecs.lookup(name) for name in language(code).code_pages)


@pytest.mark.parametrize("code", REGIONS)
def test_its_scripts_are_named_and_count_as_readable(code):
    assert entry(code, "scripts")
    assert unreadable_words(" ".join(tables(code)["countries"].values())) == []


@pytest.mark.parametrize("code", REGIONS)
def test_a_date_with_each_month_is_found_and_moved(code):
    for month in tables(code)["months"][0]:
        result = ANONYMIZER.anonymize(f"14 {month} 2021", lang=code)
        assert [(f.label, f.span) for f in result.findings] == [("DATE", (0, len(result.original)))]
        assert any(other.lower() in result.text.lower() for other in tables(code)["months"][0] if other != month)


@pytest.mark.parametrize("code", REGIONS)
def test_each_phone_cue_finds_its_number(code):
    for cue in entry(code, "cues.topics.phone").split():
        assert [f.label for f in ANONYMIZER.detect(f"{cue}: 4829173", lang=code)] == ["PHONE"], cue


@pytest.mark.parametrize("locale", LOCALES)
@pytest.mark.parametrize("label", VALUES)
def test_each_label_has_a_surrogate(locale, label):
    value = VALUES[label]
    new = ANONYMIZER.replace(value, [Finding(0, len(value), label)], lang=locale).text
    assert new.strip() and new != value


@pytest.mark.parametrize("locale", LOCALES)
def test_a_name_of_the_locale_gets_another_and_is_restored(locale):
    pools = lexicon(parse_lang(locale)).pools
    surname, given = pools["surname"][3], pools["female"][3]
    name = surname + given if SYLLABLE.match(surname) else f"{given} {surname}"
    result = ANONYMIZER.replace(f"({name})", [Finding(1, len(name) + 1, "PERSON")], lang=locale)
    new = result.findings[0].replacement
    assert any(other in new for other in pools["surname"]) and given not in new
    assert restore(f"To {new}, thanks", result) == f"To {name}, thanks"
    assert [f.span for f in ANONYMIZER.detect(f"({name})", lang=locale, known={"PERSON": [name]})] == [
        (1, len(name) + 1)
    ]


@pytest.mark.parametrize("code", REGIONS)
def test_every_pattern_compiles_and_english_forms_are_still_found(code):
    text = "jo [at] fernpost [dot] org, password: Tr0ut!x, 41 years old, born 3 May 1980, $40, +44 113 496 0147"
    found = [
        f.label for f in Anonymizer(detectors=["rules"], key=KEY, policy="prompt").anonymize(text, lang=code).findings
    ]
    assert found == ["EMAIL", "SECRET", "AGE", "DATE", "MONEY", "PHONE"]
