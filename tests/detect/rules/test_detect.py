"""What holds for any text."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pii.detect.rules import LABELS, find, look_alikes
from spacy_pii.lang import REGIONS, parse_lang

PIECES = [
    *["MRN", "IBAN", "tel", "password", "token", "May", "version", "card", "age"],
    *["www.", "://", "@", "::", "DE89", "example.org", "%40", "\\n", "€", "/home/"],
    *" .,:=-+/()\"'\n\u200bİ",
    *["0", "12", "2021", "555", "0147", "4111 1111 1111 1111", "-----END PRIVATE" + " KEY-----"],
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(TEXTS, st.sampled_from(sorted(REGIONS)))
def test_findings_are_sorted_distinct_and_inside_the_text(text, lang):
    findings = find(text, parse_lang(lang))
    spans = [(f.start_char, f.end_char) for f in findings]
    assert spans == sorted(set(spans))
    assert all(0 <= start < end <= len(text) for start, end in spans + look_alikes(text, parse_lang(lang)))
    assert all(f.label in LABELS and f.source.startswith("rule:") and 0 < f.score <= 1 for f in findings)


def test_threads_agree():
    text, lang = "MRN 4471902, 0113 496 0571, DE89370400440532013000, 538-41-7726. " * 20, parse_lang("en")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(find, [text] * 8, [lang] * 8))
    assert len(results[0]) == 80
    assert results == [find(text, lang)] * 8


def test_heavy_libraries_load_late():
    code = (
        "import sys, spacy_pii.detect.rules; print({'phonenumbers', 'schwifty', 'stdnum', 'spacy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_no_group_is_repeated_possessively():
    """Python 3.11.2, which Debian 12 has, misreads (?:x)*+ and would miss secrets. Write (?>(?:x)*) instead."""
    possessive = re.compile(r"\)(?:[*+?]|\{+[\d,]+\}+)\+")
    sources = list((Path(__file__).parents[3] / "spacy_pii").rglob("*.py"))
    assert sources
    assert [source.name for source in sources if possessive.search(source.read_text("utf-8"))] == []
