"""Values in another script or language than their text's, which are read and replaced in their own."""

import re
from functools import cache

from spacy_pii.lang import DEFAULT_LANG, REGIONS, Lang, Languages, parse_lang
from spacy_pii.lang.tables import words
from spacy_pii.lang.vocabulary import entry
from spacy_pii.surrogates.japanese import is_japanese
from spacy_pii.text.dates import month_spellings, tokenise
from spacy_pii.text.words import WORD, normalise

#: Each script's letters, and the language that supplies its surrogates unless the locale uses the script too.
#: The first that occurs in a value decides. This is part of scheme 1.
_SCRIPTS = [
    (script, re.compile(letters), code)
    for script, letters, code in (
        ("Hangul", "[\uac00-\ud7af]", "ko"),
        ("Hiragana", "[\u3005\u3040-\u30fa]", "ja"),
        ("Han", "[\u3400-\u9fff]", "zh"),
        ("Cyrillic", r"[\u0400-\u04ff]{2}|\A[\W\d]*[\u0400-\u04ff][\W\d]*\Z", "ru"),
        ("Greek", "[\u0386-\u03ce]{2}", "el"),
        ("Arabic", "[\u0621-\u064a]", "ar"),
        ("Devanagari", "[\u0904-\u0939]", "hi"),
    )
]
_NAMED = ("PERSON", "ORG", "LOCATION", "ADDRESS")
_OF_WORDS = frozenset({*_NAMED, "DATE", "AGE", "MONEY", "DEMOGRAPHIC", "MISC"})


def languages_of(label: str, value: str, text: Languages) -> Languages:
    """Return the languages for one value of a text. The locale depends on the value and the settings alone.

    >>> english = Languages(DEFAULT_LANG, DEFAULT_LANG, DEFAULT_LANG)
    >>> [str(languages_of("PERSON", name, english).locale) for name in ("Anna", "Анна", "アンナ")]
    ['en-US', 'ru-RU', 'ja-JP']
    """
    script, default = "Latin", DEFAULT_LANG
    if label in _OF_WORDS and not value.isascii():
        script, default = next(((s, parse_lang(c)) for s, has, c in _SCRIPTS if has.search(value)), (script, default))
    if script == "Han" and label in _NAMED and is_japanese(label, value):
        default = parse_lang("ja")
    read, stated, locale = (lang if script in _scripts(lang.code) else default for lang in text)
    if script == "Latin" and not re.search(r"[^\W\d_]", value):  # digits are read as their text is
        read = text.read
    return Languages(_language_of_month(value, read) if label == "DATE" else read, stated, locale)


@cache
def _scripts(code: str) -> list[str]:
    return entry(code, "scripts") or ["Latin"]


def _language_of_month(value: str, lang: Lang) -> Lang:
    """A short text gives no guess, so a month that `lang` does not know tells the language of its date."""
    unknown = [word for word in re.findall(WORD, value.lower()) if normalise(word) not in words("dates", "ordinary")]
    if not any(len(word) > 2 for word in unknown) or any(token.sort in "MW" for token in tokenise(value, lang)):
        return lang
    return next((parse_lang(_months()[word]) for word in unknown if word in _months()), lang)


@cache
def _months() -> dict[str, str]:
    return {month: code for code in reversed(list(REGIONS)) for month in month_spellings(code) if len(month) > 2}
