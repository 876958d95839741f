"""Tell a scan or a screenshot from a photo."""

import numpy as np
from PIL import Image

from spacy_pii.formats.pages.layout import Word
from spacy_pii.formats.pages.ocr import IllegibleError, Ocr

#: A picture with so many words is neither a photo nor a background.
_SCAN_WORDS = 30


def read_unless_photo(
    image: Image.Image, ocr: Ocr, *, keep_pictures: bool, has_text: bool = False
) -> list[Word] | None:
    """Return the words of a picture, or None if it is a photo, or the background of a page that `has_text`."""
    try:
        words = ocr.read_scan(image)
    except IllegibleError as error:
        # Tesseract sees a word or two in many a photo. What would be kept is refused on either sign of a document.
        signs = error.words >= _SCAN_WORDS, error.words > 0 and is_paper(image)
        if not has_text and (any(signs) if keep_pictures else all(signs)):
            raise
        return None
    if len(words) >= _SCAN_WORDS:
        return words
    return words if not has_text and (keep_pictures or is_paper(image) or (words and _is_screen(image))) else None


def is_paper(image: Image.Image) -> bool:
    """Return whether nearly all of an image has one light tone."""
    tone, share = _background(image, 48)
    return tone > 128 and share > 0.8


def _is_screen(image: Image.Image) -> bool:
    """Return whether most of an image has exactly one tone, as a terminal has and a night sky has not."""
    return _background(image, 2)[1] > 0.7


def _background(image: Image.Image, tolerance: int) -> tuple[float, float]:
    """Return the median tone, and the share of the image that is near it."""
    pixels = np.asarray(image.convert("L").reduce(4), np.int16)
    tone = float(np.median(pixels))
    return tone, float(np.mean(np.abs(pixels - tone) < tolerance))
