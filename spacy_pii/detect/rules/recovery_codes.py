"""Lists of the one-time codes that open an account without its second factor."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.hit import Hit
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns

_CUE = patterns(r"<<secrets.recovery_codes>>")
_REACH = 300
_DIGIT = re.compile(r"\d")
_CODE = re.compile(
    r"(?<![\w./@-])(?:\d{4,5}(?: \d{4,5}){1,2}?|\d{3} \d{3}(?: \d{3})?|[A-Za-z0-9]{4,8}(?:-[A-Za-z0-9]{4,8}){1,7}"
    r"|(?=[a-z]{0,3}\d[a-z\d]{0,3} )[a-z\d]{4}(?: [a-z\d]{4}){1,2}?(?= *(?:[\r\n,]|\Z))"
    r"|[A-Za-z0-9]{6,32})(?![\w@/-]|\.\w)"
)
_GAP = re.compile(r"""[\s,;|"'`*•☐\[\]-]{0,40}+(?:(?:\d\d?[.):]?|[^\W\d_]{1,4})\s{1,4})?["'`]?""")


def recovery_codes(text: str, lang: Lang) -> Iterator[Hit]:
    """The first code after a cue such as "backup codes", and those of the same layout that follow it."""
    if not _DIGIT.search(text):
        return
    end = 0
    for cue in _CUE[lang].finditer(text.replace("İ", "I").lower()):
        if cue.end() < end:
            continue
        for first in _CODE.finditer(text, cue.end(), cue.end() + _REACH):
            codes = _with_followers(text, first.start())
            is_near = first.start() - cue.end() < 12
            if any(_DIGIT.search(code[0]) for code in codes) and (len(codes) > 1 or is_near):
                yield from (Hit(*code.span(), "SECRET", "recovery_code", "password", 1.0) for code in codes)
                end = codes[-1].end()
                break


def _with_followers(text: str, start: int) -> list[re.Match[str]]:
    codes: list[re.Match[str]] = []
    code = _CODE.match(text, start)
    while code and (not codes or _layout(code[0]) == _layout(codes[0][0])):
        codes.append(code)
        gap = _GAP.match(text, code.end())
        code = _CODE.match(text, gap.end()) if gap else None
    return codes


def _layout(code: str) -> str:
    return re.sub(r"\w", "x", code)
