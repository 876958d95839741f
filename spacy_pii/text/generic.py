"""Words that say what a value is and not whose, such as "Street" and "Hospital". They stay in a surrogate."""

from functools import cache

from spacy_pii.lang.tables import tables, words
from spacy_pii.text.words import normalise


def own_words(code: str, *names: str) -> list[str]:
    """Return a language's own lists of generic words, as they are written."""
    return [word for name in names for word in tables(code).get("words", {}).get(name, "").split()]


@cache
def generic_words(code: str, *names: str) -> frozenset[str]:
    """Return the shared lists and a language's own, normalised.

    >>> "ulica" in generic_words("pl", "streets"), "ulica" in generic_words("en", "streets")
    (True, False)
    """
    return words(*names).union(map(normalise, own_words(code, *names)))
