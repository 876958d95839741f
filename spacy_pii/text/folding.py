"""A plain view of a text, in which odd spaces, look-alike digits and escapes hide nothing."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from spacy_pii.findings import Finding

_SAME_LENGTH = {
    **dict.fromkeys([0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys([0x2010, 0x2011, 0x2012, 0x2013, 0x2212, 0xFE63], "-"),
    **dict.fromkeys([0x85, 0x2028, 0x2029], "\n"),
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width ASCII
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # lone surrogates, which no tokenizer accepts
    0x2019: "'",
}
_LOOK_ALIKE = re.compile(rf"[^\0-\x7f](?<=[{''.join(map(chr, _SAME_LENGTH))}\d])")
_INVISIBLE = (
    r"\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff"
    r"\U000e0000-\U000e007f"
)
_IS_INVISIBLE = re.compile(f"[{_INVISIBLE}]")
_PERCENT = "%(?:25){0,2}"  # a redirect's address is encoded once more for each hop
_HEX = "[0-9a-fA-F]"
_NEXT_BYTE = f"{_PERCENT}[89abAB]{_HEX}"
# A terminal's colour and cursor codes (ECMA-48), also as JSON and source code spell the escape character.
_TERMINAL_CODE = r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033))(?:\[[0-9;:?]{0,40}+[A-Za-z]|\(B)"
_ENTITY = r"&(?:amp;){0,3}(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});"
_MAY_SHRINK = re.compile(rf"[%&\\\x1b\u0300-\u036f{_INVISIBLE}]")
# The quote that opens a JSON string has 1, 3 or 7 backslashes if that JSON is itself in one, two or three strings.
_OPENS_STRING = re.compile(r'(?:[\[{]|"[:,]) ?(|\\|\\{3}|\\{7})(?=")')
# In C:\Users\tom\notes a backslash is a separator. In "Q:\nyes" and in JSON's C:\\Users it is an escape.
_WINDOWS_PATH = re.compile(
    rf":\\(?:(?<=\b[A-Za-z]:\\)(?![nrt/\"'\\]|u{_HEX}{{4}})|(?<=\b[C-Fc-f]:\\)(?=[a-z]{{3,30}}\\))"
    r"[^\s\"'<>|]*+(?>(?:(?: [A-Z(][\w.()-]*+){1,3}\\[^\s\"'<>|]*+)*)"
)


@dataclass(frozen=True, slots=True)
class Folded:
    """The plain view, and the way back from its offsets to the original's."""

    text: str
    _at: list[int] = field(default_factory=list)  # the offsets from which ...
    _shift: list[int] = field(default_factory=list)  # ... the original lies this much further on
    _dropped: dict[int, int] = field(default_factory=dict)  # how many invisible characters stood before an offset

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the original text of `self.text[start:end]`."""
        first = self._original(start)
        return first, max(first, self._original(end) - self._dropped.get(end, 0))

    def to_original(self, findings: Iterable[Finding], offset: int = 0) -> list[Finding]:
        """Move findings from the plain view to the original text, which starts at `offset` of a longer one."""
        if not self._at and not offset:
            return list(findings)
        return [f.at(start + offset, end + offset) for f in findings for start, end in [self.span(*f.span)]]

    def _original(self, offset: int) -> int:
        index = bisect_right(self._at, offset)
        return offset + self._shift[index - 1] if index else offset


def fold(text: str, backslashes: int = 1) -> Folded:
    r"""Decode escapes and entities, compose accents, drop invisible characters, and make look-alikes ASCII.

    `backslashes` is how many start an escape at the start of the text, which may be a piece of nested JSON.

    >>> folded = fold(r"to\njo%40example.org")
    >>> folded.text, folded.span(3, 17)
    ('to\njo@example.org', (4, 20))
    """
    pieces, at, shifts, position, shift = [], [], [], 0, 0
    dropped: dict[int, int] = {}
    for match in _shrinking(text, backslashes) if _MAY_SHRINK.search(text) else ():
        plain = _decode(match)
        if plain != match[0]:
            pieces += [text[position : match.start()], plain]
            position = match.end()
            shift += len(match[0]) - len(plain)
            at.append(position - shift)
            shifts.append(shift)
            if not plain:
                dropped[at[-1]] = dropped.get(at[-1], 0) + len(match[0])
    plain = "".join([*pieces, text[position:]])
    return Folded(plain if plain.isascii() else _LOOK_ALIKE.sub(_to_ascii, plain), at, shifts, dropped)


@cache
def _shrinks(backslashes: int) -> re.Pattern[str]:
    """What may be decoded or dropped, where an escape starts with this many backslashes."""
    lead = rf"(?:\\{{{backslashes}}}|\\)"
    return re.compile(
        rf"(?P<invisible>[{_INVISIBLE}]+|{_TERMINAL_CODE})"
        r"|(?P<marks>[^\W\d_][\u0300-\u036f]{1,4})"
        rf"|(?P<percent>{_PERCENT}(?:[0-7]{_HEX}|[cdCD]{_HEX}{_NEXT_BYTE}|[eE]{_HEX}(?:{_NEXT_BYTE}){{2}}"
        rf"|[fF][0-4](?:{_NEXT_BYTE}){{3}}))"
        rf"|(?P<entity>{_ENTITY})"
        rf"|(?P<code>{lead}(?:u[dD][89abAB]{_HEX}{{2}}{lead}u[dD][c-fC-F]{_HEX}{{2}}|u{_HEX}{{4}}|x{_HEX}{{2}}))"
        rf"|(?P<escape>\\{{{2 * backslashes - 1}}}[\"\\/]|\\{{{max(1, backslashes - 1)}}}\"|{lead}[nrt/]|\\[\"'\\])"
    )


def _at_signs(text: str, start: int, end: int, backslashes: int) -> Iterator[re.Match[str]]:
    """Try the pattern only where it can match: at a sign, or at the letter before a mark."""
    pattern = _shrinks(backslashes)
    while sign := _MAY_SHRINK.search(text, start, end):
        if match := pattern.match(text, max(start, sign.start() - 1), end) or pattern.match(text, sign.start(), end):
            yield match
        start = (match or sign).end()


def _at_each_depth(text: str, backslashes: int) -> Iterator[re.Match[str]]:
    start = 0
    for opening in _OPENS_STRING.finditer(text) if "\\\\" in text else ():
        if len(opening[1]) + 1 != backslashes:
            yield from _at_signs(text, start, opening.start(1), backslashes)
            start, backslashes = opening.start(1), len(opening[1]) + 1
    yield from _at_signs(text, start, len(text), backslashes)


def _shrinking(text: str, backslashes: int) -> Iterator[re.Match[str]]:
    """What may be decoded or dropped, except for the backslashes of Windows paths."""
    paths = _WINDOWS_PATH.finditer(text)
    path = next(paths, None)
    for match in _at_each_depth(text, backslashes):
        while path and path.end() <= match.start():
            path = next(paths, None)
        if not (path and path.start() < match.start() and match[0].startswith("\\")):
            yield match


def _to_ascii(match: re.Match[str]) -> str:
    return _SAME_LENGTH.get(ord(match[0])) or str(unicodedata.decimal(match[0]))


def _decode(match: re.Match[str]) -> str:
    """One character or none, or the match itself if it is no escape after all."""
    raw = match[0]
    match match.lastgroup:
        case "invisible":
            return ""
        case "marks":
            return unicodedata.normalize("NFC", raw)[0]
        case "escape":
            return {"n": "\n", "r": "\r", "t": "\t"}.get(raw[-1], raw[-1])
        case "entity":
            char = html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", raw))
            if len(char) != 1:
                return raw
        case "code":
            units = "".join(unit[1:].zfill(4) for unit in raw.split("\\") if unit)
            char = bytes.fromhex(units).decode("utf-16-be", errors="replace")
        case _:
            char = bytes.fromhex("".join(byte[-2:] for byte in raw.split("%")[1:])).decode(errors="replace")[0]
            # No encoder escapes letters or digits: "50%41" is arithmetic.
            if (char.isascii() and char.isalnum()) or (char < " " and char not in "\n\r\t"):
                return raw
    return "" if _IS_INVISIBLE.match(char) else char
