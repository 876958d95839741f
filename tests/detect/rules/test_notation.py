"""A pattern runs only where its sign occurs, so each form that it matches must have the sign."""

import pytest

from spacy_pii.detect.rules.markup import fixed_parts
from spacy_pii.detect.rules.notation import notations
from spacy_pii.lang import DEFAULT_LANG

NOTATIONS = """[9:05]; 20210503[_101500]; 2021-05-03[T10.15.00Z]; 20210503[101500]; 10.0.0.1:[8080]; localhost:[80]
port [22]; DPORT=[443]; ?[page=]; pid [88]; PID=[88]; [0x7ffe]; [1.2-3+deb12]; [2.0.RELEASE]; [1.2.3]; [zlib1g:amd64]
pool[$3](; [0.123456]; [512 MB]; [20ms]; [5 g/dL]; [3 µmol/L]; [64 bytes]; [INR 2.5]; [12 + 30]; [6×7]; [8/2=4]
[CVE-2021-44228]; [RFC 2045]; [RFC2045]; [GHSA-jfh8-c2jp-5v3q]; [US0378331005]; [WKN 865985]; [LOINC 2345-7]; [E11.9]
"code": "[4471]", "display"; loinc.org", "code": "[4471]; [pT2N0M0]; [Europe/Berlin]"""
FIXED = """[base32]; [BASE64]; [UTF-16LE]; [cp1252]; [Windows-1250]; [ISO-8859-15]; [latin1]; [Latin-1]; [us-ascii]
[7bit]; [8BIT]; [Quoted-Printable]; xmlns="[http://www.w3.org/2000/svg]"; x = [b']; f([r"]; [filename*=]
@db[:6379/0]; port: [5432]"""


def _cases(listing: str) -> list[tuple[str, tuple[int, int]]]:
    marked = listing.replace("\n", "; ").split("; ")
    return [(case.replace("[", "").replace("]", ""), (case.index("["), case.index("]") - 1)) for case in marked]


@pytest.mark.parametrize(("text", "span"), _cases(NOTATIONS))
def test_each_notation_is_found(text, span):
    assert span in notations(text, 0, len(text), "ID", DEFAULT_LANG)


@pytest.mark.parametrize(("text", "span"), [*_cases(FIXED), ("<![CDATA[", (1, 9)), ("]]>", (0, 3))])
def test_each_fixed_part_is_found(text, span):
    assert span in fixed_parts(text)
