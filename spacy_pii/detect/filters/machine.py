"""Filters that take machine text out of the predictions, unless a person's name or login may stand in it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.detect.rules import laws, program_text
from spacy_pii.detect.rules.markup import fixed_parts
from spacy_pii.detect.rules.notation import is_timestamp, notations
from spacy_pii.detect.rules.program_text import NOUNS, PLATFORMS, TERMS, TOKEN, VERBS, LogLine
from spacy_pii.findings import Finding, lies_in, paint
from spacy_pii.text.words import split

_REACH = 120
_DIGIT_OR_SLASH = re.compile(r"[\d/]")
_PIECE = re.compile(r"[^\W_](?:[^\0]*[^\W_])?")
_DIGITS = re.compile(r"\d+")
# A long number, or letters and digits that take turns as in a key.
_IDENTIFIES = re.compile(r"\d{4}|\d[A-Za-z]+\d+[A-Za-z]+\d")
_ACRONYM = re.compile(r"[A-Z]{2,5}\d{0,2}")
_PREFIXED_CLASS = re.compile(r"[A-Z]{3,}[a-z]{2,}[A-Z]+[a-z]")
_CLASS_IN_PACKAGE = re.compile(r"[a-z]\.(?:[A-Z]+[a-z]+){3}")
# The key of a setting, unless it ends as a host's name does.
_PROPERTY = re.compile(r"(?:[a-z]+\.){2,}(?:id|(?!(?:com|org|net|edu|gov|info|local|lan|home|internal)\Z)[a-z]{3,})")
_MEMBER = re.compile(r"\b[a-z]\.[a-z]\w+")
# A library's package, or a word that starts with an abbreviation that no name starts with.
_JARGON = re.compile(r"lib[a-z\d]{3,}[:.-]\w|acpi|cpu|dhcp|dns|http|irq|nfs|pci|rpc|scsi|ssh|ssl|tcp|udp|usb")
_ASSIGNED = re.compile(r"""(?:= ?|["']: ?)["']?\Z""")
_VERSION_FOLLOWS = re.compile(r"(?:==|@|>=| from | v)\d{1,3}\.\d{1,3}\.\d{1,3}(?![\d.]*\d{4}|\.\d)")
_WORDY = ("PERSON", "ORG", "LOCATION", "USERNAME", "SECRET", "URL", "ID", "IP", "EMAIL", "ADDRESS")


def cut_notations(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Cut times, ports, catalogue numbers and citations of laws out of each prediction, and keep the rest of it."""
    text, lang = evidence.text, evidence.lang
    for prediction in predictions:
        start, end = prediction.span
        if prediction.label == "DATE" and laws.is_date_of_law(text, start, lang):
            continue
        if prediction.label == "ID" and is_timestamp(text, start, end, lang):
            prediction = replace(prediction, label="DATE")
        spans = []
        if _DIGIT_OR_SLASH.search(text, max(0, start - 12), end + 40):
            found = [*notations(text, start, end, prediction.label, lang), *laws.citations(text, start, end, lang)]
            spans = [(max(a, start) - start, min(b, end) - start) for a, b in found if a < end and start < b]
        if not spans:
            yield prediction
            continue
        value, painted = text[start:end], paint(end - start, spans)
        if prediction.label != "SECRET":
            rest = "".join("\0" if is_cut else char for char, is_cut in zip(value, painted, strict=True))
            yield from (prediction.at(start + piece.start(), start + piece.end()) for piece in _PIECE.finditer(rest))
        elif not lies_in(painted, value, prediction.moved(-start)) or program_text.follows_owner(text, start, lang):
            yield prediction  # a secret may hold anything


def cut_markup(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Cut the words of a format out of each prediction, and keep the rest of it."""
    text = evidence.text
    fixed = paint(len(text), fixed_parts(text))
    for prediction in predictions:
        yield from unpainted(prediction, text, fixed)


def unpainted(prediction: Finding, text: str, painted: bytearray) -> list[Finding]:
    """Return what is left of a prediction without the painted characters."""
    start, end = prediction.span
    if not any(painted[start:end]):
        return [prediction]
    rest = "".join("\0" if painted[at] else text[at] for at in range(start, end))
    return [prediction.at(start + piece.start(), start + piece.end()) for piece in _PIECE.finditer(rest)]


def drop_code(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Drop the predictions that are only names of programs, classes, functions or packages."""
    text = evidence.text
    for prediction in predictions:
        start, end = prediction.span
        if prediction.label not in _WORDY or end - start > _REACH:
            yield prediction
            continue
        line = program_text.log_line(text, start)
        near = TOKEN.finditer(text, max(0, start - _REACH), end + _REACH)
        tokens = [token for token in near if token.end() > start and token.start() < end]
        if line and prediction.label == "ADDRESS":
            tokens = [token for token in tokens if not token[0].isdecimal()]
        if not tokens or not all(_is_code(token, prediction.label, line, evidence) for token in tokens):
            runs_into_source = (
                line and start < line.source_start < end <= line.source_end and text[line.source_end - 1] == "]"
            )
            yield prediction.at(start, line.source_start - 1) if line and runs_into_source else prediction


def _is_code(token: re.Match[str], label: str, line: LogLine | None, evidence: Evidence) -> bool:
    text, (start, end) = evidence.text, token.span()
    words = split(_DIGITS.sub(" ", token[0]))
    names = [word for word in words if evidence.is_name(word)]
    if text.startswith("@", end) and not _VERSION_FOLLOWS.match(text, end):
        return False
    if line and _is_in_head(token, line, words, names) and not program_text.acts(text, end, evidence.lang):
        return True
    if not words or _IDENTIFIES.search(token[0]):
        return False
    if program_text.is_surely_code(token):
        return all(map(evidence.is_common, names))
    if program_text.follows_owner(text, start, evidence.lang):
        return False
    if token[0].islower() and len(words) == 1 and _VERSION_FOLLOWS.match(text, end):
        return True
    if names:
        return False
    if line:
        return _is_code_in_log(token, words, label, line, evidence)
    is_routine = len(words) > 1 and "." not in token[0] and (words[0] in VERBS or words[-1] in NOUNS)
    if is_routine and label not in ("ORG", "SECRET") and all(_is_ordinary(word, evidence) for word in words):
        return words[0] in VERBS or len(words) > 2 or not program_text.may_be_actor(text, start, end, evidence.lang)
    return label == "PERSON" and PLATFORMS.issuperset(words)


def _is_in_head(token: re.Match[str], line: LogLine, words: list[str], names: list[str]) -> bool:
    """Whether a token is a line's facility, program or logger. Without a logger, the message starts there."""
    if token.start() in line.facility:
        return len(token[0]) <= 3 or TERMS.issuperset(words)
    if not line.source_start <= token.start() < line.source_end:
        return False
    if token.string[line.source_end - 1] == "]":  # a process id follows
        return True
    has_term = len(words) > 1 and not TERMS.isdisjoint(words)
    is_column = bool(_ACRONYM.fullmatch(token[0])) and token.string.startswith(("  ", "\t"), token.end())
    if has_term and _CLASS_IN_PACKAGE.search(token[0]):
        return True
    return (has_term or is_column or token[0].count(".") > 1) and not names and not _IDENTIFIES.search(token[0])


def _is_code_in_log(token: re.Match[str], words: list[str], label: str, line: LogLine, evidence: Evidence) -> bool:
    """Whether a token of a log line is the program's own wording. It holds no known name, and follows no cue."""
    text, (start, end), value = evidence.text, token.span(), token[0]
    has_term = not TERMS.isdisjoint(words)
    if TERMS.issuperset(words) or _PREFIXED_CLASS.match(value):
        return True
    if has_term and _PROPERTY.fullmatch(value) and not text.endswith(("/", "@"), 0, start):
        return True
    if _JARGON.match(text, start) and value.islower() and len(words) == 1:
        return True
    if program_text.may_be_actor(text, start, end, evidence.lang) or _ASSIGNED.search(text, max(0, start - 4), start):
        return False
    # A firm or a place would have a capital. A longer word may be a login under the wrong label.
    if value.islower() and label in ("ORG", "LOCATION", "ADDRESS") and len(value) <= 4:
        return True
    if _ACRONYM.fullmatch(value):
        return label not in ("PERSON", "USERNAME")
    if len(words) == 1:
        return value.islower() and value.isalpha() and evidence.is_common(value)
    # "backup_mkowalski" names someone, where a function's name is followed by its message or its arguments.
    is_used = text.startswith((":", "(", "<", "=", " =", " !="), end) or (len(words) > 2 and value.isalnum())
    return _is_member(token) or (has_term and (is_used or all(_is_ordinary(word, evidence) for word in words)))


def _is_ordinary(word: str, evidence: Evidence) -> bool:
    return word in TERMS or (len(word) > 1 and evidence.is_common(word))


def _is_member(token: re.Match[str]) -> bool:
    """Whether a token such as "n.state" has siblings on its line. Alone, it could be an initial and a surname."""
    text, start = token.string, token.start()
    line = text[max(0, start - _REACH) : start].rpartition("\n")[2] + text[start : start + _REACH].partition("\n")[0]
    return bool(_MEMBER.fullmatch(token[0])) and len({m for m in _MEMBER.findall(line) if m[0] == token[0][0]}) > 2
