"""Reading a value through its escapes, and writing its surrogate with the same ones."""

import html
import re
import unicodedata
from urllib.parse import quote

from spacy_pii.text.folding import fold

_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});")


def plain(raw: str) -> str:
    """The value without escapes and look-alikes, and without the marks that would outlive the letters under them."""
    if raw.isascii() and "%" not in raw and "\\" not in raw and "\x1b" not in raw:
        return raw
    return "".join([char for char in fold(raw).text if unicodedata.category(char)[0] != "M"])


def escape_like(raw: str, new: str) -> str:
    r"""Write each sign of `new` as the original wrote it, and letters beyond ASCII in the original's style.

    >>> escape_like("Jos%C3%A9%20Ruiz", "Iván Soto"), escape_like(r"Jos\u00e9", "Iván")
    ('Iv%C3%A1n%20Soto', 'Iv\\u00e1n')
    """
    folded = fold(raw)
    spellings: dict[str, list[str]] = {}
    style = ""
    for i, char in enumerate(folded.text):
        spelling = raw[slice(*folded.span(i, i + 1))]
        if spelling != char and spelling[0] in "%\\" and (spelling[0] == "%" or spelling[1] in "ux"):
            style = spelling
        if not char.isalnum():
            spellings.setdefault(char, []).append(spelling)
    seen = dict.fromkeys(spellings, 0)
    # Without the invisible character before it, a leading "=" would make a formula of a cell.
    pieces = [raw[0]] if new.startswith(tuple("=+-@")) and not plain(raw[0]) else []
    for char in new:
        if char in spellings:
            pieces.append(spellings[char][min(seen[char], len(spellings[char]) - 1)])
            seen[char] += 1
        elif style.startswith("%") and (char == " " or not char.isascii()):
            pieces.append(quote(char))
        elif style and not char.isascii():
            code = f"{ord(char):04X}" if re.search("[A-F]", style) else f"{ord(char):04x}"
            pieces.append(f"\\x{code[2:]}" if style[1] == "x" and ord(char) < 256 else f"\\u{code}")
        else:
            pieces.append(char)
    return "".join(pieces)


def without_entities(value: str) -> str:
    """The value with a character for each HTML entity."""
    return _ENTITY.sub(_character, value) if "&" in value else value


def entities_like(value: str, new: str) -> str:
    """Write each sign of `new` as `value` wrote it: as an HTML entity or as itself.

    >>> entities_like("?x=1&amp;y=2&z=3", "?x=6&y=9&z=4")
    '?x=6&amp;y=9&z=4'
    """
    if "&" not in value:
        return new
    spellings: dict[str, list[str]] = {}
    for match in re.finditer(rf"{_ENTITY.pattern}|\W", value):
        char = _character(match) if match[1] else match[0]
        if not char.isalnum():
            spellings.setdefault(char, []).append(match[0])
    unused = {char: iter(written) for char, written in spellings.items()}
    return "".join(next(unused[char], spellings[char][-1]) if char in unused else char for char in new)


def _character(entity: re.Match[str]) -> str:
    char = plain(html.unescape(f"&{entity[1]};"))
    return char if len(char) == 1 else entity[0]
