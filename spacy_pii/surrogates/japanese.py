"""Tell Japanese names and places in Han characters from Chinese ones, by their own characters."""

import re
from functools import cache

from spacy_pii.lang import Lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import pool

_HAN = re.compile("[\u3400-\u9fff]+")


def is_japanese(label: str, value: str) -> bool:
    """Return whether a value has a spelling that only Japanese uses, or starts with a Japanese name or place.

    >>> [is_japanese("PERSON", name) for name in ("山田太郎", "稲尾和久", "田中华", "陳志偉")]
    [True, True, False, False]
    """
    letters = "".join(_HAN.findall(value))
    if not _fits(letters, "shift_jis"):
        return False
    if not _fits(letters, "gb2312") and not _fits(letters, "big5hkscs"):
        return True
    return bool((_names() if label == "PERSON" else _places()).search(letters))


def _fits(letters: str, code_page: str) -> bool:
    return letters.encode(code_page, "ignore").decode(code_page) == letters


@cache
def _names() -> re.Pattern[str]:
    """One character may always be a Chinese name."""
    names = lexicon(Lang("ja", "JP"))
    chinese = {*lexicon(Lang("zh", "CN")).roles, *lexicon(Lang("zh", "TW")).roles}
    surnames = [name for name in (*names.surnames, *pool("more_surnames", "ja")) if len(name) > 1]
    given = [name for name in names.roles if len(name) > 1 and name not in chinese]
    return re.compile(rf"\A(?:{'|'.join(surnames)}|(?:{'|'.join(given)})\Z)")


@cache
def _places() -> re.Pattern[str]:
    places = [*pool("provinces", "ja-JP"), *pool("cities", "ja-JP")]
    return re.compile(rf"\A(?:{'|'.join(places)})|{'|'.join(pool('own_words', 'ja'))}")
