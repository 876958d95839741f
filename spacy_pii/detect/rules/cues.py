"""Decide what a value is from the nearest cue before it."""

import re

from spacy_pii.detect.rules.hit import Cue
from spacy_pii.detect.rules.national import NUMBERS
from spacy_pii.detect.rules.vocabulary import FILLERS, NUMBER_WORDS, TOPICS
from spacy_pii.text.words import split, words_before

_MAX_GAP = 4
_NUMBER_WORDS = frozenset(NUMBER_WORDS.split())
_SKIPPED = _NUMBER_WORDS | frozenset(FILLERS.split())
_COMPOUND = re.compile(r"(.{2,30}?)(?:nummern?|numret|number|nr|id|kennung)")


def _index() -> dict[str, list[tuple[list[str], str]]]:
    """Cues and their topics under their last word, the longest first."""
    index: dict[str, list[tuple[list[str], str]]] = {}
    for topic, cues in (TOPICS | {kind: number.cues for kind, number in NUMBERS.items()}).items():
        for words in map(split, cues.split()):
            index.setdefault(words[-1], []).append((words, topic))
    return {last: sorted(cues, key=lambda cue: -len(cue[0])) for last, cues in index.items()}


_INDEX = _index()
_STEMS = {last: cues[-1][1] for last, cues in _INDEX.items() if len(cues[-1][0]) == 1}


def cue_before(text: str, start: int) -> Cue:
    """The nearest cue. A bare noun yields to a firmer cue further back, as in "phone of the patient".

    >>> cue_before("Ihre Kundennr. lautet 4711", 22)
    Cue(topic='noun', gap=0, numbered=True)
    """
    return _nearest(words_before(text, start))


def owner_before(text: str, start: int) -> Cue:
    """The cue before words such as "ending in", which says whose last digits follow."""
    words = words_before(text, start)
    for end in range(len(words), 0, -1):
        for cue, topic in _INDEX.get(words[end - 1], ()):
            if topic == "last_four" and words[max(0, end - len(cue)) : end] == cue:
                return _nearest(words[: end - len(cue)])
    return Cue()


def _nearest(words: list[str]) -> Cue:
    gap, numbered, noun = 0, False, None
    for end in range(len(words), 0, -1):
        word = words[end - 1]
        topic = next((topic for cue, topic in _INDEX.get(word, ()) if words[max(0, end - len(cue)) : end] == cue), "")
        if not topic and (topic := _compound_topic(word)):
            numbered = True
        if topic == "noun" and not noun:
            noun = Cue(topic, gap, numbered or not _NUMBER_WORDS.isdisjoint(words[max(0, end - 4) : end - 1]))
            if numbered:
                break
        elif topic and topic != "noun":
            return noun if noun and topic in ("thing", "version", "time", "date", "call") else Cue(topic, gap, numbered)
        elif word in _NUMBER_WORDS and not gap:
            numbered = True
        gap += word not in _SKIPPED
        if gap > _MAX_GAP:
            break
    # "No. 36391/02" names a record of some kind, but any system has its codes.
    return noun or Cue("number" if numbered and "code" not in words[-3:] else "")


def _compound_topic(word: str) -> str:
    """The topic of a word such as Krankenversicherungsnummer, by the end of its stem."""
    if not (match := _COMPOUND.fullmatch(word)):
        return ""
    stem = match[1]
    for form in (stem, stem.removesuffix("s"), stem.removesuffix("n"), stem.removesuffix("en")):
        for first in range(max(1, len(form) - 3)):
            if topic := _STEMS.get(form[first:]):
                return topic
    return "noun" if len(stem) > 3 and word.endswith(("nummer", "nr")) else ""
