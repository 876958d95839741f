"""Words such as "Augenklinik" and "basisschool", whose end says what an organisation is."""

from functools import cache
from typing import NamedTuple

from spacy_pii.lang.tables import words
from spacy_pii.text.generic import generic_words
from spacy_pii.text.words import normalise

_MIN_FRONT = 3
_MAX_LETTERS = 50
_LINKS = ("", "s", "e", "n", "en", "es", "er")


class Compound(NamedTuple):
    """A compound as it is spelled. Its front is a name in "Marienhospital", and generic in "Kinderhospital"."""

    front: str
    head: str
    is_named: bool
    is_institution: bool


@cache
def _endings(code: str) -> tuple[str, ...]:
    endings = generic_words(code, "institution_endings", "firm_endings")
    return tuple(sorted(endings, key=lambda ending: (-len(ending), ending)))


def compound(word: str, code: str) -> Compound | None:
    """The parts of a word, if it ends in a type of organisation.

    >>> compound("Hautarztpraxis", "de").is_named, compound("Mälarsjukhuset", "sv")[:3]
    (False, ('Mälar', 'sjukhuset', True))
    """
    normal = normalise(word)
    if len(word) > _MAX_LETTERS or not normal.endswith(_endings(code)):
        return None
    ending = next(ending for ending in _endings(code) if normal.endswith(ending))
    front, head = word[: -len(ending)], word[-len(ending) :]
    if len(front) < _MIN_FRONT or normalise(head) != ending:
        return None
    is_institution = ending in generic_words(code, "institution_endings")
    return Compound(front, head, not _is_generic(normalise(front)), is_institution)


def _is_generic(front: str) -> bool:
    """Whether it is made of listed words alone, each perhaps with a linking sound."""
    listed = words("compound_fronts", "institution_endings", "firm_endings")
    starts = {0}  # where a word may start, after listed ones
    for end in range(2, len(front) + 1):
        if any(front[start:end] in listed for start in starts if start < end - 1):
            starts.update(end + len(link) for link in _LINKS if front.startswith(link, end))
    return len(front) in starts
