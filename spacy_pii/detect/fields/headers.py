"""What a column's header or a JSON key says about the cells under it."""

import re
from functools import lru_cache
from typing import NamedTuple

from spacy_pii.detect.fields.header_words import header_words
from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.detect.rules.national import is_national
from spacy_pii.findings import Finding
from spacy_pii.lang.vocabulary import ANY_LANG
from spacy_pii.text.words import split

_MAX_HEADER = 80
_MARKUP = r"(?:</?\w+>|&nbsp;|\x1b\[[\d;]*m|\*\*|[`\s])"
_IN_MARKUP = re.compile(rf"{_MARKUP}++(.+?){_MARKUP}++")
_NOT_IN_A_NAME = re.compile(r"[\d_/\\]|\w\w\.\w\w")
_ANY = re.compile(r"(?s:.+)")
_DIGIT = re.compile(r"\d")
_MAX_VALUE = 200
_ALSO_NAMES = ("Na", "Nan", "Nil", "Null", "Nee", "Geen")


class Meaning(NamedTuple):
    """A header's label. One that is not `sure` yields to the detectors, and holds where they find nothing."""

    label: str
    kind: str | None = None
    sure: bool = True
    least_words: int = 1


_BY_TOPIC = {
    "record": Meaning("ID", "record"),
    "phone": Meaning("PHONE"),
    "iban": Meaning("IBAN"),
    "card": Meaning("CARD"),
    "cvv": Meaning("SECRET", "cvv"),
    "pin": Meaning("SECRET", "password"),
    "postcode": Meaning("POSTCODE"),
    "age": Meaning("AGE"),
    "birth": Meaning("DATE", "birth_date", sure=False),
    "date": Meaning("DATE", sure=False),
}

_CODE = r"(?=.*\d)(?!.*[^\W\d_]{3} [^\W\d_]{3})[\w #./-]{1,40}"
#: A cell of another shape, such as "ask at the desk" under `phone`, is left to the detectors.
_SHAPES = {
    label: re.compile(shape)
    for label, shape in {
        "PERSON": r"(?!(?:\S+\s+){8})['\"(]?[^\W\d_][^@:]*",
        "ORG": r"(?!(?:\S+\s+){10})(?=.*[^\W\d_])[^@:]+",
        "LOCATION": r"(?!(?:\S+\s+){6})[^\W\d_][^@:\d]*",
        "ADDRESS": r"(?!0x|[\d.]{7,}$)[^@:]+",
        "POSTCODE": r"(?=.*\d)[A-Za-z\d]{2,6}(?:[\s-][A-Za-z\d]{2,4})?",
        "EMAIL": r"[^\s@,;<:]+@[^\s@,;>]+",
        "PHONE": r"(?=(?:\D*\d){4})[+(\d][\d\s()./-]*",
        "IBAN": _CODE,
        "CARD": r"[\d*xX][\d\s*xX-]{10,}\d",
        "ID": _CODE,
        "AGE": r"\d{1,3}(?:[.,]\d|\.\d{2,4}|(?<=0),\d\d)?",
        "MONEY": r"\d[\d\s.,']*",
        "DATE": r"(?=.*\d)(?!\d\d?:\d\d)[\w\s.,/-]{4,30}",
        "USERNAME": r"[^\s@]+",
    }.items()
}


@lru_cache(maxsize=4096)
def cue(keys: tuple[str, ...]) -> str:
    """The words to put before a value, from the keys that lead to it.

    >>> cue(("user", "phone", "home")), cue(("user", "note"))
    ('home phone', 'note')
    """
    last = [" ".join(key.split())[-_MAX_HEADER:] for key in keys[-2:]]
    return " ".join(reversed(last)) if last and last[-1].lower() in header_words().vague else "".join(last[-1:])


@lru_cache(maxsize=4096)
def meaning(keys: tuple[str, ...]) -> Meaning | None:
    """What the cells under a header, or under a path of keys, are.

    >>> meaning(("billingFirstName",)).label, meaning(("Kundennr.",)).label, meaning(("product", "name"))
    ('PERSON', 'ID', None)
    """
    own = words_of(cue(keys))
    above = words_of(keys[-2]) if len(keys) > 1 else []
    found = _meaning(own)
    if not above or (found and found.sure):
        return found
    singular = [*above[:-1], above[-1].removesuffix("s")]
    together = _meaning(above + own) or _meaning(singular + own)
    is_thing = cue_before(text := " ".join(singular) + ": ", len(text), ANY_LANG).topic == "thing"
    return together or (None if is_thing and found and found.label == "PERSON" else found)


