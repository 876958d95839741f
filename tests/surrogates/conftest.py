import pytest

from spacy_pii.findings import Finding
from spacy_pii.keys import resolve_key
from spacy_pii.lang import Languages, parse_lang
from spacy_pii.surrogates import Context, make_surrogates

KEY = "0123456789abcdef" * 2


def _drawn(*items, lang="en", locale=None, key=KEY, standing=None, gap=" | ", **settings):
    text, findings = "", []
    for label, value, *kind in items:
        findings.append(Finding(len(text), len(text) + len(value), label, *kind))
        text += value + gap
    context = Context(resolve_key(key), Languages(*map(parse_lang, (lang, lang, locale or lang))), **settings)
    return make_surrogates(text, findings, context, standing)


@pytest.fixture(scope="session")
def drawn():
    """Replace one document, given as (label, value) or (label, value, kind)."""
    return _drawn


@pytest.fixture(scope="session")
def each():
    """The surrogates for some values of one label, in one document."""
    return lambda label, *values, **settings: _drawn(*((label, v) for v in values), **settings).replacements


@pytest.fixture(scope="session")
def one():
    """The surrogate for a value that stands alone."""
    return lambda label, value, kind=None, **settings: _drawn((label, value, kind), **settings).replacements[0]
