"""In a file name, a path or a branch, find the name of a person, and leave the rest."""

import re
from collections.abc import Iterator
from itertools import pairwise

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.detect.filters.machine import unpainted
from spacy_pii.detect.rules.program_text import TERMS
from spacy_pii.findings import Finding, paint
from spacy_pii.text.words import normalise

_REACH = 120
_DOCUMENTS = (
    "pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|csv|jpe?g|png|gif|heic|tiff?|mp[34]|m4a|mov|wav|zip|eml|msg|vcf|dcm"
    "|svg|web[pm]|avif|bmp"
)
_PROGRAMS = (
    r"so(?:\.\d+)*|dll|dylib|jar|class|java|scala|go|(?<=\w\w\w\.)[ach]|cpp|js|ts|py|rb|ko|deb|rpm|whl|exe|service"
    "|s?css|mjs|[jt]sx|wasm|woff2?|[ot]tf|eot"
)
_OTHERS = "log|json|xml|ya?ml|toml|ini|conf|cfg|html?|sql|tar|gz|bak|tmp|dat|ico|ipynb|rss"
_ENDING = re.compile(
    rf"\.(?=\w)(?<=\w\.)(?:(?P<document>(?i:{_DOCUMENTS}))|(?P<program>{_PROGRAMS})|{_OTHERS})(?![\w@/-]|\.(?!gz\b)\w)"
)
_STEM_REVERSED = re.compile(r"[\w.+-]+")
_PART = re.compile(r"\d+(?:[-.]\d+)*|[^\W\d_][^\W\d_A-Z]+|[A-Z]+(?![a-z])|[^\W\d_]")
_FIELD = re.compile(r"\d+(?:[-.]\d+)*|[^\W_]+(?:\.[^\W_]+)*")
_SEGMENT = re.compile(r"[/\\](?<![:/]/)([^\W\d_]{3,20}[-_.][^\W\d_]{3,24})(?![^\W\d_])")
_BRANCH = re.compile(
    r"/(?:(?<=\borigin/)|(?<=\bupstream/)|(?<=\brefs/heads/))(?:users?/)?([a-z][a-z.]{2,24}\d{0,4})/\w"
)
_ADDRESSES = ("URL", "USERNAME", "EMAIL", "IP")


def narrow_in_file_names(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Leave out a file's ending. Where a file name was taken for an address, keep only what may name someone."""
    text = evidence.text
    for prediction in predictions:
        start, end = prediction.span
        files = (file for file in _files(text, max(0, start - _REACH), end + _REACH) if file[1].end() > start)
        stem, ending = next(files, (end, None))
        is_address = prediction.label in _ADDRESSES
        in_address = is_address and (start < stem or text.endswith(("@", "//"), 0, stem))
        if not ending or stem >= end or end > ending.end() or in_address or prediction.label == "SECRET":
            yield prediction
        elif is_address:
            yield from _naming_parts(prediction, min(end, ending.start()), bool(ending["program"]), evidence)
        else:
            yield prediction.at(start, min(end, ending.start()))


def _naming_parts(prediction: Finding, end: int, is_program: bool, evidence: Evidence) -> Iterator[Finding]:
    """The parts that are no ordinary words. Of a program's file, only the known names."""
    for part in _FIELD.finditer(evidence.text, prediction.start_char, end):
        words = [word.lower() for word in _PART.findall(part[0])]
        if any(map(evidence.is_name, words)):
            label = "PERSON" if part[0].isalpha() and len(words) == 1 else "USERNAME"
        elif is_program or TERMS.issuperset(words):
            continue
        elif part[0][0].isdigit():
            label = "ID" if len(part[0]) >= 4 else ""
        else:
            label = "USERNAME" if len(words) > 1 or _is_rare(words[0], evidence) else ""
        if label:
            yield Finding(*part.span(), label, None, prediction.score, prediction.source)


def prefer_full_names(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Cut the full names in file names out of predictions, so that JaneRoss.pdf gets the surrogate of Jane Ross."""
    text = evidence.text
    files = paint(len(text), ((stem, ending.start()) for stem, ending in _files(text, 0, len(text))))
    names = [f for f in names_in_paths(evidence) if f.label == "PERSON" and files[f.start_char]] if 1 in files else []
    joined = {f.span for pair in pairwise(names) if pair[0].end_char == pair[1].start_char for f in pair}
    painted = paint(len(text), joined)
    for prediction in predictions:
        is_whole = prediction.span in joined or prediction.label in ("URL", "EMAIL")
        yield from [prediction] if is_whole else unpainted(prediction, text, painted)


def names_in_paths(evidence: Evidence) -> Iterator[Finding]:
    """A given name beside a surname in a file name or a path, and the login that a branch is filed under."""
    text = evidence.text
    stretches = [(stem, ending.start(), bool(ending["document"])) for stem, ending in _files(text, 0, len(text))]
    stretches += [(*segment.span(1), False) for segment in _SEGMENT.finditer(text)]
    for start, end, is_document in stretches:
        for pair in pairwise(_PART.finditer(text, start, end)):
            words = pair[0][0], pair[1][0]
            if _is_full_name(*words, is_document, evidence) or _is_full_name(*words[::-1], is_document, evidence):
                yield from (Finding(*part.span(), "PERSON", None, 0.8, "model") for part in pair)
    for branch in _BRANCH.finditer(text):
        if evidence.is_name(branch[1]) or _is_rare(branch[1], evidence):
            yield Finding(*branch.span(1), "USERNAME", None, 0.8, "model")


def _is_full_name(given: str, surname: str, is_document: bool, evidence: Evidence) -> bool:
    """Among programs' files, many a word is also a given name, so there the surname must be a known one."""
    first, last = normalise(given), normalise(surname)
    if len(first) < 3 or evidence.names.role(first) == "surname" or not last.isalpha():
        return False
    if last in evidence.names.surnames and last not in TERMS:
        return is_document or not (evidence.is_common(first) and evidence.is_common(last))
    return (
        first not in TERMS
        and (is_document or (given.istitle() and surname.istitle()))
        and _is_rare(surname.lower(), evidence)
    )


def _is_rare(word: str, evidence: Evidence) -> bool:
    return len(word) > 3 and word not in TERMS and not (evidence.is_common(word) or evidence.is_common(word.title()))


def _files(text: str, start: int, end: int) -> Iterator[tuple[int, re.Match[str]]]:
    """Where each file name starts, and its ending."""
    for ending in _ENDING.finditer(text, start, end):
        if stem := _STEM_REVERSED.match(text[max(0, ending.start() - _REACH) : ending.start()][::-1]):
            yield ending.start() - stem.end(), ending
