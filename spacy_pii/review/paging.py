"""Cut a document into pages that are quick to examine and to draw."""

from collections.abc import Iterable
from typing import NamedTuple

from spacy_pii.formats.base import Unit, texts_of

PAGE_CHARACTERS = 8_000
#: The room that a text takes besides its characters.
_FRAME = 40


class Position(NamedTuple):
    """An offset into one text of one unit. The first two are indexes."""

    unit: int
    cell: int = 0
    offset: int = 0


def page_edges(units: Iterable[Unit]) -> list[Position]:
    """Return where each page starts, and where the last one ends. A record that fits on a page is not cut.

    >>> from spacy_pii.formats.base import Piece
    >>> [edge.offset for edge in page_edges([Piece("A line of text.\\n" * 1500)])]
    [0, 8000, 16000, 0]
    """
    edges, used, index = [Position(0)], 0, -1
    for index, unit in enumerate(units):
        texts = texts_of(unit)
        needed = sum(map(len, texts)) + _FRAME * len(texts)
        for cell, text in enumerate(texts):
            if used > PAGE_CHARACTERS or (not cell and needed <= PAGE_CHARACTERS < used + needed):
                edges.append(Position(index, cell))
                used = 0
            offset = 0
            while len(text) - offset > 1.25 * PAGE_CHARACTERS:
                offset, used = _cut(text, offset + PAGE_CHARACTERS), 0
                edges.append(Position(index, cell, offset))
            used += len(text) - offset + _FRAME
    return [*edges, Position(index + 1)]


def _cut(text: str, end: int) -> int:
    places = (text.rfind(mark, end - PAGE_CHARACTERS // 4, end) for mark in "\n\r ")
    return next((at + 1 for at in places if at >= 0), end)
