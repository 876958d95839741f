"""Render the pages of a PDF, and find every word that they show."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from spacy_pii.formats.pages.layout import Layout, PageError, Word, check_pixels
from spacy_pii.formats.pages.ocr import IllegibleError, Ocr
from spacy_pii.formats.pages.painting import GREY
from spacy_pii.formats.pages.pdf_text import is_invisible, read_words
from spacy_pii.formats.pages.photos import read_unless_photo

#: A poster gets fewer dots per inch, so that its longer side has at most so many pixels.
_DPI, _MIN_DPI, _MAX_SIDE = 200, 100, 6600
#: The longer side of a scan in pixels: 200 to 300 dpi for Letter. Scanners often give a page a wrong size.
_MIN_SCAN_SIDE, _MAX_SCAN_SIDE = 2200, 3300
#: A page is a scan if pictures cover more of it than the first share, and the text on them less than the second.
_SCAN_PICTURES, _SCAN_TEXT = 0.5, 0.02
_MAX_DEPTH = 64


class PdfReader:
    def __init__(self, stream: BinaryIO, ocr: Ocr, *, keep_pictures: bool) -> None:
        self._stream, self._ocr, self._keep_pictures = stream, ocr, keep_pictures
        with self._document() as document:
            if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
                raise PageError("is an XFA form, whose pages cannot be drawn. Print it to a new PDF.")
            self.count = len(document)
            has_bookmarks = bool(raw.FPDFBookmark_GetFirstChild(document, None))
            others = has_bookmarks + any(document.get_metadata_dict().values())
            self.left_out = Counter({"attachments": document.count_attachments(), "other parts": others})

    def layout(self, index: int) -> Layout:
        with self._page(index) as (page, left_out):
            pictures, text = _coverage(page)
            may_be_scan = pictures > _SCAN_PICTURES and text < _SCAN_TEXT
            if may_be_scan and (scanned := self._read_scan(page, has_text=bool(text))) is not None:
                return Layout(scanned, True, left_out)
        with self._page(index) as (page, left_out):  # anew, since PDFium keeps the pictures that it has drawn
            left_out["pictures"] += self._grey_pictures(page)
            image = _render(page, is_scan=False).convert("L")
            words = []
            for word, is_drawn in read_words(page, image.size):
                if is_drawn and _shows(image, word):
                    words.append(word)
                    continue
                left_out["hidden words"] += 1
                if words and words[-1].gap != "\n":
                    words[-1] = words[-1]._replace(gap=word.gap or " ")
        if (illegible := sum(not word.is_legible for word in words)) > len(words) / 5:
            try:
                return Layout(self._ocr.read_scan(image), False, left_out)
            except IllegibleError:
                if illegible > len(words) / 2:
                    raise
        if words:
            words[-1] = words[-1]._replace(gap="\n")
        # What Tesseract cannot read here is a drawing, which stays.
        drawn = [word for word in self._ocr.read_rest(image, words) if word.is_legible]
        return Layout(words + drawn, False, left_out)

    def _read_scan(self, page: pdfium.PdfPage, *, has_text: bool) -> list[Word] | None:
        """Return the words of a page that pictures cover, or None if they are a photo or a background."""
        image = _render(page, is_scan=True)
        return read_unless_photo(image, self._ocr, keep_pictures=self._keep_pictures, has_text=has_text)

    def render(self, index: int, *, is_scan: bool) -> tuple[Image.Image, tuple[float, float]]:
        """Return the image that `layout` has read, and its size in points."""
        with self._page(index) as (page, _):
            if not is_scan:
                self._grey_pictures(page)
            return _render(page, is_scan=is_scan), page.get_size()

    def text(self, index: int) -> str:
        with self._document() as document:
            return str(document[index].get_textpage().get_text_range())

    @contextmanager
    def _document(self) -> Iterator[pdfium.PdfDocument]:
        """Open the file anew for each page, since PDFium keeps in memory all that it has parsed."""
        try:
            with closing(pdfium.PdfDocument(self._stream)) as document:
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise PageError("is encrypted. Open it with its password, and save a copy without one.") from None
            raise PageError("is damaged, or is not a PDF. Open it in a viewer, and print it to a new PDF.") from None

    @contextmanager
    def _page(self, index: int) -> Iterator[tuple[pdfium.PdfPage, Counter[str]]]:
        """Yield a page whose form values and visible annotations have become part of its content."""
        with self._document() as document:
            document.init_forms()
            page, left_out = document[index], Counter[str]()
            if count := raw.FPDFPage_GetAnnotCount(page):
                for number in reversed(range(count)):
                    annotation = raw.FPDFPage_GetAnnot(page, number)
                    kind = raw.FPDFAnnot_GetSubtype(annotation)
                    raw.FPDFPage_CloseAnnot(annotation)
                    if kind == raw.FPDF_ANNOT_INK and not self._keep_pictures:  # often a signature
                        raw.FPDFPage_RemoveAnnot(page, number)
                        left_out["pictures"] += 1
                    elif kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_POPUP):
                        left_out["attachments" if kind == raw.FPDF_ANNOT_FILEATTACHMENT else "annotations"] += 1
                page.render(scale=16 / max(page.get_size()))  # makes the appearances that the file lacks
                page.set_mediabox(*page.get_bbox())  # flattening forgets a size that the page inherits
                page.set_cropbox(*page.get_bbox())
                if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_FAIL:
                    raise pdfium.PdfiumError("Failed to flatten.")
                page.close()
                page = document[index]
            yield page, left_out

    def _grey_pictures(self, page: pdfium.PdfPage) -> int:
        """Put grey in the place of each picture, under whatever is drawn on it, and return their number."""
        pictures = [] if self._keep_pictures else list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], _MAX_DEPTH))
        for picture in pictures:
            check_pixels(*picture.get_px_size())
            if np.median(picture.get_bitmap(render=True, scale_to_original=False).to_numpy()[..., -1]) < 255:
                raw.FPDFPageObj_SetBlendMode(picture, b"Darken")  # a watermark must not hide the text under it
            picture.set_bitmap(pdfium.PdfBitmap.from_pil(Image.new("RGB", (1, 1), GREY)))
        return len(pictures)


def _render(page: pdfium.PdfPage, *, is_scan: bool) -> Image.Image:
    width, height = page.get_size()
    sizes = [picture.get_px_size() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], _MAX_DEPTH)]
    if is_scan:  # Tesseract reads worse what has been enlarged more than it needs
        scale = min(max([_MIN_SCAN_SIDE, *map(max, sizes)]), _MAX_SCAN_SIDE) / max(width, height)
    else:
        scale = max(min(_DPI / 72, _MAX_SIDE / max(width, height)), _MIN_DPI / 72)
    for size in [*sizes, (width * scale, height * scale)]:
        check_pixels(*size)
    # An annotation that has not become content has not been read, so it is not drawn.
    image: Image.Image = page.render(scale=scale, draw_annots=False, may_draw_forms=False).to_pil()
    return image.convert("RGB")


def _coverage(page: pdfium.PdfPage) -> tuple[float, float]:
    """Return the shares of the page that are covered by pictures, and by visible text in front of them."""
    pictures = text = 0.0
    for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_TEXT], _MAX_DEPTH):
        box, inner = item.get_bounds(), item
        while inner := inner.container:
            box = inner.get_matrix().on_rect(*box)
        share = (box[2] - box[0]) * (box[3] - box[1]) / (page.get_width() * page.get_height())
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictures, text = pictures + share, 0 if share > _SCAN_PICTURES else text
        elif not is_invisible(item):
            text += share
    return pictures, text


def _shows(image: Image.Image, word: Word) -> bool:
    """Return whether a word leaves any trace: it may be off the page, white on white, or under a black bar."""
    left, top, right, bottom = word.box
    if left >= right or top >= bottom:
        return False
    darkest, lightest = image.crop((left, max(top - 1, 0), right, bottom)).getextrema()
    return darkest != lightest
