"""Keep the HTML, XML, JSON, SQL, YAML, HL7 or link around a replacement valid."""

import html
import re
from urllib.parse import quote

_REACH = 300
_MARKUP_DOCUMENT = re.compile(r"(?i)\s{0,100}+<(?:!doctype|\?xml|html)")
_HTML_TAG = re.compile(r"</(?:p|div|span|a|b|i|em|strong|td|th|li|h[1-6]|title)>|<br ?/?>")
_BARE_SIGN = re.compile(r"[<>]|&(?!#?\w{1,32};)")
_JSON_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_JSON_KEY = re.compile(r"""\w(\\*"): ?(?:\[[^"{}]*)?(?<![\d.-])\Z""")
_SQL_ROWS = re.compile(r"(?i)\bVALUES\s*\(|\),\s*\(")
_SQL_VALUES = re.compile(r"(?>(?:\s*+(?:[NE]?'(?>(?:[^'\\]|''|\\.)*)'|[\w.-]++(?:\(\))?)\s*+,)*)\s*+")
_YAML_DOCUMENT = re.compile(r"(?m)\A---\r?$|^[a-z][\w.-]*:\r?\n +(?:- |[\w.-]+:)")
_HL7_FIELD = re.compile(r"(?:\b[A-Z][A-Z\d]{2}\||\|\|)[^\r]*(?<=[|^~&])\Z")
_YAML_KEY = re.compile(r" *(?:- |(?:- )?[\w.-]+: +)")
_UNSAFE_IN_LINK = re.compile(r"[^A-Za-z\d._~*%-]")
# A link up to a value in it. The HTML format shows an attribute as "href: ".
_LINK_BEFORE = re.compile(
    r"""(?i)(?:\b(?:href|src|srcset|poster|action)(?:=["']?|: )|\]\(|\burl\(["']?|\bhttps?:(?=//))([^\s"'<>()]*)\Z"""
)
_PATH_GOES_ON = re.compile(r"[\w-]*[/.?#]\w")


def fit_syntax(text: str, start: int, end: int, new: str) -> str:
    """Escape or quote the replacement for `text[start:end]`, where it would break the syntax around it.

    >>> fit_syntax("<p>Jo</p>", 3, 5, "<PERSON_1>"), fit_syntax('{"id": 47}', 7, 9, "<ID_1>")
    ('&lt;PERSON_1&gt;', '"<ID_1>"')
    """
    raw = text[start:end]
    signs = set(_UNSAFE_IN_LINK.findall(new)).difference(raw)
    if signs and "<" not in signs and _is_in_link(text, start, end):  # a tag stays legible
        new = "".join(quote(char, safe="") if char in signs else char for char in new)
    if not (_BARE_SIGN.search(new) or new.startswith("*")):
        return new
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    after = text[end : end + _REACH].partition("\n")[0].rstrip()
    if _JSON_NUMBER.fullmatch(raw) and after[:1] in ",}]" and (key := _JSON_KEY.search(before)):
        return key[1] + new + key[1]
    if _JSON_NUMBER.fullmatch(raw) and _is_bare_in_sql(text, start, end):
        return f"'{new}'"
    if new.startswith("*"):  # in YAML that starts an alias
        is_scalar = _YAML_KEY.fullmatch(before) and not after and "\n" not in raw
        return f'"{new}"' if is_scalar and _YAML_DOCUMENT.search(text, max(0, start - 10 * _REACH), end) else new
    if "&" not in raw and "^" in before + after and _HL7_FIELD.search(before):
        new = new.replace("&", "\\T\\")
    if not (_MARKUP_DOCUMENT.match(text) or _HTML_TAG.search(before + after)):
        return new
    own = set(_BARE_SIGN.findall(raw))
    return _BARE_SIGN.sub(lambda sign: sign[0] if sign[0] in own else html.escape(sign[0]), new)


def _is_in_link(text: str, start: int, end: int) -> bool:
    """Return whether a value is a part of a link's path or query."""
    link = _LINK_BEFORE.search(text, max(0, start - _REACH), start)
    return bool(link and (re.search(r"[/?#]", link[1]) or _PATH_GOES_ON.match(text, end, end + _REACH)))


def _is_bare_in_sql(text: str, start: int, end: int) -> bool:
    """Return whether a value stands without quotes in a row after VALUES."""
    rows = _SQL_ROWS.finditer(text, max(0, start - 10 * _REACH), start)
    return text.startswith((",", ")"), end) and any(_SQL_VALUES.fullmatch(text, row.end(), start) for row in rows)
