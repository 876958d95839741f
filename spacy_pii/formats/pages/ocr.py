"""Read the words in an image with Tesseract."""

import io
import os
import shutil
import subprocess
from functools import lru_cache

import numpy as np
from PIL import Image

from spacy_pii.formats.pages.layout import PageError, Word
from spacy_pii.formats.pages.painting import erase

#: Tesseract's confidence, of 100, below which a word counts as illegible.
_MIN_CONFIDENCE = 50
#: The share of a page's characters that must be in legible words.
_MIN_LEGIBLE = 0.8
_SECONDS = 300
#: Tesseract's modes of page segmentation.
_BLOCKS, _SCATTERED = "3", "11"
#: A square of this side holds a few letters, and they have more than so many corner pixels.
_SQUARE, _MIN_CORNERS = 64, 50


class IllegibleError(PageError):
    """Too little of a scan can be read."""


def read_scan(image: Image.Image) -> list[Word]:
    """Return the words of a page that may lie on any of its sides."""
    image = image.convert("L")
    for angle in (0, 90, 270, 180):
        words = recognize(image, angle)
        legible = sum(len(word.text) for word in words if word.is_legible)
        if legible and legible >= _MIN_LEGIBLE * sum(len(word.text) for word in words):
            return words + read_rest(image, words, angle)
        if not words and not _may_hold_letters(image, contrast=20):
            return []
    raise IllegibleError("cannot be read well enough. Scan it at 300 dpi, and install Tesseract's language for it.")


def read_rest(image: Image.Image, words: list[Word], angle: int = 0) -> list[Word]:
    """Return what the image shows beside these words, such as a stamp, or letters that are drawn as shapes."""
    rest = image.convert("L")
    erase(rest, words)
    return recognize(rest, angle, _SCATTERED) if _may_hold_letters(rest) else []


def recognize(image: Image.Image, angle: int = 0, mode: str = _BLOCKS) -> list[Word]:
    """Run Tesseract once, for text that runs at this angle. Words that run across it are illegible."""
    upright, data = image.convert("L").rotate(-angle, expand=True), io.BytesIO()
    zoom = 2 if max(image.size) < 2000 else 1  # the letters of a screenshot or a fax are too small for it
    upright.resize((upright.width * zoom, upright.height * zoom), Image.Resampling.BICUBIC).save(data, "PPM")
    table = _tesseract("stdin", "stdout", "-l", _languages(), "--psm", mode, "tsv", data=data.getvalue())
    rows = [row for row in (line.split("\t") for line in table.split("\n")[1:]) if len(row) == 12 and row[11].strip()]
    words = []
    for number, row in enumerate(rows, 1):
        x, y, width, height = map(int, row[6:10])
        box, size = (x // zoom, y // zoom, -(-(x + width) // zoom), -(-(y + height) // zoom)), upright.size
        for _ in range(angle // 90):
            box, size = (box[1], size[0] - box[2], box[3], size[0] - box[0]), (size[1], size[0])
        text, is_last = row[11].strip(), number == len(rows) or rows[number][2:5] != row[2:5]
        is_legible = float(row[10]) >= _MIN_CONFIDENCE and (len(text) < 4 or height < 1.5 * width)
        if is_legible or len(text) > 1:  # a lone mark is a speck or a piece of a rule
            words.append(Word(text, box, "\n" if is_last else " ", angle, is_legible))
    return words


def _may_hold_letters(image: Image.Image, contrast: int = 40) -> bool:
    """Return whether some spot is rich in corners and curves, as text is and the rules of a table are not."""
    corners = np.abs(np.diff(np.diff(np.asarray(image, np.int16), axis=0), axis=1)) > contrast
    rows, columns = np.nonzero(corners)
    return bool(np.bincount(rows // _SQUARE * image.width + columns // _SQUARE, minlength=1).max() > _MIN_CORNERS)


@lru_cache(1)
def _languages() -> str:
    return "+".join(name for name in _tesseract("--list-langs").splitlines()[1:] if name != "osd")


def _tesseract(*arguments: str, data: bytes = b"") -> str:
    if not (program := shutil.which("tesseract")):
        raise PageError("shows a scan or a drawing, which needs Tesseract. Install it: apt install tesseract-ocr")
    env = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads slow it down on a busy machine
    try:
        run = subprocess.run(
            [program, *arguments], input=data, capture_output=True, check=True, timeout=_SECONDS, env=env
        )
    except subprocess.TimeoutExpired:
        raise PageError(f"took Tesseract more than {_SECONDS} seconds. Save it at a smaller size.") from None
    except subprocess.CalledProcessError:
        raise PageError("made Tesseract fail. Check that `tesseract --list-langs` lists a language.") from None
    return run.stdout.decode(errors="replace")
