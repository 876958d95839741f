"""Read and write the pixels of PNG, JPEG and TIFF files, and nothing else that they hold."""

import struct
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin

from spacy_pii.formats.pages.layout import MAX_PAGES, MAX_PIXELS, PageError, check_pixels


class ImageReader:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        with self._opened() as image:
            self.kind = "JPEG" if image.format == "MPO" else str(image.format)
            frames = 1
            while frames <= MAX_PAGES and _has_frame(image, frames):
                frames += 1
            self.count = frames if self.kind == "TIFF" else 1
            has_metadata = self.kind == "TIFF" or bool(image.info.keys() & {"exif", "xmp", "comment"})
            self.left_out = Counter({"pictures": frames - self.count, "other parts": int(has_metadata)})

    def render(self, index: int) -> Image.Image:
        """Return a page as a viewer shows it on white. Its `info` holds only its resolution."""
        with self._opened() as frame:
            frame.seek(index)
            check_pixels(*frame.size)
            image = ImageOps.exif_transpose(frame)
            if image.mode[0] in "IF":  # Pillow would cut these deep greys off at 255
                values = np.asarray(image, np.float32).clip(0)
                image = Image.fromarray((values * (255 / (values.max() or 1))).astype(np.uint8))
            page = Image.new("L" if image.mode in ("1", "L", "LA") else "RGB", image.size, "white")
            image = image.convert("RGBA")
            page.paste(image, mask=image)
            dpi = tuple(map(float, frame.info.get("dpi", ())))
            page.info = {"dpi": dpi} if dpi and all(1 < each < 10_000 for each in dpi) else {}
            return page

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        try:
            with warnings.catch_warnings(action="ignore"):  # they are about size, or metadata that is not kept
                yield Image.open(self._stream, formats=("PNG", "JPEG", "TIFF"))
        except Image.DecompressionBombError:
            raise PageError(f"has more than {MAX_PIXELS:,} pixels. Save it at a smaller size.") from None
        except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, struct.error):
            raise PageError("is damaged, or is not a PNG, JPEG or TIFF image. Open it and save it again.") from None


def _has_frame(image: Image.Image, index: int) -> bool:
    if image.format != "TIFF":
        return index < getattr(image, "n_frames", 1)
    try:
        image.seek(index)  # `n_frames` would walk through any number of pages
    except EOFError:
        return False
    return True


def write_images(pages: Iterable[Image.Image], kind: str, target: BinaryIO) -> None:
    if kind != "TIFF":
        for page in pages:
            page.save(target, kind, quality=90, **_resolution(page))
        return
    tiff = TiffImagePlugin.AppendingTiffWriter(target)
    for page in pages:
        page.save(tiff, kind, compression="tiff_lzw", **_resolution(page))
        tiff.newFrame()


def _resolution(page: Image.Image) -> dict[str, Any]:
    return {"dpi": page.info["dpi"]} if page.info else {}
