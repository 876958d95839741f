import json
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pii.errors import SettingError
from spacy_pii.keys import resolve_key
from spacy_pii.labels import CLASSES
from spacy_pii.lang import DEFAULT_LANG, REGIONS, language, parse_lang
from spacy_pii.lang.tables import pool
from spacy_pii.lang.vocabulary import entry
from spacy_pii.surrogates import Context
from spacy_pii.surrogates.providers import check_provider
from spacy_pii.text.escapes import plain

LOCALES = [f"{code}-{region}" for code, regions in REGIONS.items() for region in regions]
LABELS = [*CLASSES, "BADGE"]
RECORD = [
    ("PERSON", "Margaret Oyelaran"), ("ORG", "Thornquist Ltd"), ("ORG", "Cedars-Sinai"), ("LOCATION", "Dayton"),
    ("LOCATION", "Peru"), ("LOCATION", "Ohio"), ("ADDRESS", "12 Larkmoor"), ("POSTCODE", "45417"),
    ("DATE", "3 May 2021"),
    ("AGE", "54"), ("EMAIL", "jo@acme.com"), ("PHONE", "212-736-5000"), ("URL", "acme.com"), ("IP", "81.2.69.4"),
    ("IBAN", "NL91ABNA0417164300"), ("CARD", "6622"), ("MONEY", "$12.50"), ("ID", "A-48213"), ("USERNAME", "jo_82"),
    ("SECRET", "tulip9"), ("DEMOGRAPHIC", "Kurdish"), ("DEMOGRAPHIC", "midwife"), ("MISC", "Nobel Prize"),
    ("BADGE", "B-12"),
]  # fmt: skip
FRAGMENTS = [
    *["Anna", "May", "third", "2021", "3", "31", "0", "5th", "Q3", "20210503", "10:30", "Ohio", "OH", "U.S.", "St.",
    "Hospital", "straße", "van", "Dr", "http://", "x.com", "@"],
    *["1.2.3.4", "::1", "xx", "%40", "%C3%A9", "\\u00e9", "\\n", "\\", "'s", "d'", "ß", "İ", "ſ", "ǅ", "ﬁ", "²",
    "٣", "王", "ि", "$", "=", "+", "-", "/", ".", ",", ";", '"', "(", "_", "538417726"],
    *" \n\0\u00a0\u0301\u200b\ud800",
]  # fmt: skip
VALUES = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), min_size=1, max_size=7).map("".join)


@settings(max_examples=1500, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.sampled_from(LABELS), VALUES), min_size=1, max_size=3), st.sampled_from(LOCALES))
def test_any_value_is_replaced_without_breaking_syntax(drawn, items, lang):
    for (label, old), new in zip(items, drawn(*items, lang=lang).replacements, strict=True):
        if not any(map(str.isalnum, plain(old))):
            assert new == old
        elif label != "DATE":
            assert new != old
        assert all(new.count(sign) <= old.count(sign) for sign in "\"',;\r")
        assert new.count("\n") == old.count("\n") and ("\\" in old or "\\" not in new) and "王" not in new
        assert new[0] not in "=+-@" or new[0] == old[0]
        assert not (new.isdecimal() and new[0] == "0") or plain(old)[0] == "0"


@pytest.mark.parametrize("lang", LOCALES)
def test_every_label_in_every_region(drawn, lang):
    code_page = language(lang[:2]).code_pages[0] if entry(lang[:2], "scripts") in (None, ["Latin"]) else "cp1252"
    for (_, old), new in zip(RECORD, drawn(*RECORD, lang=lang).replacements, strict=True):
        assert old not in new and new.encode(code_page)


@pytest.mark.parametrize("sign", "=+-@")
def test_an_age_that_loses_its_first_word_is_no_formula(one, sign):
    assert one("AGE", f"Anna{sign}34").isdecimal()


@pytest.mark.parametrize("label", LABELS)
def test_long_values(one, label):
    for unit in ("7", "ab ", "a@", "3 May "):
        value = unit * (6000 // len(unit))
        assert one(label, value) != value


def test_escapes_keep_their_style_and_hide_nobody(one):
    for tenant in map(str, range(20)):
        new = one("PERSON", "José Núñez", lang="es", tenant=tenant)
        in_json, in_url, composed, spaced = (
            one("PERSON", value, lang="es", tenant=tenant)
            for value in (r"Jos\u00e9 N\u00fa\u00f1ez", "Jos%C3%A9%20N%C3%BA%C3%B1ez", "Jose\u0301 Nunez",
            "José\u00a0Nú\u200bñez")
        )  # fmt: skip
        assert json.loads(f'"{in_json}"') == unquote(in_url) == composed == spaced.replace("\u00a0", " ") == new
        assert in_json.isascii() and re.fullmatch(r"[A-Za-z\d%]+", in_url) and " " not in spaced


def test_traits_keep_their_group(each):
    nationality, religion, job = each("DEMOGRAPHIC", "Kurdish", "Catholic", "midwife")
    assert nationality in pool("nationalities", "en") and job in pool("occupations", "en")
    assert religion.lower() in map(str.lower, pool("religions", "en"))


@pytest.mark.parametrize("lang", LOCALES)
def test_provider(each, lang):
    providers = {"SITE": "address"}
    first, again, other = each("SITE", "Plant 4", "plant 4", "Plant 5", lang=lang, providers=providers)
    assert first == again != other and not re.search(r"[\n,'\"]", first) and len(first) > 10


@pytest.mark.parametrize("method", ["nonesuch", "seed_instance", "__class__", "enum", 3])
def test_bad_provider(method):
    with pytest.raises(SettingError, match="provider for SITE"):
        check_provider("SITE", method, DEFAULT_LANG)


def test_threads_agree(drawn):
    def run(tenant):
        return drawn(*RECORD, ("SITE", "x"), tenant=tenant, providers={"SITE": "company"}).replacements

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(run, "abcd" * 10)) == list(map(run, "abcd")) * 10


def test_context_pickles_and_prints_nothing_private():
    lang = parse_lang("en")
    context = Context(resolve_key("ab" * 16), lang, lang, subject="P-17", known={"PERSON": ["Oyelaran"]})
    assert pickle.loads(pickle.dumps(context)) == context
    assert not re.search("abab|P-17|Oyelaran", repr(context))


def test_faker_and_spacy_are_not_imported():
    code = "import sys, spacy_pii.surrogates; sys.exit('faker' in sys.modules or 'spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
