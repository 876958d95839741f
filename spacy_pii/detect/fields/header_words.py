"""The column names and keys of every language. A header is too short to tell its language, so all of them count.

Case, accents and whatever joins a name's words are ignored. The rules' cues count too, so phone numbers, record
numbers and the like need few entries of their own.
"""

from functools import cache

from spacy_pii.lang import REGIONS
from spacy_pii.lang.vocabulary import Vocabulary
from spacy_pii.text.words import split


class HeaderWords:
    """The entries under ``[headers]``, which docs/languages.md explains."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        def names(key: str) -> frozenset[str]:
            return frozenset("".join(split(name)) for name in vocabulary.words(key))

        def labels(key: str) -> dict[str, str]:
            return {name: label for label in vocabulary.groups(key) for name in names(f"{key}.{label}")}

        self.endings, self.whole = labels("headers.endings"), labels("headers.whole")
        self.name, self.people, self.links = names("headers.name"), names("headers.people"), names("headers.links")
        self.persons_name = {person + name for person in self.people for name in self.name}
        self.vague, self.nothing = names("headers.vague"), names("headers.nothing")
        self.number, self.birth = names("cues.number"), names("cues.topics.birth")
        self.categories = names("headers.categories")
        self.age, self.not_age = names("headers.age"), names("headers.not_age") | self.categories
        self.keys, self.subjects = names("headers.keys"), names("headers.subjects")
        self.references, self.positions = names("headers.references"), names("headers.positions")
        self.codes, self.code_endings = names("headers.codes"), names("headers.code_endings")
        self.measures, self.descriptions = names("headers.measures"), names("headers.descriptions")
        self.free_text, self.times = names("headers.free_text"), names("headers.times")
        self.date_units = {
            word: unit for unit, key in enumerate(("year", "month", "day")) for word in names(f"headers.{key}")
        }
        self.naming, self.holding = names("headers.naming"), names("headers.holding")
        self.settings, self.technical = names("headers.settings"), names("headers.technical")
        self.listed = self.name.union(self.endings, self.whole, self.people, self.persons_name, self.vague, self.number)
        self.listed = self.listed.union(labels("cues.topics"), self.categories, names("headers.everyday"))


@cache
def header_words() -> HeaderWords:
    return HeaderWords(Vocabulary(tuple(REGIONS)))
