"""Stretches of text that lie apart in a file, read as one text."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from spacy_pii.cells import Edit
from spacy_pii.formats.base import Edits, Piece
from spacy_pii.text.codings import parts_with_whole_blocks


class JoinedText:
    """A replacement that spans several stretches goes into the first, and the others lose their share."""

    def __init__(self, place: str) -> None:
        self._place, self._pieces = place, 0
        self._texts: list[str] = []
        self._starts: list[int] = []
        self._ends: list[int] = []

    def add(self, text: str, before: str = "") -> int:
        """Add a stretch and return its number. `before` is read but never written, such as a line end or a cue."""
        self._starts.append((self._ends[-1] if self._ends else 0) + len(before))
        self._ends.append(self._starts[-1] + len(text))
        self._texts.append(before + text)
        return len(self._texts) - 1

    def pieces(self) -> Iterator[Piece]:
        for part in parts_with_whole_blocks(self._texts):
            self._pieces += 1
            yield Piece(part.text, part.offset, self._place, part.before, part.after)

    def take(self, edited: Iterator[tuple[Any, Edits]]) -> dict[int, list[Edit]]:
        """Take this text's pieces from `edited`, and return the edits to each stretch by its number."""
        shared: dict[int, list[Edit]] = {}
        position = 0
        for _ in range(self._pieces):
            piece, [edits] = next(edited)
            for start, end, new in sorted(edits):
                start, end = max(position, start + piece.offset), end + piece.offset
                number, position = bisect_right(self._ends, start), max(position, end)
                while start < end and number < len(self._starts) and (first := self._starts[number]) < end:
                    inside = Edit(max(start, first) - first, min(end, self._ends[number]) - first, new)
                    if inside.start < inside.end:
                        shared.setdefault(number, []).append(inside)
                        new = ""
                    number += 1
        return shared
