"""A surrogate with its original, and the words by which it is looked up."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from spacy_pii.text.words import TOKEN, normalise


class Entry(NamedTuple):
    """`whole` is false for what only means something within one conversation or subject: a name's part or a date.

    Entries with the same `identity` stand for the same thing. `neighbours` are the words on either side of a
    surrogate that is too short to be recognised without them. `new` is as it was written out, escapes and all.
    """

    new: str
    original: str
    label: str
    identity: str
    whole: bool
    neighbours: Sequence[str] = ()


class Index(Protocol):
    """Entries by the normalised words of their surrogates."""

    def sizes(self, first: str) -> Sequence[int]:
        """How many words the surrogates that start with this one have, in rising order."""

    def entries(self, words: Sequence[str]) -> Sequence[tuple[Entry, bool]]:
        """The entries with these words, and for each whether it may be restored."""


def words_of(plain: str) -> list[str]:
    """The runs of letters and of digits, without case and accents."""
    return [normalise(word) for word in TOKEN.findall(plain)]
