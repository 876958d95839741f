"""Stretches of text that lie apart in a file, read as one text, with each edit put back where it belongs."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from spacy_pii.cells import Edit
from spacy_pii.findings import paint
from spacy_pii.formats.base import Edits, Piece
from spacy_pii.text.codings import parts_with_whole_blocks

_SPACES = re.compile(r"(\s+)")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class JoinedText:
    """A new word goes into the stretch where the old one starts, so it keeps that font and that line.

    >>> joined = JoinedText()
    >>> for owner, text in enumerate(["Dear An", "na ", "Berg"]): joined.add(text, owner)
    >>> {owner: [edit.new for edit in own] for owner, own in joined.share([Edit(5, 14, "Eva Lund")]).items()}
    {0: ['Eva'], 1: ['', ' '], 2: ['Lund']}
    """

    def __init__(self, place: str | None = None) -> None:
        self._place, self._pieces = place, 0
        self._texts: list[str] = []
        self._owners: list[object] = []
        self._starts = [0]

    def add(self, text: str, owner: object = None) -> None:
        """A stretch without an owner is read but never written. An owner may occur twice: its first edit stands."""
        if text:
            self._texts.append(text)
            self._owners.append(owner)
            self._starts.append(self._starts[-1] + len(text))

    @property
    def text(self) -> str:
        return "".join(self._texts)

    def pieces(self) -> Iterator[Piece]:
        for part in parts_with_whole_blocks(self._texts):
            self._pieces += 1
            fixed = tuple(self._fixed(part.offset, part.offset + len(part.text) + len(part.after)))
            yield Piece(part.text, part.offset, self._place, part.before, part.after, fixed=fixed)

    def _fixed(self, low: int, high: int) -> Iterator[tuple[int, int]]:
        for at in range(bisect_right(self._starts, low) - 1, bisect_right(self._starts, high - 1)):
            if self._owners[at] is None and not self._texts[at].isspace():
                yield max(self._starts[at], low) - low, min(self._starts[at + 1], high) - low

    def take(self, edited: Iterator[tuple[Any, Edits]]) -> dict[Any, list[Edit]]:
        """Take this text's pieces from `edited`, and return the edits to each owner's stretch."""
        return self.share(whole_edits(islice(edited, self._pieces)))

    def share(self, edits: Iterable[Edit]) -> dict[Any, list[Edit]]:
        """Return the edits to each owner's stretch, given those to the whole text."""
        whole, shared = self.text, dict[object, dict[int, str]]()
        for start, end, new in (word for edit in edits for word in _by_word(whole, edit)):
            for position in range(start, end):
                at = bisect_right(self._starts, position) - 1
                if (owner := self._owners[at]) is not None:
                    shared.setdefault(owner, {}).setdefault(position - self._starts[at], _NOT_IN_XML.sub("", new))
                    new = ""
        return {owner: _as_edits(characters) for owner, characters in shared.items()}


def whole_edits(edited: Iterable[tuple[Any, Edits]]) -> list[Edit]:
    """Return the edits to a text, given those to its pieces."""
    whole: list[Edit] = []
    for piece, [edits] in edited:
        for start, end, new in sorted(edits):
            start = max(start + piece.offset, whole[-1].end if whole else 0)
            whole += [Edit(start, end + piece.offset, new)] * (start < end + piece.offset)
    return whole


def as_written(piece: Piece, edits: Iterable[Edit]) -> list[Edit]:
    """Return what becomes of a piece's edits, given that its `fixed` spans stay.

    >>> as_written(Piece("Ann To: Lee", fixed=((4, 8),)), [Edit(0, 11, "Eva von Lund")])
    [Edit(start=0, end=4, new='Eva '), Edit(start=8, end=11, new='Lund')]
    """
    text, written = piece.text + piece.after, []
    is_fixed = paint(len(text), piece.fixed)
    for edit in edits:
        if is_fixed.find(1, edit.start, edit.end) < 0:
            written.append(edit)
            continue
        joined, old = JoinedText(), text[edit.start : edit.end]
        for at, character in enumerate(old, edit.start):
            joined.add(character, None if is_fixed[at] else at)
        shared = joined.share([Edit(0, len(old), edit.new)])
        for run in re.finditer(b"\0+", is_fixed[edit.start : edit.end]):
            start, end = edit.start + run.start(), edit.start + run.end()
            written.append(Edit(start, end, "".join(shared[at][0].new for at in range(start, end))))
    return written


def _by_word(text: str, edit: Edit) -> Iterator[Edit]:
    """Pair old and new words. The last pair takes what is left of either."""
    old, new = _SPACES.split(text[edit.start : edit.end]), _SPACES.split(edit.new)
    last, start = min(len(old), len(new)) - 1 if all(old) else 0, edit.start
    for old_word, new_word in zip(old[:last], new, strict=False):
        yield Edit(start, start + len(old_word), new_word)
        start += len(old_word)
    yield Edit(start, edit.end, "".join(new[last:]))


def _as_edits(characters: dict[int, str]) -> list[Edit]:
    """Join the changes to single characters."""
    edits: list[Edit] = []
    for at, new in sorted(characters.items()):
        if edits and edits[-1].end == at and not new:
            edits[-1] = edits[-1]._replace(end=at + 1)
        else:
            edits.append(Edit(at, at + 1, new))
    return edits
