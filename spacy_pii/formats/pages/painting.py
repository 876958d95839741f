"""Paint over words in the image of a page, and draw their replacements."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import numpy as np
import regex
from PIL import Image, ImageDraw, ImageFont, features

from spacy_pii.formats.pages.layout import Box, Patch, Word

GREY = "#c8c8c8"
#: Smoothing and compression spread a letter by so many pixels past its box.
_MARGIN = 2
_FONT_SIZE = 96
#: A replacement is drawn in the first of these that is installed and has all its letters.
_FONTS = (
    *("LiberationSans-Regular.ttf", "Arial.ttf", "arial.ttf", "DejaVuSans.ttf"),
    *("NotoSansCJK-Regular.ttc", "NotoSansArabic-Regular.ttf", "NotoSansDevanagari-Regular.ttf", "FreeSerif.ttf"),
    *("Arial Unicode.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf"),
)
#: Without Raqm, Pillow draws these letters unjoined and in the wrong order.
_SHAPED = regex.compile(r"[\p{Arabic}\p{Hebrew}\p{Devanagari}]")


def paint(image: Image.Image, items: Sequence[Word | Patch], left_out: Counter[str]) -> list[Word]:
    """Draw the patches, put a grey box on each illegible word, and return the words that the page now shows."""
    patches = [item for item in items if isinstance(item, Patch)]
    erase(image, (patch.old for patch in patches))
    for item in items:
        if isinstance(item, Word) and not item.is_legible:
            image.paste(GREY, _widened(item.box))
    for patch in patches:
        if patch.new and (font := _font_for(patch.new)):
            _draw(image, patch, font)
        elif patch.new:
            image.paste(GREY, _widened(patch.old.box))
            left_out["replacements without a font"] += 1
    words = (item.old._replace(text=item.new) if isinstance(item, Patch) else item for item in items)
    return [word for word in words if word.text and word.is_legible]


def erase(image: Image.Image, words: Iterable[Word]) -> None:
    """Fill the box of each word with the colour around it."""
    for word in words:
        box = _widened(word.box)
        inside = max(box[0], 0), max(box[1], 0), max(min(box[2], image.width), 1), max(min(box[3], image.height), 1)
        if inside[0] < inside[2] and inside[1] < inside[3]:
            pixels = np.atleast_3d(np.asarray(image.crop(inside)))
            border = np.sort(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
            image.paste(tuple(border[len(border) // 2].tolist()), box)


def _widened(box: Box) -> Box:
    return box[0] - _MARGIN, box[1] - _MARGIN, box[2] + _MARGIN, box[3] + _MARGIN


def _draw(image: Image.Image, patch: Patch, font: Any) -> None:
    """Write at the size and on the baseline of the old text, narrowed if the new text is longer."""
    (left, top, right, bottom), angle = patch.old.box, patch.old.angle
    width, height = (bottom - top, right - left) if angle % 180 else (right - left, bottom - top)
    _, old_top, _, old_bottom = font.getbbox(patch.old.text)
    scale = height / max(old_bottom - old_top, _FONT_SIZE / 2)
    # The old text's middle is the mask's middle, so that the mask can be turned.
    mask = Image.new("L", (max(round(font.getlength(patch.new)), round(width / max(scale, 0.01)), 1), 2 * _FONT_SIZE))
    ImageDraw.Draw(mask).text((0, _FONT_SIZE - (old_top + old_bottom) / 2), patch.new, fill=255, font=font)
    size = max(width, 1), max(round(mask.height * scale), 1)
    mask = mask.resize(size, Image.Resampling.LANCZOS).rotate(angle, expand=True)
    is_dark = np.asarray(image.crop(patch.old.box).convert("L")).mean() < 110
    corner = (left + right - mask.width) // 2, (top + bottom - mask.height) // 2
    image.paste("white" if is_dark else "black", corner, mask)


def _font_for(text: str) -> Any:
    if _SHAPED.search(text) and not features.check("raqm"):
        return None
    fonts = filter(None, map(_font, [*_FONTS, None]))
    return next((font for font in fonts if all(_has_letter(font, each) for each in text)), None)


@cache
def _font(name: str | None) -> Any:
    """Return an installed font, or Pillow's own."""
    with suppress(OSError):
        return ImageFont.truetype(name, _FONT_SIZE) if name else ImageFont.load_default(_FONT_SIZE)
    return None


@lru_cache(4096)
def _has_letter(font: Any, letter: str) -> bool:
    """A font draws a letter that it lacks as it draws a code that is no character."""
    return letter.isspace() or bytes(font.getmask(letter)) != bytes(font.getmask("\uffff"))
