"""Tell the words that say what an institution is or does from those that name it."""

import re

from spacy_pii.lang import Lang
from spacy_pii.lang.tables import words
from spacy_pii.lang.vocabulary import PerLanguage, patterns, word_sets
from spacy_pii.surrogates.compounds import compound
from spacy_pii.text.words import WORD, normalise

_AUTHORITIES = word_sets("places.authorities")
_TYPES = PerLanguage(
    lambda v: words("institutions", "institution_endings").union(*map(v.words, ("places.authorities", "places.types")))
)
_DESCRIPTIVE = word_sets("places.descriptive")
_OFFICIAL = word_sets("places.official")
_FIELD = patterns(r"[a-z]{0,24}<<places.field_endings>>")
_WORDS = re.compile(rf"[dlDL]'|{WORD}|\d+")


def is_type(normal: str, lang: Lang) -> bool:
    """Return whether a normalised word is a type of institution, such as a court or a clinic."""
    return normal in _TYPES[lang]


def is_link(word: str, value: str) -> bool:
    """Return whether a word only joins others, unlike the towns in "Van State Hospital" and "LA Medical Center"."""
    if normalise(word) in words("articles"):
        return value.isupper() or not word.isupper() or "'" in word
    return normalise(word) in words("links") and (value.isupper() or word.islower() or not value.startswith(word))


def descriptive(normals: set[str], lang: Lang) -> set[str]:
    """Return those of an institution's normalised words that give its type, rank or field.

    More do so for a public authority: "Crown" describes a court, but names a clinic.
    """
    found = {n for n in normals if n in _TYPES[lang] or n in _DESCRIPTIVE[lang] or _FIELD[lang].fullmatch(n)}
    if not normals.isdisjoint(_AUTHORITIES[lang]):
        found |= normals & _OFFICIAL[lang] | normals & words("qualifiers")
    return found


def has_no_name(value: str, lang: Lang) -> bool:
    """Return whether an organisation has no naming part.

    >>> [has_no_name(value, Lang("en", "GB")) for value in ("the High Court", "Royal Infirmary", "General Motors")]
    [True, False, False]
    """
    found = [word for word in _WORDS.findall(value) if not is_link(word, value)]
    normals = {
        normalise(w)
        for w in found
        if not (parts := compound(w, lang.code)) or parts.is_named or not parts.is_institution
    }
    # "AZ" is a club, and "University College Hospital" a name.
    is_name = all(len(w) < 4 for w in found) or (len(normals & _TYPES[lang] - _AUTHORITIES[lang]) > 2)
    return not is_name and normals == descriptive(normals, lang)
