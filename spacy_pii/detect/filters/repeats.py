"""A name that was found with some confidence is found wherever it recurs."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.findings import Finding, paint
from spacy_pii.lang.vocabulary import VOWEL_SIGNS, word_sets
from spacy_pii.text.words import normalise

_WORD = re.compile(rf"(?<![^\W_])(?<![{VOWEL_SIGNS}])[^\W\d_](?>(?:[^\W\d_]++|[{VOWEL_SIGNS}])+)(?![^\W_])")
# No space shows where these end. Two syllables of Hangul or kana are too often the start of another word.
_UNSPACED_NAME = re.compile(r"[\u3400-\u9fff]{2,}|[\uac00-\ud7af]{3,}|[\u30a1-\u30fa\u30fc]{3,}")
_JOINED = re.compile(rf"[\w/\\@{VOWEL_SIGNS}]")
_KATAKANA = re.compile(r"[\u30a1-\u30fa\u30fc]{2}")
#: Up to so many, searching for each is faster than reading every word.
_FEW_LOGINS = 60
#: The least score from which a word that is no listed name is repeated: as it is, and in lower case.
#: Below them, most repeats only multiply a false hit.
_LIKELY, _SURE = 0.7, 0.9
#: The same for an organisation or a place, of which so many are sought in one text.
_LIKELY_PLACE, _MOST_PLACES = 0.8, 200
_PLURALS = word_sets("names.plural_endings", own=True)
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?\n])[\s\"'(*-]*\Z")


def add_repeated_names(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Add the further mentions of the predicted names."""
    text = evidence.text
    spelled = {word for p in predictions if p.label == "PERSON" for word in _WORD.findall(text, *p.span)}

    def is_likely(repeat: Finding) -> bool:
        word = text[slice(*repeat.span)]
        least = _SURE if word.islower() and word not in spelled else _LIKELY
        return repeat.score >= least or evidence.is_name(normalise(word))

    return [
        *predictions,
        *filter(is_likely, repeats(text, predictions, evidence.is_common, _PLURALS[evidence.lang])),
        *_logins(text, predictions, evidence.is_common),
        *unspaced_repeats(text, predictions, evidence.is_common),
    ]


def add_repeated_places(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Add the further mentions, in the same spelling, of the organisations and places that are no everyday words."""
    text = evidence.text
    likely = (p for p in predictions if p.label in ("ORG", "LOCATION") and p.score >= _LIKELY_PLACE)
    values = {text[slice(*p.span)]: p for p in sorted(likely, key=lambda p: p.score)[-_MOST_PLACES:]}
    values = {value: p for value, p in values.items() if not value.islower() and text.count(value) > 1}
    covered, found = paint(len(text), (p.span for p in predictions if values)), []
    for value in sorted(values, key=len, reverse=True):
        start = -1 if evidence.is_common(value.lower()) else text.find(value)
        while start >= 0:
            end = start + len(value)
            if covered.find(1, start, end) < 0 and not _JOINED.search(
                text[max(0, start - 1) : start] + text[end : end + 1]
            ):
                covered[start:end] = b"\1" * len(value)
                found.append(Finding(start, end, values[value].label, None, values[value].score, "repeat"))
            start = text.find(value, end)
    return [*predictions, *found]


def unspaced_repeats(text: str, findings: Sequence[Finding], is_ordinary: Callable[[str], bool]) -> list[Finding]:
    """Further mentions of the Chinese, Japanese and Korean names, which may touch other words.

    >>> [f.span for f in unspaced_repeats("王小明说，请联系王小明本人", [Finding(0, 3, "PERSON")], lambda word: False)]
    [(8, 11)]
    """
    people = (finding for finding in findings if finding.label == "PERSON")
    scores = {name: f.score for f in people for name in _UNSPACED_NAME.findall(text, *f.span) if not is_ordinary(name)}
    if not scores:
        return []
    covered = paint(len(text), (finding.span for finding in findings))
    return [
        Finding(*name.span(), "PERSON", None, scores[name[0]], "repeat")
        for name in re.finditer("|".join(sorted(scores, key=len, reverse=True)), text)
        if not all(covered[slice(*name.span())]) and not any(_KATAKANA.match(text, at - 1) for at in name.span() if at)
    ]


def _logins(text: str, findings: Sequence[Finding], is_ordinary: Callable[[str], bool]) -> list[Finding]:
    """The logins that are made of a predicted name, as jmarsh is of Jenna Marsh."""
    scores: dict[str, float] = {}
    for finding in findings:
        name = _WORD.findall(text[slice(*finding.span)].lower()) if finding.label == "PERSON" else []
        if len(name) > 1 and len(name[-1]) > 3:
            first, last = name[0], name[-1]
            scores |= dict.fromkeys([first[0] + last, first + last, last + first], finding.score)
    folded = text.casefold()
    may_occur = len(scores) > _FEW_LOGINS or any(login.casefold() in folded for login in scores)
    words = _WORD.finditer(text) if may_occur else ()
    return [
        Finding(*word.span(), "USERNAME", None, scores[word[0].lower()], "repeat")
        for word in words
        if word[0].lower() in scores and not is_ordinary(word[0].lower())
    ]


def repeats(
    text: str, findings: Sequence[Finding], is_ordinary: Callable[[str], bool], plurals: Collection[str] = ()
) -> list[Finding]:
    """Further mentions, in any letter case, of the words of the PERSON findings.

    A word that is also an ordinary one ("Stone", "Will") counts only beside another word of a name,
    or where it has a capital inside a sentence. With one of the endings in `plurals`, it needs a capital.
    """
    scores: dict[str, float] = {}
    pairs: set[tuple[str, str]] = set()
    for finding in findings:
        if finding.label == "PERSON":
            name = _WORD.findall(text, finding.start_char, finding.end_char)
            lower = [word.casefold() for word in name]
            pairs.update(pairwise(lower))
            for word in name:
                if word[0].isupper() or not any(other[0].isupper() for other in name):  # not "van" or "dos"
                    scores[word.casefold()] = max(finding.score, scores.get(word.casefold(), 0))
    if not scores:
        return []
    families = {name + end: score for name, score in scores.items() for end in plurals if len(name) > 3}
    families = {word: score for word, score in families.items() if word not in scores}
    scores |= families

    covered = paint(len(text), (finding.span for finding in findings))
    mentions = [word for word in _WORD.finditer(text) if word[0].casefold() in scores]
    in_full_name: set[int] = set()
    for left, right in pairwise(mentions):
        if text[left.end() : right.start()] in (" ", "-") and (left[0].casefold(), right[0].casefold()) in pairs:
            in_full_name.update((left.start(), right.start()))

    def is_name(word: re.Match[str]) -> bool:
        if word[0].casefold() in families and not word[0][0].isupper():
            return False
        if word.start() in in_full_name:
            return True
        if len(word[0]) > 2 and not is_ordinary(word[0].lower()):
            return True
        return word[0].istitle() and not _OPENS_SENTENCE.search(text[max(0, word.start() - 8) : word.start()])

    return [
        Finding(*word.span(), "PERSON", None, scores[word[0].casefold()], "repeat")
        for word in mentions
        if not covered[word.start()] and is_name(word)
    ]
