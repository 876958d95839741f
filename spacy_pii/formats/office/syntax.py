"""Values with a syntax of their own: formulas, field codes, links and names.

Each function passes the data in a value through `swap`, and keeps the value valid. It is called once to collect the
data, and once to replace it.
"""

import re
from collections.abc import Callable
from datetime import date
from typing import Literal, Protocol
from urllib.parse import quote, unquote

#: A "cell" is the copy of a cell's text. A "number" is too, and too short to say anything alone.
Kind = Literal["text", "person", "sheet", "cell", "number"]


class Swap(Protocol):
    def __call__(self, text: str, kind: Kind = "text") -> str: ...


Syntax = Callable[[str, Swap], str]

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+][\d:]+)?")
_OWN_NAME = re.compile(r"_(?:Toc|Ref|Hlk|Hlt)\d+|_GoBack|_top|_xl\w+\.\w+|TRUE|FALSE")
_FORMULA = re.compile(
    r"""
    "(?P<string>(?>(?:[^"]|"")*))"
    | '(?P<book>\[\d+\])?(?P<quoted>(?>(?:[^']|'')+))'!
    | \#[A-Z/0]+[!?]? | \[(?:\d+|\#[\w ]+)\]
    | \[@?(?P<column>(?>(?:'.|[^\[\]'])+))\]
    | (?P<sheet>[\w.]++)!
    | [\w.]++\(
    | (?P<range>(?:\$?[A-Z]{1,3}\$?\d{1,7}|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w.]))
    | (?P<number>\d[\d.]*+(?:E[-+]?\d+)?)
    | (?P<name>[\w\\][\w.]*+)
    """,
    re.VERBOSE,
)
_FIELD = re.compile(
    r"""
    ^\s*(?:ADDIN|ASK|AUTHOR|(?:CREATE|PRINT|SAVE)?DATE|DOC(?:PROPERTY|VARIABLE)|FILENAME|FILLIN|FORM[A-Z]+|HYPERLINK|IF
        |INCLUDE[A-Z]+|INDEX|MERGEFIELD|NUMPAGES|PAGE|(?:PAGE|NOTE|STYLE)?REF|SEQ|SET|SYMBOL|TIME|TITLE|TOC|XE)\b
    | \\\*\s*\w+ | \\[@\#]\s*"[\W\ddMyhHms]*" | \\[a-z]\b
    | "(?P<string>[^"]*+)"
    | (?P<words>[^\s"\\](?:[^"\\]*[^\s"\\])?)
    """,
    re.VERBOSE,
)
_HEADER_CODE = re.compile(r'(&(?:"[^"]*"|K[\dA-F+-]{6}|\d{1,3}|[A-Z]))')


def text(value: str, swap: Swap) -> str:
    return swap(value)


def person(value: str, swap: Swap) -> str:
    return value if re.fullmatch(r"tc=\{[\dA-F-]{36}\}", value) else swap(value, "person")  # Excel's link to a thread


def sheet(value: str, swap: Swap) -> str:
    return swap(value, "sheet")


def cached(value: str, swap: Swap) -> str:
    """The copy of a cell, in a chart, a pivot table or a filter. A number stays a number."""
    if not NUMBER.fullmatch(value):
        return swap(value, "cell")
    new = swap(value, "cell" if re.fullmatch(r"\d{7,}", value) else "number")
    return new if NUMBER.fullmatch(new) else "0"


def column(value: str, swap: Swap) -> str:
    return swap(value, "cell")


def timestamp(value: str, swap: Swap) -> str:
    try:
        return f"{date.fromisoformat(swap(value[:10], 'cell'))}{value[10:]}"
    except ValueError:  # a tag is no date
        return f"2000-01-01{value[10:]}"


def identifier(value: str, swap: Swap) -> str:
    """The name of a bookmark, a style or a range, such as Anna_Berg or AnnaBerg."""
    if _OWN_NAME.fullmatch(value):
        return value
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", value)
    new = swap(words)
    return value if new == words else re.sub(r"\W|^(?=\d)|^$", "_", new)


def link(value: str, swap: Swap) -> str:
    if value.startswith("#"):
        return "#" + formula(value[1:], swap)
    scheme, address = re.split(r"(?i)(?<=^mailto:)|(?<=^tel:)|^(?!mailto:|tel:)", unquote(value), maxsplit=1)
    new = swap(address)
    return value if new == address else scheme + quote(new, safe="/:?#@!$&'*+,;=()")


def formula(value: str, swap: Swap) -> str:
    """
    >>> formula('COUNTIF(ann!A:A,"ann")+ann[ann]', lambda text, kind="text": text.replace("ann", "a b"))
    'COUNTIF(\\'a b\\'!A:A,"a b")+a_b[a b]'
    """

    def token(match: re.Match[str]) -> str:
        if match["string"]:
            return '"' + swap(match["string"].replace('""', '"'), "cell").replace('"', '""') + '"'
        if old := (match["quoted"] or match["sheet"] or "").replace("''", "'"):
            new = ":".join(swap(name, "sheet") for name in old.split(":"))
            return match[0] if new == old else "'" + (match["book"] or "") + new.replace("'", "''") + "'!"
        if match["column"]:
            new = swap(old := re.sub("'(.)", r"\1", match["column"]), "cell")
            return match[0] if new == old else match[0].replace(match["column"], re.sub(r"[\[\]#']", r"'\g<0>", new))
        if len(match["number"] or "") > 4:
            return cached(match[0], swap)
        return identifier(match[0], swap) if match["name"] else match[0]

    return _FORMULA.sub(token, value)


def is_constant(value: str) -> bool:
    """Return whether a formula refers to nothing, as DATE(1984,3,9)."""
    return not any(match["range"] or match["name"] or match["column"] for match in _FORMULA.finditer(value))


def field(value: str, swap: Swap) -> str:
    """The code of a Word field, such as HYPERLINK "mailto:ann@example.org"."""

    def token(match: re.Match[str]) -> str:
        data = match["string"] or match["words"]
        if not data:
            return match[0]
        syntax = link if re.match("(?i)https?:|mailto:|tel:", data) else identifier if data.isidentifier() else text
        return match[0].replace(data, syntax(data, swap).replace('"', "'"))

    return _FIELD.sub(token, value)


def page_header(value: str, swap: Swap) -> str:
    """A sheet's header or footer, in which & starts a code."""
    pieces = _HEADER_CODE.split(value.replace("&&", "\0"))
    pieces[::2] = (swap(piece.replace("\0", "&")).replace("&", "&&") for piece in pieces[::2])
    return "".join(pieces).replace("\0", "&&")


def number_format(value: str, swap: Swap) -> str:
    return re.sub(r'"([^"]*)"', lambda match: '"' + swap(match[1]).replace('"', "") + '"', value)
