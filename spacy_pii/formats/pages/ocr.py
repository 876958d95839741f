"""Read the words in an image with Tesseract."""

import io
import os
import shutil
import subprocess
from functools import cached_property

import numpy as np
import regex
from PIL import Image

from spacy_pii.formats.pages.layout import UNSPACED, PageError, Word
from spacy_pii.formats.pages.painting import erase
from spacy_pii.lang import language

#: Tesseract's confidence, of 100, below which a word counts as illegible.
_MIN_CONFIDENCE = 50
#: The share of a page's characters that must be in legible words.
_MIN_LEGIBLE = 0.8
_SECONDS = 300
#: Tesseract's modes of page segmentation.
_BLOCKS, _SCATTERED = "3", "11"
#: A square of this side holds a few letters, and they have more than so many corner pixels.
_SQUARE, _MIN_CORNERS = 64, 50
_UNSPACED_PAIR = regex.compile(rf"[{UNSPACED}]{{2}}")


class IllegibleError(PageError):
    """Too little of a scan can be read. `words` is the most that Tesseract saw in it, legible or not."""

    words = 0


class Ocr:
    """Tesseract for one language and English, in which addresses are written, or else for all that are installed."""

    def __init__(self, lang: str | None) -> None:
        self._language = language(lang) if lang else None

    def read_scan(self, image: Image.Image) -> list[Word]:
        """Return the words of a page that may lie on any of its sides."""
        image, most = image.convert("L"), 0
        for angle in (0, 90, 270, 180):
            words = self.recognize(image, angle)
            legible = sum(len(word.text) for word in words if word.is_legible)
            if legible and legible >= _MIN_LEGIBLE * sum(len(word.text) for word in words):
                return _doubt_numbers(words, image.size) + self.read_rest(image, words, angle)
            if not words and not _may_hold_letters(image, contrast=20):
                return []
            most = max(most, len(words))
        missing = self._missing() if self._language else "Tesseract's language for it."
        advice = f", and install {missing}" if missing else "."
        error = IllegibleError(f"cannot be read well enough. Scan it at 300 dpi{advice}")
        error.words = most
        raise error

    def read_rest(self, image: Image.Image, words: list[Word], angle: int = 0) -> list[Word]:
        """Return what the image shows beside these words, such as a stamp, or letters that are drawn as shapes."""
        rest = image.convert("L")
        erase(rest, words)
        return self.recognize(rest, angle, _SCATTERED) if _may_hold_letters(rest) else []

    def recognize(self, image: Image.Image, angle: int = 0, mode: str = _BLOCKS) -> list[Word]:
        """Run Tesseract once, for text that runs at this angle. Words that run across it are illegible."""
        upright, data = image.convert("L").rotate(-angle, expand=True), io.BytesIO()
        zoom = 2 if max(image.size) < 2000 else 1  # the letters of a screenshot or a fax are too small for it
        upright.resize((upright.width * zoom, upright.height * zoom), Image.Resampling.BICUBIC).save(data, "PPM")
        table = _tesseract("stdin", "stdout", "-l", self._names(), "--psm", mode, "tsv", data=data.getvalue())
        lines = (line.split("\t") for line in table.split("\n")[1:])
        rows = [row for row in lines if len(row) == 12 and row[11].strip()]
        words = []
        for number, row in enumerate(rows, 1):
            x, y, width, height = map(int, row[6:10])
            box, size = (x // zoom, y // zoom, -(-(x + width) // zoom), -(-(y + height) // zoom)), upright.size
            for _ in range(angle // 90):
                box, size = (box[1], size[0] - box[2], box[3], size[0] - box[0]), (size[1], size[0])
            text, is_last = row[11].strip(), number == len(rows) or rows[number][2:5] != row[2:5]
            gap = "\n" if is_last else "" if _UNSPACED_PAIR.match(text[-1] + rows[number][11]) else " "
            is_legible = float(row[10]) >= _MIN_CONFIDENCE and (len(text) < 4 or height < 1.5 * width)
            if is_legible or len(text) > 1 or _UNSPACED_PAIR.match(2 * text):  # a lone mark is a speck, or of a rule
                words.append(Word(text, box, gap, angle, is_legible))
        return words

    @cached_property
    def _installed(self) -> list[str]:
        return [name for name in _tesseract("--list-langs").splitlines()[1:] if name != "osd"]

    def _names(self) -> str:
        if self._language and not self._missing():
            return "+".join(n for n in dict.fromkeys([*self._language.tesseract, "eng"]) if n in self._installed)
        if self._language and "Latin" not in self._language.scripts:  # it would take the letters for Latin ones
            raise PageError(f"shows a scan or a drawing, which needs {self._missing()}")
        return "+".join(self._installed)

    def _missing(self) -> str:
        """Name the stated language and its Debian package, if it is not installed."""
        assert self._language
        if any(name in self._installed for name in self._language.tesseract):
            return ""
        packages = " ".join(f"tesseract-ocr-{name.replace('_', '-')}" for name in self._language.tesseract)
        return f"Tesseract's {self._language.name}: apt install {packages}"


def _doubt_numbers(words: list[Word], size: tuple[int, int]) -> list[Word]:
    """Mark as illegible the numbers that no rule can judge: the edge cuts them, or their label cannot be read.

    >>> words = [Word("Pblcy", (9, 9, 40, 19), is_legible=False), Word("B-44", (45, 9, 70, 19)),
    ...          Word("17", (80, 9, 99, 19)), Word("C-9", (170, 9, 200, 19))]
    >>> [word.text for word in _doubt_numbers(words, (200, 50)) if word.is_legible]
    ['17']
    """
    doubted = []
    for before, word in zip([None, *words], words, strict=False):
        along = 1 if word.angle % 180 else 0
        is_cut = word.box[along] <= 1 or word.box[along + 2] >= size[along] - 1
        lacks_label = before is not None and not before.is_legible and before.gap != "\n"
        is_doubted = (is_cut or lacks_label) and any(map(str.isdigit, word.text))
        doubted.append(word._replace(is_legible=False) if is_doubted else word)
    return doubted


def _may_hold_letters(image: Image.Image, contrast: int = 40) -> bool:
    """Return whether some spot is rich in corners and curves, as text is and the rules of a table are not."""
    corners = np.abs(np.diff(np.diff(np.asarray(image, np.int16), axis=0), axis=1)) > contrast
    rows, columns = np.nonzero(corners)
    return bool(np.bincount(rows // _SQUARE * image.width + columns // _SQUARE, minlength=1).max() > _MIN_CORNERS)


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
        raise PageError("made Tesseract fail. Make it smaller, or check `tesseract --list-langs`.") from None
    return run.stdout.decode(errors="replace")
