"""The formats that are read page by page. A page is one piece of text."""

import io
import pickle
import zlib
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, BinaryIO

from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Format, Options, Piece
from spacy_pii.formats.pages.layout import MAX_PAGES, Layout, PageError, Word, edit_words

if TYPE_CHECKING:
    from PIL.Image import Image


class _Pages(Format[Piece]):
    """A page is rendered once to be read and again to be written, so that only one image is in memory."""

    units, needs_cap = (Piece,), True

    def __init__(self, stream: BinaryIO, file_name: str, options: Options) -> None:
        super().__init__(stream if stream.seekable() else io.BytesIO(stream.read()), file_name, options)
        if not (find_spec("pypdfium2") and find_spec("PIL")):
            raise InputError(f'{file_name} needs the extra for PDF files and images: pip install ".[documents]"')
        from spacy_pii.formats.pages.ocr import Ocr

        self._ocr = Ocr(options.lang)
        self._bytes = self.stream.seek(0, io.SEEK_END)
        self.stream.seek(0)
        with self._reading():
            self._count = self._open()
            if self._count > MAX_PAGES:
                raise PageError(f"has more than {MAX_PAGES:,} pages. Split it into smaller files.")
        #: Compressed, since `detect` never takes them out.
        self._layouts: dict[int, bytes] = {}
        #: The angle of the text on each scanned page that has been painted on.
        self._painted_scans: dict[int, int] = {}

    @abstractmethod
    def _open(self) -> int:
        """Open the file, and return its number of pages."""

    @abstractmethod
    def _layout(self, index: int) -> Layout: ...

    def read(self) -> Iterator[Piece]:
        for index in range(self._count):
            with self._reading(index):
                layout = self._layout(index)
            self._layouts[index] = zlib.compress(pickle.dumps(layout))
            yield Piece(layout.text, place=f"page {index + 1}")

    def size(self, unit: Piece) -> int:
        return self._bytes // self._count

    def _take_layout(self, index: int) -> Layout:
        layout: Layout = pickle.loads(zlib.decompress(self._layouts.pop(index)))
        return layout

    def _paint(self, index: int, image: "Image", layout: Layout, edits: Edits) -> list[Word]:
        from spacy_pii.formats.pages.painting import paint

        items = edit_words(layout.words, edits[0])
        layout.left_out["illegible words"] = sum(isinstance(item, Word) and not item.is_legible for item in items)
        self.left_out += layout.left_out
        if layout.is_scan and edits[0]:
            self._painted_scans[index] = layout.words[0].angle
        return paint(image, items, self.left_out)

    def _read_again(self, index: int, image: "Image") -> str:
        with self._reading(index):
            return Layout(self._ocr.recognize(image, self._painted_scans[index])).text

    @contextmanager
    def _reading(self, index: int | None = None) -> Iterator[None]:
        try:
            yield
        except PageError as error:
            place = "" if index is None else f": page {index + 1}"
            raise InputError(f"{self.file_name}{place} {error}") from None


class Pdf(_Pages):
    name, endings = "pdf", (".pdf",)

    def _open(self) -> int:
        from spacy_pii.formats.pages.pdf_reader import PdfReader

        self._reader = PdfReader(self.stream, self._ocr, keep_pictures=self.options.keep_pictures)
        return self._reader.count

    def _layout(self, index: int) -> Layout:
        return self._reader.layout(index)

    def write(self, edited: Iterable[tuple[Piece, Edits]], target: BinaryIO) -> None:
        from spacy_pii.formats.pages.pdf_writer import PdfWriter

        writer = PdfWriter(target)
        for index, (_, edits) in enumerate(edited):
            layout = self._take_layout(index)
            image, size = self._reader.render(index, is_scan=layout.is_scan)
            writer.add(image, size, self._paint(index, image, layout, edits), is_scan=layout.is_scan)
        writer.finish()
        self.left_out += self._reader.left_out

    def unpack(self, output: BinaryIO) -> Iterator[str]:
        from spacy_pii.formats.pages.pdf_reader import PdfReader

        reader = PdfReader(output, self._ocr, keep_pictures=True)
        for index in range(reader.count):
            yield reader.text(index)
            if index in self._painted_scans:
                yield self._read_again(index, reader.render(index, is_scan=True)[0])


class Scan(_Pages):
    name, endings = "image", (".png", ".jpg", ".jpeg", ".tif", ".tiff")

    def _open(self) -> int:
        from spacy_pii.formats.pages.image_files import ImageReader

        self._reader = ImageReader(self.stream)
        return self._reader.count

    def _layout(self, index: int) -> Layout:
        from spacy_pii.formats.pages.photos import is_paper, read_unless_photo

        image, keep = self._reader.render(index), self.options.keep_pictures
        words = (
            self._ocr.read_scan(image) if is_paper(image) else read_unless_photo(image, self._ocr, keep_pictures=keep)
        )
        return Layout([], left_out=Counter(pictures=int(not keep))) if words is None else Layout(words, is_scan=True)

    def write(self, edited: Iterable[tuple[Piece, Edits]], target: BinaryIO) -> None:
        from spacy_pii.formats.pages.image_files import write_images
        from spacy_pii.formats.pages.painting import GREY

        def pages() -> Iterator["Image"]:
            for index, (_, edits) in enumerate(edited):
                image, layout = self._reader.render(index), self._take_layout(index)
                if layout.left_out["pictures"]:
                    image.paste(GREY, (0, 0, *image.size))
                self._paint(index, image, layout, edits)
                yield image

        write_images(pages(), self._reader.kind, target)
        self.left_out += self._reader.left_out

    def unpack(self, output: BinaryIO) -> Iterator[str]:
        from spacy_pii.formats.pages.image_files import ImageReader

        reader = ImageReader(output)
        for index in self._painted_scans:
            yield self._read_again(index, reader.render(index))
