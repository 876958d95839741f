"""Finds the values of the entities in `FORMATS`. Bare digits count here, since the caller has asked for the entity."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from spacy_pii.findings import Finding
from spacy_pii.service.presidio.formats import FORMATS, LIKELY, NEEDS_CUE, SURE, Format
from spacy_pii.text.folding import fold
from spacy_pii.text.numbers import stdnum_check
from spacy_pii.text.words import split, words_before

_SEPARATORS = re.compile(r"[-.:/()+\s]")


def scan(text: str, entities: Iterable[str]) -> list[Finding]:
    """Each value that fits the format of one of the entities, with the entity as its label.

    >>> [(f.label, f.span, f.score) for f in scan("My SIN is 130 692 544", ["CA_SIN", "AU_TFN"])]
    [('CA_SIN', (10, 21), 1.0)]
    """
    plain = fold(text)
    return list(plain.to_original([finding for entity in entities for finding in _scan(plain.text, entity)], 0))


def is_cued(entity: str, words: list[str]) -> bool:
    """Whether one of the entity's cues is among the words."""
    return bool(_cues(entity).search(" ".join(words)))


def _scan(text: str, entity: str) -> Iterator[Finding]:
    form, pattern, position = FORMATS[entity], _pattern(entity), 0
    while match := pattern.search(text, position):
        position = match.start() + 1
        if not (value := _valid_start(match[0], form, pattern)):
            continue
        prefix = re.findall(r"^[a-z]+", value.lower()) if form.score == NEEDS_CUE else []  # as in RX-204817
        if is_cued(entity, words_before(text, match.start()) + prefix):
            score = 1.0 if form.score == SURE else SURE
        elif form.score <= LIKELY and " " in value and value != value.upper():
            continue  # short words beside a number, as in "is a 12", look like a licence plate
        else:
            score = form.score
        if score:
            position = match.start() + len(value)
            yield Finding(match.start(), position, entity, None, score, f"format:{entity.lower()}")


def _valid_start(value: str, form: Format, pattern: re.Pattern[str]) -> str | None:
    """The value if it passes the check, or else its longest start that does: its last group may be the next word."""
    if form.check is None:
        return value
    check = stdnum_check(form.check) if isinstance(form.check, str) else form.check
    starts = [value, *(value[:at] for at in range(len(value) - 1, 0, -1) if value[at] == " ")]
    return next((start for start in starts if pattern.fullmatch(start) and check(_SEPARATORS.sub("", start))), None)


@cache
def _pattern(entity: str) -> re.Pattern[str]:
    body = FORMATS[entity].pattern.replace(" ", "[-. ]?")
    return re.compile(rf"(?<![A-Z\d])(?<!\d\.)(?:{body})(?![A-Z\d])", re.IGNORECASE | re.ASCII)


@cache
def _cues(entity: str) -> re.Pattern[str]:
    """A short cue in Latin letters must be a whole word. Any other may be part of a compound."""
    cues = (" ".join(split(cue)) for cue in FORMATS[entity].cues.split())
    return re.compile("|".join(rf"\b{cue}\b" if cue.isascii() and len(cue) < 6 else cue for cue in cues))
