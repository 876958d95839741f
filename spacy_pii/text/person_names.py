"""The words of a person's name, apart from its titles."""

import re
from typing import NamedTuple

from spacy_pii.lang import Lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.vocabulary import ANY_LANG, patterns
from spacy_pii.text.escapes import plain
from spacy_pii.text.titles import is_only_title
from spacy_pii.text.words import WORD, normalise

NAME_WORD = re.compile(rf"{WORD}\d*|\d+")
#: Titles before a name. "Mr and Mrs" has both groups.
_GENDERED = patterns(
    r"(?i)(?<![^\W_])(?:(?:(?P<male><<names.male_titles>>)|(?P<female><<names.female_titles>>))\.?[\s_-]{1,3}"
    r"(?:(?:&|/|<<names.conjunctions>>|<<names.titles>>)\.?[\s_-]{1,3}){0,3}?)+\Z"
)
_TITLE = patterns(r"(?i:<<names.titles>>|<<names.degrees>>)")


class Name(NamedTuple):
    """A name's words in the usual order, so "Doe, Jane" is turned round. `genders` are those of its titles."""

    words: tuple[str, ...]
    genders: frozenset[str]


def read_name(value: str, lang: Lang, before: str = "") -> Name:
    """Split a name. `before` is the text that leads up to it, which may end in a title.

    >>> read_name("Doe, Jane M.", Lang("en", "US"), "Dear Ms ")
    Name(words=('Jane', 'M', 'Doe'), genders=frozenset({'female'}))
    """
    value = plain(value)
    words = list(NAME_WORD.finditer(value))
    while len(words) > 1 and _is_leading_title(words[0][0], lang):
        del words[0]
    titles = _GENDERED[lang].search(before + value[: words[0].start() if words else 0])
    comma = value.find(",")
    words.sort(key=lambda word: word.start() < comma)
    genders = frozenset(gender for gender in ("male", "female") if titles and titles[gender])
    return Name(tuple(word[0] for word in words if not is_only_title(word[0], lang)), genders)


def is_title(word: str, lang: Lang) -> bool:
    return len(word) > 1 and bool(_TITLE[lang].fullmatch(word))


def is_given_name(word: str, lang: Lang) -> bool:
    return lexicon(lang).role(normalise(word)) != "surname"


def spelled(word: str) -> set[str]:
    """Return a word's normal forms: Müller is both muller and mueller."""
    return {normalise(word), normalise(word, umlauts=True)}


def _is_leading_title(word: str, lang: Lang) -> bool:
    """Pan and Herr are surnames too, and Dona is a given name, so they are titles only in their own language."""
    return is_only_title(word, lang) or (lang != ANY_LANG and is_title(word, lang) and not is_given_name(word, lang))
