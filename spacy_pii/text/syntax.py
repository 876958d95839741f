"""Keep the HTML, XML, JSON or YAML around a replacement valid."""

import html
import re

_REACH = 300
_MARKUP_DOCUMENT = re.compile(r"(?i)\s{0,100}+<(?:!doctype|\?xml|html)")
_HTML_TAG = re.compile(r"</(?:p|div|span|a|b|i|em|strong|td|th|li|h[1-6]|title)>|<br ?/?>")
_BARE_SIGN = re.compile(r"[<>]|&(?!#?\w{1,32};)")
_JSON_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_JSON_KEY = re.compile(r"""\w(\\*"): ?(?:\[[^"{}]*)?(?<![\d.-])\Z""")
_YAML_DOCUMENT = re.compile(r"(?m)\A---\r?$|^[a-z][\w.-]*:\r?\n +(?:- |[\w.-]+:)")
_YAML_KEY = re.compile(r" *(?:- |(?:- )?[\w.-]+: +)")


def fit_syntax(text: str, start: int, end: int, new: str) -> str:
    """Escape or quote the replacement for `text[start:end]`, where it would break the syntax around it.

    >>> fit_syntax("<p>Jo</p>", 3, 5, "<PERSON_1>"), fit_syntax('{"id": 47}', 7, 9, "<ID_1>")
    ('&lt;PERSON_1&gt;', '"<ID_1>"')
    """
    if not (_BARE_SIGN.search(new) or new.startswith("*")):
        return new
    raw = text[start:end]
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    after = text[end : end + _REACH].partition("\n")[0].rstrip()
    if _JSON_NUMBER.fullmatch(raw) and after[:1] in ",}]" and (key := _JSON_KEY.search(before)):
        return key[1] + new + key[1]
    if new.startswith("*"):  # in YAML that starts an alias
        is_scalar = _YAML_KEY.fullmatch(before) and not after and "\n" not in raw
        return f'"{new}"' if is_scalar and _YAML_DOCUMENT.search(text, max(0, start - 10 * _REACH), end) else new
    if not (_MARKUP_DOCUMENT.match(text) or _HTML_TAG.search(before + after)):
        return new
    own = set(_BARE_SIGN.findall(raw))
    return _BARE_SIGN.sub(lambda sign: sign[0] if sign[0] in own else html.escape(sign[0]), new)
