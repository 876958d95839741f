"""Reading a value through its escapes, and writing its surrogate with the same ones."""

import re
import unicodedata
from html.entities import codepoint2name
from urllib.parse import quote

from spacy_pii.lang.vocabulary import VOWEL_SIGNS
from spacy_pii.text.folding import Folded, fold

# A value has lost the quotes that tell how deep in JSON it stood. CORP\\nick is a login, not two lines.
_NESTED_ESCAPE = re.compile(r"(?![A-Z][A-Z\d-]+\\)[^\\]*+(\\{8}|\\{4}|\\{2})(?:u[\da-fA-F]{4}|[rn])")
_VOWEL = re.compile(f"[{VOWEL_SIGNS}]")
_NATIVE_DIGIT = re.compile("[٠-٩۰-۹०-९]")


def plain(raw: str) -> str:
    """The value without escapes and look-alikes, and without the marks that would outlive the letters under them."""
    if raw.isascii() and "%" not in raw and "\\" not in raw and "\x1b" not in raw and "&" not in raw:
        return raw
    chars = _fold_value(raw).text
    return "".join([char for char in chars if unicodedata.category(char)[0] != "M" or _VOWEL.match(char)])


def _fold_value(raw: str) -> Folded:
    nested = _NESTED_ESCAPE.match(raw)
    return fold(raw, len(nested[1]) if nested else 1)


def escape_like(raw: str, new: str) -> str:
    r"""Write each sign of `new` as the original wrote it, and letters beyond ASCII in the original's style.

    >>> escape_like("Jos%C3%A9%20Ruiz", "Iván Soto"), escape_like(r"Jos\u00e9", "Iván")
    ('Iv%C3%A1n%20Soto', 'Iv\\u00e1n')
    """
    folded = _fold_value(raw)
    spellings: dict[str, list[str]] = {}
    style = ""
    for i, char in enumerate(folded.text):
        spelling = raw[slice(*folded.span(i, i + 1))]
        if spelling != char and re.match(r"%|\\+[ux]" if char.isascii() else r"[%&]|\\+[ux]", spelling):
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
            pieces.append(_escaped(char, style))
        else:
            pieces.append(char)
    if digit := _NATIVE_DIGIT.search(raw):  # Arabic and Devanagari digits stay such
        zero = ord(digit[0]) - int(digit[0])
        pieces = [chr(zero + int(piece)) if len(piece) == 1 and piece.isdecimal() else piece for piece in pieces]
    return "".join(pieces)


def _escaped(char: str, style: str) -> str:
    """Write a character as an entity or a backslash escape, whichever `style` is."""
    if style[0] == "&":
        name = None if "#" in style else codepoint2name.get(ord(char))
        return style[: style.rfind(";", 0, -1) + 1 or 1] + (f"{name};" if name else f"#{ord(char)};")
    lead = style[: len(style) - len(style.lstrip("\\"))]
    units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2)
    units = units.upper() if re.search("[A-F]", style) else units
    if style[len(lead)] == "x" and ord(char) < 256:
        return f"{lead}x{units[2:]}"
    return "".join(f"{lead}u{unit}" for unit in units.split())
