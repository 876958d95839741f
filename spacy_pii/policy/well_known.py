"""Whether a finding is a country, or a name so well known that it points to no one."""

import re
import tomllib
from collections.abc import Container, Sequence
from functools import cache
from importlib.resources import files

from spacy_pii.findings import Finding
from spacy_pii.lang import Lang, read_with
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import city_names, country_names, entries, pool, states, words
from spacy_pii.text.escapes import plain
from spacy_pii.text.titles import after_titles
from spacy_pii.text.words import normalise

_WORD = re.compile(r"[^\W_]+")
_LONGEST = 6  # words in a listed name
_BEFORE, _AFTER = re.compile(r"(?:[^\W_]{1,20}[ -]){1,4}\Z"), re.compile(r"(?:[ -][^\W_]{1,20}){1,4}")
_MODEL_CODE = re.compile(r"[A-Za-z]{0,4}\d{1,4}(?:[A-Za-z]{1,3}\d?)?|[A-Z]{1,3}")
_PLACES_AND_FIRMS = ("ORG", "LOCATION", "MISC")
_MISTAKEN_FOR = ("PERSON", "USERNAME", "ID", "POSTCODE")


@cache
def _list(*names: str) -> frozenset[str]:
    lists = tomllib.loads((files(__package__) / "well_known.toml").read_text("utf-8"))
    return frozenset(normalise(entry) for name in names for entry in entries(lists[name]))


def brands() -> frozenset[str]:
    """The listed organisations and products, normalised."""
    return _list("organisations", "products")


@cache
def _countries(code: str) -> frozenset[str]:
    adjectives = [word for other in read_with(code) for word in pool("nationalities", other)]
    return frozenset(map(normalise, [*(name for name, _ in country_names(code)), *adjectives])) | _list("countries")


@cache
def _famous(code: str) -> frozenset[str]:
    places = [*city_names(code), *(name for listed in states(code).values() for name, *_ in listed)]
    return frozenset(map(normalise, places)) | _countries(code) | brands() | _list("places", "terms")


def is_country(text: str, finding: Finding, lang: Lang) -> bool:
    """Whether a finding names countries, and nothing else."""
    normals = [normalise(word) for word in _WORD.findall(plain(text[finding.start_char : finding.end_char]))]
    if finding.label not in ("LOCATION", "ORG") or len(normals) > 2 * _LONGEST:
        return False
    return _covers(_listed(normals, _countries(lang.code)), normals, range(len(normals)), _list("joining"))


def is_well_known(text: str, finding: Finding, lang: Lang) -> bool:
    """Whether a finding is made of listed names, or lies in one, or is the model that follows a brand."""
    start, end = finding.start_char, finding.end_char
    is_mistake = finding.label in _MISTAKEN_FOR and not finding.source.startswith("rule:")  # a rule had a cue
    if end - start > 200 or not (finding.label in _PLACES_AND_FIRMS or is_mistake):
        return False
    lead, tail = _BEFORE.search(text[max(0, start - 80) : start]), _AFTER.match(text, end)
    before, own = _WORD.findall(lead[0] if lead else ""), _WORD.findall(plain(text[start:end]))
    written = [*before, *own, *_WORD.findall(tail[0] if tail else "")]
    normals, inside = [normalise(word) for word in written], range(len(before), len(before) + len(own))
    if finding.label in ("PERSON", "USERNAME"):
        # Austin and Ford are people too, so only a name that nobody has is the model's mistake.
        line = f"{text[max(0, start - 12) : start].rstrip().rpartition(' ')[2]} x"
        if after_titles(line, 0, len(line), lang) or any(lexicon(lang).has(normals[i]) for i in inside):
            return False
        return _covers(_listed(normals, _list("organisations", "products", "terms")), normals, inside, ())
    covered = _listed(normals, _famous(lang.code)) | _models(written, normals, lang, named=finding.label == "ORG")
    return _covers(covered, normals, inside, _list("joining", "qualifiers") if not is_mistake else ())


def _listed(normals: Sequence[str], names: Container[str]) -> set[int]:
    """Which words are part of a listed name."""
    spans = ((i, j) for i in range(len(normals)) for j in range(i + 1, min(i + _LONGEST, len(normals)) + 1))
    return {at for i, j in spans if "".join(normals[i:j]) in names for at in range(i, j)}


def _models(written: Sequence[str], normals: Sequence[str], lang: Lang, *, named: bool) -> set[int]:
    """The words after a brand that say which product: codes and, if `named`, one word, as in "Hyundai Ioniq 6"."""
    names, found = lexicon(lang), set()
    generic = words("institutions", "firms", "qualifiers", "streets")
    for brand in _listed(normals, brands()):
        for at in range(brand + 1, min(brand + 4, len(written)) if not written[brand].islower() else 0):
            is_line = named and at == brand + 1 and written[at][0].isupper() and not names.has(normals[at])
            # "Apple Creek Dental" is no product.
            if not (_MODEL_CODE.fullmatch(written[at]) or (is_line and generic.isdisjoint(normals[at : at + 2]))):
                break
            found.add(at)
    return found


def _covers(covered: set[int], normals: Sequence[str], inside: range, fillers: Container[str]) -> bool:
    return not covered.isdisjoint(inside) and all(at in covered or normals[at] in fillers for at in inside)
