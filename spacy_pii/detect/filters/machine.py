"""Filters that take machine text out of the predictions, unless a person's name or login may stand in it."""

import re
from collections.abc import Iterator

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.detect.rules import laws, program_text
from spacy_pii.detect.rules.notation import notations
from spacy_pii.detect.rules.program_text import NOUNS, TERMS, TOKEN, VERBS, LogLine
from spacy_pii.findings import Finding, lies_in, paint
from spacy_pii.text.words import split

_REACH = 120
_DIGIT_OR_SLASH = re.compile(r"[\d/]")
_PIECE = re.compile(r"[^\W_](?:[^\0]*[^\W_])?")
_DIGITS = re.compile(r"\d+")
# A long number, or letters and digits that take turns as in a key.
_IDENTIFIES = re.compile(r"\d{4}|\d[A-Za-z]+\d+[A-Za-z]+\d")
_ACRONYM = re.compile(r"[A-Z]{2,5}\d{0,2}")
_PREFIXED_CLASS = re.compile(r"[A-Z]{3,}[a-z]{2,}[A-Z][a-z]")
_VERSION_FOLLOWS = re.compile(r"(?:==|@|>=| from | v)\d{1,3}\.\d{1,3}\.\d{1,3}(?![\d.]*\d{4}|\.\d)")
_WORDY = ("PERSON", "ORG", "LOCATION", "USERNAME", "SECRET", "URL", "ID", "IP", "EMAIL")


def cut_notations(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Cut times, ports, catalogue numbers and citations of laws out of each prediction, and keep the rest of it."""
    text, lang = evidence.text, evidence.lang
    for prediction in predictions:
        start, end = prediction.span
        if prediction.label == "DATE" and laws.is_date_of_law(text, start, lang):
            continue
        spans = []
        if _DIGIT_OR_SLASH.search(text, max(0, start - 12), end + 12):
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


def drop_code(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Drop the predictions that are only names of programs, classes, functions or packages."""
    return [p for p in predictions if not (p.label in _WORDY and _is_code(p, evidence))]


def _is_code(prediction: Finding, evidence: Evidence) -> bool:
    text, (start, end) = evidence.text, prediction.span
    if end - start > _REACH:
        return False
    tokens = [t for t in TOKEN.finditer(text, max(0, start - _REACH), end + _REACH) if t.end() > start and t.start() < end]
    line = program_text.log_line(text, start)
    return bool(tokens) and all(_is_code_token(token, prediction.label, line, evidence) for token in tokens)


def _is_code_token(token: re.Match[str], label: str, line: LogLine | None, evidence: Evidence) -> bool:
    text, lang, (start, end) = evidence.text, evidence.lang, token.span()
    words = split(_DIGITS.sub(" ", token[0]))
    others = [word for word in words if word not in TERMS]
    names = [word for word in others if evidence.is_name(word)]
    if text.startswith("@", end) and not _VERSION_FOLLOWS.match(text, end):
        return False
    if line and line.source_start <= start < line.source_end and _is_source(token, line, words, names):
        return True
    if not words or _IDENTIFIES.search(token[0]):
        return False
    if program_text.is_surely_code(token):
        return all(map(evidence.is_common, names))
    if program_text.follows_owner(text, start, lang):
        return False
    if token[0].islower() and _VERSION_FOLLOWS.match(text, end):
        return True
    if names:
        return False
    are_ordinary = all(len(word) > 1 and evidence.is_common(word) for word in others)
    is_routine = len(words) > 1 and "." not in token[0] and (words[0] in VERBS or words[-1] in NOUNS)
    if not line:
        is_term = not others and label in ("PERSON", "USERNAME") and not _beside_capital(text, start, end)
        return is_term or (is_routine and are_ordinary and label not in ("ORG", "SECRET"))
    if not others or _PREFIXED_CLASS.match(token[0]) or (is_routine and are_ordinary):
        return True
    if program_text.may_be_actor(text, start, end, lang) or text.endswith(("=", '="', '":"', '": "'), 0, start):
        return False
    if len(words) > 1:
        # "user_mkowalski" and "backup-mkowalski" name someone; a function's name is followed by its message or arguments.
        is_used = text.startswith((":", "(", "<", "=", " =", " !="), end) or not ("_" in token[0] or token[0].islower())
        return len(others) < len(words) and (are_ordinary or is_used)
    if _ACRONYM.fullmatch(token[0]):
        return label not in ("PERSON", "USERNAME")
    return token[0].islower() and token[0].isalpha() and are_ordinary


def _is_source(token: re.Match[str], line: LogLine, words: list[str], names: list[str]) -> bool:
    """Whether a token in the logger's place is a logger. Where a format has none, the message starts there."""
    if token.string[line.source_end - 1] == "]":  # a process id follows
        return True
    is_compound = token[0].count(".") > 1 or (len(words) > 1 and not TERMS.isdisjoint(words))
    is_column = bool(_ACRONYM.fullmatch(token[0])) and token.string.startswith(("  ", "\t"), token.end())
    return (is_compound or is_column) and not names and not _IDENTIFIES.search(token[0])


def _beside_capital(text: str, start: int, end: int) -> bool:
    """Whether a word may be part of a name, as in "Mr Block" or "Max Ward"."""
    return text[start].isupper() and not text.endswith(('"', "=", "/"), 0, start)
