"""Plain text, and the base of the formats that are one encoded text."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from spacy_pii.cells import apply_edits
from spacy_pii.formats.base import Edits, Format, Options, Piece, U
from spacy_pii.formats.decoding import encode, read_text
from spacy_pii.text.codings import parts_with_whole_blocks


class TextFormat(Format[U]):
    """A file whose units add up to its text. It is written in the encoding that it came in."""

    encoding: str

    def __init__(self, stream: BinaryIO, file_name: str, options: Options) -> None:
        super().__init__(stream, file_name, options)
        self.encoding, self._bom, self.chunks = read_text(stream, file_name, options.encoding, options.code_pages)

    @abstractmethod
    def apply(self, unit: U, edits: Edits) -> str:
        """Return a unit as it is written in the file, with its edits made."""

    def write(self, edited: Iterable[tuple[U, Edits]], target: BinaryIO) -> None:
        target.write(self._bom.encode(self.encoding))
        for unit, edits in edited:
            target.write(encode(self.apply(unit, edits), self.encoding, self.file_name, exact=self.options.restores))

    def size(self, unit: U) -> int:
        return len((unit.text if isinstance(unit, Piece) else unit.raw).encode(self.encoding))


class PlainText(TextFormat[Piece]):
    name, endings, units = "text", (".txt",), (Piece,)

    def read(self) -> Iterator[Piece]:
        part = None
        for part in parts_with_whole_blocks(self.chunks):
            yield Piece(part.text, part.offset, before=part.before, after=part.after)
        if part is None:
            yield Piece("")

    def apply(self, unit: Piece, edits: Edits) -> str:
        return apply_edits(unit.text, *edits)
