"""The words and patterns of ``language.toml``, joined over the languages that count in a text."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from spacy_pii.lang.folders import CODES, read_file, read_with
from spacy_pii.lang.tags import Lang

T = TypeVar("T")

#: Stands for every language at once, where a text is too short to have one, as a column's name is.
ANY_LANG = Lang("*", "")
_PLACEHOLDER = re.compile(r"<<([\w.]+)>>")
_NEVER = "(?!)"
#: Devanagari's vowels are marks, which Python does not count as letters.
VOWEL_SIGNS = "\u0900-\u0903\u093a-\u093c\u093e-\u094f\u0951-\u0957\u0962\u0963"
_LETTER = rf"[\w{VOWEL_SIGNS}]"
# How templates say that no letter comes before or after: (?<!\w), (?![\w-]), (?![^\W_]) and the like.
_NO_LETTER = re.compile(r"(\(\?<?!)(?:\\w|\[(?:\\w|\^\\W)[^\]]*\])\)")


def entry(code: str, key: str) -> Any:
    """Return what one language has under a dotted key, such as ``ages.units``, or None."""
    value = read_file(code, "language.toml")
    for name in key.split("."):
        if (value := value.get(name)) is None:
            break
    return value


class Vocabulary(NamedTuple):
    """The entries of some languages together."""

    codes: tuple[str, ...]

    def entries(self, key: str) -> list[Any]:
        return [value for code in self.codes if (value := entry(code, key)) is not None]

    def words(self, key: str) -> list[str]:
        """Return the words of an entry: a list, or a string with white space between them."""
        return [word for value in self.entries(key) for word in (value.split() if isinstance(value, str) else value)]

    def groups(self, key: str) -> dict[str, list[str]]:
        """Return the words under each key of a table."""
        return {name: self.words(f"{key}.{name}") for table in self.entries(key) for name in table}

    def pattern(self, template: str) -> re.Pattern[str]:
        """Compile a regular expression in which ``<<key>>`` stands for the alternatives under a key.

        >>> Vocabulary(("en", "de")).pattern(" <<names.conjunctions>> ").pattern
        ' (?:and|und) '
        """

        def alternatives(key: re.Match[str]) -> str:
            listed = (value if isinstance(value, str) else "|".join(value) for value in self.entries(key[1]))
            return f"(?:{'|'.join(listed) or _NEVER})"

        if any("Devanagari" in scripts for scripts in self.entries("scripts")):
            template = _with_vowel_signs(template)
        return re.compile(_PLACEHOLDER.sub(alternatives, template))


def _with_vowel_signs(template: str) -> str:
    """A template whose words neither start nor end at a vowel sign inside a word."""
    template = _NO_LETTER.sub(lambda edge: f"{edge[1]}[{VOWEL_SIGNS}]){edge[0]}", template)
    return template.replace(r"\b", f"(?:(?<={_LETTER})(?!{_LETTER})|(?<!{_LETTER})(?={_LETTER}))")


class PerLanguage(dict[Lang, T], Generic[T]):
    """What `build` makes of a vocabulary, made on first use. With `own`, only the text's own language counts."""

    def __init__(self, build: Callable[[Vocabulary], T], *, own: bool = False) -> None:
        self._build, self._own = cache(build), own

    def __missing__(self, lang: Lang) -> T:
        codes = CODES if lang == ANY_LANG else (lang.code,) if self._own else read_with(lang.code)
        self[lang] = built = self._build(Vocabulary(codes))
        return built


def patterns(template: str, *, own: bool = False) -> PerLanguage[re.Pattern[str]]:
    """Return a regular expression for each language, as `Vocabulary.pattern` compiles it."""
    return PerLanguage(lambda vocabulary: vocabulary.pattern(template), own=own)


def word_sets(*keys: str, own: bool = False) -> PerLanguage[frozenset[str]]:
    """Return the words under some keys, for each language."""
    return PerLanguage(lambda vocabulary: frozenset(word for key in keys for word in vocabulary.words(key)), own=own)
