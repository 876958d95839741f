"""Write a new PDF of images under invisible text (ISO 32000-1), one page at a time.

The libraries that write PDF hold every page in memory until the end.
"""

import io
import unicodedata
import zlib
from collections.abc import Iterable
from typing import BinaryIO

from PIL import Image, ImageChops

from spacy_pii.formats.pages.layout import Word

_CATALOG, _PAGES, _FONT, _GLYPHS, _DESCRIPTOR, _UNICODE = range(1, 7)
#: The font has no shapes. A character's code is its Unicode number, and all are half an em wide.
_FONT_OBJECTS = {
    _FONT: f"/Type/Font/Subtype/Type0/BaseFont/Invisible/Encoding/Identity-H/DescendantFonts[{_GLYPHS} 0 R]"
    f"/ToUnicode {_UNICODE} 0 R",
    _GLYPHS: f"/Type/Font/Subtype/CIDFontType2/BaseFont/Invisible/DW 500/FontDescriptor {_DESCRIPTOR} 0 R"
    "/CIDToGIDMap/Identity/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>",
    _DESCRIPTOR: "/Type/FontDescriptor/FontName/Invisible/Flags 5/FontBBox[0 0 500 1000]/ItalicAngle 0"
    "/Ascent 1000/Descent 0/CapHeight 1000/StemV 80",
}
_TO_UNICODE = (
    "/CIDInit/ProcSet findresource begin 12 dict begin begincmap/CMapName/Unicode def/CMapType 2 def\n"
    "1 begincodespacerange<0000><FFFF>endcodespacerange\n"
    + "".join(f"1 beginbfrange<{n:02X}00><{n:02X}FF><{n:02X}00>endbfrange\n" for n in range(256) if n >> 3 != 0x1B)
    + "endcmap CMapName currentdict/CMap defineresource pop end end"
)


class PdfWriter:
    def __init__(self, target: BinaryIO) -> None:
        self._target, self._start = target, target.tell()
        self._offsets: dict[int, int] = {}
        self._pages: list[int] = []
        target.write(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
        self._put(_CATALOG, f"/Type/Catalog/Pages {_PAGES} 0 R")
        for number, entries in _FONT_OBJECTS.items():
            self._put(number, entries)
        self._put(_UNICODE, "/Filter/FlateDecode", zlib.compress(_TO_UNICODE.encode()))

    def add(self, image: Image.Image, size: tuple[float, float], words: Iterable[Word], *, is_scan: bool) -> None:
        """Add a page of `size` points."""
        page = _UNICODE + 1 + 3 * len(self._pages)
        self._pages.append(page)
        self._put(
            page,
            f"/Type/Page/Parent {_PAGES} 0 R/MediaBox[0 0 {size[0]:.3f} {size[1]:.3f}]/Contents {page + 1} 0 R"
            f"/Resources<</Font<</F {_FONT} 0 R>>/XObject<</I {page + 2} 0 R>>>>",
        )
        content = (
            f"{size[0] / image.width:.6f} 0 0 {size[1] / image.height:.6f} 0 0 cm\n"
            f"q {image.width} 0 0 {image.height} 0 0 cm/I Do Q\nBT 3 Tr/F 1 Tf\n"
            f"{''.join(_shown(word, image.height) for word in words)}ET"
        )
        self._put(page + 1, "/Filter/FlateDecode", zlib.compress(content.encode()))
        self._put(page + 2, *_encoded(image, is_scan))

    def finish(self) -> None:
        self._put(_PAGES, f"/Type/Pages/Count {len(self._pages)}/Kids[{' '.join(f'{n} 0 R' for n in self._pages)}]")
        size, start = len(self._offsets) + 1, self._target.tell() - self._start
        table = "".join(f"{offset:010} 00000 n \n" for _, offset in sorted(self._offsets.items()))
        trailer = f"trailer\n<</Size {size}/Root {_CATALOG} 0 R>>\nstartxref\n{start}\n%%EOF\n"
        self._target.write(f"xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode())

    def _put(self, number: int, entries: str, data: bytes | None = None) -> None:
        self._offsets[number] = self._target.tell() - self._start
        rest = b">>" if data is None else b"/Length %d>>\nstream\n%b\nendstream" % (len(data), data)
        self._target.write(b"%d 0 obj\n<<%b%b\nendobj\n" % (number, entries.encode(), rest))


def _encoded(image: Image.Image, is_scan: bool) -> tuple[str, bytes]:
    red, green, blue = image.split()
    if not (ImageChops.difference(red, green).getbbox() or ImageChops.difference(red, blue).getbbox()):
        image = red
    entries = f"/Type/XObject/Subtype/Image/Width {image.width}/Height {image.height}/BitsPerComponent 8"
    entries += "/ColorSpace/DeviceGray" if image.mode == "L" else "/ColorSpace/DeviceRGB"
    if not is_scan:
        return entries + "/Filter/FlateDecode", zlib.compress(image.tobytes(), 3)
    image.save(data := io.BytesIO(), "JPEG", quality=75)
    return entries + "/Filter/DCTDecode", data.getvalue()


def _shown(word: Word, page_height: int) -> str:
    """Return the operators that stretch a word over its box."""
    left, top, right, bottom = word.box
    width, height, top, bottom = right - left, bottom - top, page_height - top, page_height - bottom
    text = "".join(each if each <= "\uffff" else "\ufffd" for each in word.text)
    if any(unicodedata.bidirectional(each) in ("R", "AL") for each in text):  # a PDF holds letters left to right
        text = text[::-1]
    step = 2 / len(text)
    matrix = {
        0: (width * step, 0, 0, height, left, bottom),
        90: (0, height * step, -width, 0, right, bottom),
        180: (-width * step, 0, 0, -height, right, top),
        270: (0, -height * step, width, 0, left, top),
    }[word.angle]
    codes = (text + " " * bool(word.gap)).encode("utf-16-be", "replace").hex()
    return f"{' '.join(f'{value:.2f}' for value in matrix)} Tm<{codes}>Tj\n"
