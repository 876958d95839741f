"""The plain text of a message, read as it was typed: without quote marks, and with wrapped lines joined."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import BinaryIO

from spacy_pii.cells import Edit, apply_edits
from spacy_pii.formats.base import Edits, Format, Options, Piece
from spacy_pii.formats.decoding import read_text
from spacy_pii.formats.joined import JoinedText

_LINE = re.compile(r"(?P<marks>(?> {0,3}>(?: ?>)* ?)?)(?P<text>[^\r\n]*)(?:\r\n?|\n|\Z)")
#: Mail programs wrap lines somewhere between these columns, or a little later.
_NARROWEST, _WIDEST = 40, 65
#: A line of words, and no row of a table.
_PROSE = re.compile(r"\S+(?: {1,2}\S+)+ ?")
_FIELD = re.compile(r"[\w-]+(?: [\w-]+)?: ")
#: A word that starts neither an item of a list nor a field such as "Phone:".
_FIRST_WORD = re.compile(rf"(?![-*•]+ |\d\d?[.)] |{_FIELD.pattern})\S+")


class MailText(Format[Piece]):
    """`flowed` has those of the parameters `format=flowed` and `delsp=yes` that the part has (RFC 3676)."""

    name, units = "mail text", (Piece,)

    def __init__(self, stream: BinaryIO, file_name: str, options: Options, flowed: dict[str, str]) -> None:
        super().__init__(stream, file_name, options)
        self._source = "".join(read_text(stream, file_name, "utf-8", ()).chunks)
        self._flowed, self._text = flowed, JoinedText()

    def read(self) -> Iterator[Piece]:
        lines = (line for line in _LINE.finditer(self._source) if line[0])
        for _, group in groupby(lines, key=lambda line: (line["marks"].count(">"), not line["text"].strip())):
            paragraph = list(group)
            width = min(max(_NARROWEST, *(len(line["text"]) for line in paragraph)), _WIDEST)
            for line, following in zip(paragraph, [*paragraph[1:], None], strict=True):
                text, gap = line["text"], "\n"
                if following and self._flowed and text.endswith(" ") and text != "-- ":
                    text, gap = text[:-1], "" if "delsp" in self._flowed else " "
                elif following and is_wrapped(text, following["text"], width):
                    text, gap = text.rstrip(), " "
                self._text.add(text, (line.start("text"), text))
                self._text.add(gap)
        return self._text.pieces()

    def write(self, edited: Iterable[tuple[Piece, Edits]], target: BinaryIO) -> None:
        shared = self._text.take(iter(edited)).items()
        changes = (Edit(start, start + len(text), apply_edits(text, edits)) for (start, text), edits in shared)
        target.write(apply_edits(self._source, changes).encode())


def is_wrapped(line: str, following: str, width: int = _NARROWEST) -> bool:
    """Return whether a line ends only because the next word did not fit. A field runs on only if it is long."""
    width = _WIDEST if _FIELD.match(line) else width
    word = _FIRST_WORD.match(following)
    return bool(word and len(line) + 1 + len(word[0]) > width and _PROSE.fullmatch(line))
