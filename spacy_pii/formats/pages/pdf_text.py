"""The words of a PDF page's own text, with their places in its image."""

import ctypes
import math
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw
import regex

from spacy_pii.findings import PART_SIZE
from spacy_pii.formats.pages.layout import UNSPACED, PageError, Word

UNKNOWN = "\ufffd"
#: PDFium's mark for a hyphen at the end of a line.
_HYPHEN = "\x02"
_NO_LETTER = regex.compile(r"[\p{Co}\p{Cn}\p{Cs}\p{Cc}--\s]", regex.V1)
_WORD = regex.compile(rf"([{UNSPACED}]|[^\s{_HYPHEN}{UNSPACED}]+{_HYPHEN}?)([\s{_HYPHEN}]*)")


def is_invisible(text_object: object) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(text_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def read_words(page: pdfium.PdfPage, size: tuple[int, int]) -> Iterator[tuple[Word, bool]]:
    """Yield each word and whether it is drawn. A word is illegible if its font does not say what its letters are."""
    text_page, to_pixels, matrix = page.get_textpage(), _to_pixels(page, size), raw.FS_MATRIX()
    if (count := text_page.count_chars()) > PART_SIZE:
        raise PageError(f"has more than {PART_SIZE:,} characters. Convert it to text.")
    for match in _WORD.finditer("".join(_character(text_page, index) for index in range(count))):
        indices = range(*match.span(1))
        left, bottom, right, top = zip(*map(text_page.get_charbox, indices), strict=True)
        x0, y0, x1, y1 = to_pixels.on_rect(min(left), min(bottom), max(right), max(top))
        raw.FPDFText_GetMatrix(text_page, indices[0], ctypes.byref(matrix))
        direction = pdfium.PdfMatrix.from_raw(matrix).multiply(to_pixels)
        angle = round(math.atan2(-direction.b, direction.a) / (math.pi / 2)) % 4 * 90
        box = max(int(x0), 0), max(int(y0), 0), min(math.ceil(x1), size[0]), min(math.ceil(y1), size[1])
        text, gap = match[1].rstrip(_HYPHEN), "\n" if "\n" in match[2] else " " if match[2] else ""
        is_drawn = not all(is_invisible(raw.FPDFText_GetTextObject(text_page, index)) for index in indices)
        yield Word(text, box, gap, angle, is_legible=text.count(UNKNOWN) < 2), is_drawn


def _character(text_page: pdfium.PdfTextPage, index: int) -> str:
    character = chr(min(raw.FPDFText_GetUnicode(text_page, index), 0x10FFFF))
    if raw.FPDFText_IsHyphen(text_page, index) == 1:
        return _HYPHEN
    is_unknown = _NO_LETTER.match(character) or raw.FPDFText_HasUnicodeMapError(text_page, index) == 1
    return UNKNOWN if is_unknown else character


def _to_pixels(page: pdfium.PdfPage, size: tuple[int, int]) -> pdfium.PdfMatrix:
    """Return the map from the page's coordinates, which ignore its rotation and its crop, to pixels."""
    left, bottom, right, top = page.get_bbox()
    unit = pdfium.PdfMatrix().translate(-left, -bottom).scale(1 / (right - left), 1 / (top - bottom))
    turned = unit.translate(-0.5, -0.5).rotate(page.get_rotation()).scale(1, -1).translate(0.5, 0.5)
    return turned.scale(*size)
