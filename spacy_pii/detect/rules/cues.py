"""Decide what a value is from the nearest cue before it."""

from spacy_pii.detect.rules.hit import Cue
from spacy_pii.detect.rules.national import national_numbers
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import PerLanguage, Vocabulary
from spacy_pii.text.words import split, words_before

_MAX_GAP = 4


class _Cues:
    """The cues of some languages. Spaces separate them, and a hyphen joins the words of one."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        def words(key: str) -> frozenset[str]:
            return frozenset(word for listed in vocabulary.words(key) for word in split(listed))

        self.number_words = words("cues.number")
        self.skipped = self.number_words | words("cues.fillers")
        #: Compounds such as Kundennummer and klantnr need only their stem to be listed.
        self.compound = vocabulary.pattern(r"(.{2,30}?)<<cues.number_endings>>")
        #: Cues and their topics under their last word, the longest first.
        self.index: dict[str, list[tuple[list[str], str]]] = {}
        national = [(kind, number.cues.split()) for kind, number in national_numbers(vocabulary)]
        for topic, cues in [*vocabulary.groups("cues.topics").items(), *national]:
            for cue in map(split, cues):
                self.index.setdefault(cue[-1], []).append((cue, topic))
        for listed in self.index.values():
            listed.sort(key=lambda cue: -len(cue[0]))
        self.stems = {last: listed[-1][1] for last, listed in self.index.items() if len(listed[-1][0]) == 1}


_CUES = PerLanguage(_Cues)


def cue_before(text: str, start: int, lang: Lang) -> Cue:
    """The nearest cue. A bare noun yields to a firmer cue further back, as in "phone of the patient".

    >>> cue_before("Ihre Kundennr. lautet 4711", 22, Lang("de", "DE"))
    Cue(topic='noun', gap=0, numbered=True)
    """
    return _nearest(words_before(text, start), _CUES[lang])


def owner_before(text: str, start: int, lang: Lang) -> Cue:
    """The cue before words such as "ending in", which says whose last digits follow."""
    words = words_before(text, start)
    for end in range(len(words), 0, -1):
        for cue, topic in _CUES[lang].index.get(words[end - 1], ()):
            if topic == "last_four" and words[max(0, end - len(cue)) : end] == cue:
                return _nearest(words[: end - len(cue)], _CUES[lang])
    return Cue()


def _nearest(words: list[str], cues: _Cues) -> Cue:
    gap, numbered, noun = 0, False, None
    for end in range(len(words), 0, -1):
        word, topic = words[end - 1], ""
        if listed := cues.index.get(word):
            topic = next((topic for cue, topic in listed if words[max(0, end - len(cue)) : end] == cue), "")
        if not topic and (topic := _compound_topic(word, cues)):
            numbered = True
        if topic == "noun" and not noun:
            noun = Cue(topic, gap, numbered or not cues.number_words.isdisjoint(words[max(0, end - 4) : end - 1]))
            if numbered:
                break
        elif topic and topic != "noun":
            return noun if noun and topic in ("thing", "version", "time", "date", "call") else Cue(topic, gap, numbered)
        elif word in cues.number_words and not gap:
            numbered = True
        gap += word not in cues.skipped
        if gap > _MAX_GAP:
            break
    # "No. 36391/02" names a record of some kind, but any system has its codes.
    return noun or Cue("number" if numbered and "code" not in words[-3:] else "")


def _compound_topic(word: str, cues: _Cues) -> str:
    """The topic of a word such as Krankenversicherungsnummer, by the end of its stem."""
    if not (match := cues.compound.fullmatch(word)):
        return ""
    stem = match[1]
    for form in (stem, stem.removesuffix("s"), stem.removesuffix("n"), stem.removesuffix("en")):
        for first in range(max(1, len(form) - 3)):
            if topic := cues.stems.get(form[first:]):
                return topic
    return "noun" if len(stem) > 3 and word.endswith(("nummer", "nr")) else ""