def familiarity(header: str) -> int:
    """1 for a text that is a column's name which we know, else 0."""
    words = words_of(header)
    if len(header) > 40 or not words:
        return 0
    found = meaning((header,))
    return int(
        set(words) <= header_words().number or bool(found and found.least_words == 1)
    )  # "Patient" may be a value


def is_header_word(text: str) -> bool:
    """Whether a text is nothing but a listed name or a cue, and so names a column and no person."""
    return len(text) <= _MAX_HEADER and "".join(split(text)) in header_words().listed


def lists_people(key: str) -> bool:
    """Whether the keys under a key, such as `users`, may be people."""
    return any(
        word.endswith("s") and word[:-1] in header_words().people | {"user", "account"} for word in words_of(key)[-1:]
    )


def core(text: str) -> tuple[int, int]:
    """Where a cell's value is: without the space around it, and without the ".0" that pandas gives whole numbers."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return start, end - 2 if text.endswith(".0", start, end) and text[start : end - 2].isdecimal() else end


def says_nothing(text: str) -> bool:
    """Whether a cell is blank, or a placeholder such as N/A."""
    if len(text) > _MAX_VALUE:
        return text.isspace()
    if _DIGIT.search(text):
        return False
    word = "".join(split(text))
    return not word or (word in header_words().nothing and text.strip() not in _ALSO_NAMES)


def whole_cell(text: str, header: Meaning) -> Finding | None:
    """A finding for the whole cell, if it can be what its header says."""
    start, end = core(text)
    if header.label != "SECRET" and end - start <= _MAX_VALUE and (inner := _IN_MARKUP.fullmatch(text, start, end)):
        start, end = inner.span(1)
    value = text[start:end]
    if len(value) > _MAX_VALUE or says_nothing(value) or not _SHAPES.get(header.label, _ANY).fullmatch(value):
        return None
    is_unlike_a_name = value.islower() or len(value.split()) < header.least_words or _NOT_IN_A_NAME.search(value)
    if header.label == "PERSON" and not header.sure and is_unlike_a_name:
        return None
    return Finding(start, end, header.label, header.kind, source="header")


def words_of(header: str) -> list[str]:
    """A header's words, without numbers and remarks: "Phone 2 (home)" is a phone."""
    return split(re.sub(r"\(.*?\)|\[.*?\]|\d+", " ", header[-_MAX_HEADER:]))


def _meaning(words: list[str]) -> Meaning | None:
    if not words:
        return None
    known, whole = header_words(), "".join(words)
    endings = ["".join(words[first:]) for first in range(len(words))]
    if label := known.whole.get(whole) or next(
        (known.endings[ending] for ending in endings if ending in known.endings), None
    ):
        return _BY_TOPIC["birth"] if label == "DATE" else Meaning(label)
    bare = [word for word in words if word not in known.links]
    if not known.persons_name.isdisjoint([*endings, "".join(bare[1::-1])]):
        return Meaning("PERSON")
    # Romance languages put the word for "number" first: número de cliente.
    if found := _by_cue(words) or (_by_cue([*bare[1:], bare[0]]) if bare and bare[0] in known.number else None):
        return _BY_TOPIC["birth"] if found.label == "DATE" and not known.birth.isdisjoint(words) else found
    if not known.age.isdisjoint(words) and known.not_age.isdisjoint(words):
        return _BY_TOPIC["age"]
    if whole in known.name or words[-1] in known.people or words[-1].removesuffix("s") in known.people:
        return Meaning("PERSON", sure=False, least_words=1 if whole in known.name else 2)
    return None


def _by_cue(words: list[str]) -> Meaning | None:
    text = " ".join(words) + ": "
    found = cue_before(text, len(text), ANY_LANG)
    if found.gap:
        return None
    if is_national(found.topic):
        return Meaning("ID", found.topic)
    return Meaning("ID", "record") if found.topic == "noun" and found.numbered else _BY_TOPIC.get(found.topic)
