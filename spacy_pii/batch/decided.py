"""The decisions on one document, and their share in each of its units."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spacy_pii.batch.places import Place, numbered, places_of
from spacy_pii.cells import Edit
from spacy_pii.detect.cells import outside
from spacy_pii.detect.parts import Share
from spacy_pii.engine.corrections import Correction, correct, to_replace
from spacy_pii.findings import OVERLAP, Finding
from spacy_pii.formats.base import Piece, Unit
from spacy_pii.text.folding import fold

#: The corrections of each cell of a unit, or nothing if it has none. A piece counts as one cell.
Corrections = Sequence[Sequence[Correction]]
_LEAST_SOUGHT = 3


class Decided(NamedTuple):
    """`step` is that at which a person marked the document as reviewed."""

    spans: Mapping[Place, Sequence[Correction]] = {}
    is_reviewed: bool = False
    step: int = 0

    def of(self, number: int, unit: Unit) -> Corrections:
        """Return the corrections of a unit that `numbered` has yielded, with offsets into its own texts."""
        if not self.spans:
            return ()
        if isinstance(unit, Piece):
            low, high = unit.offset, unit.offset + len(unit.text) + len(unit.after)
            near = (c for c in self.spans.get(Place(unit.place), ()) if low < c.end and c.start < high)
            own = [tuple(c._replace(start=c.start - low, end=c.end - low) for c in near)]
        else:
            own = [tuple(self.spans.get(place, ())) if place else () for place in places_of(number, unit)]
        return tuple(own) if any(own) else ()

    def hidden_values(self, units: Iterable[Unit]) -> Iterator[tuple[str, str]]:
        """Yield each hidden value that is long enough to be sought in the names of files, with its label."""
        for number, unit in numbered(units):
            texts = [unit.text + unit.after] if isinstance(unit, Piece) else [cell.text for cell in unit.cells]
            for text, own in zip(texts, self.of(number, unit), strict=False):
                marks = to_replace(correct(text, [], (c for c in own if c.start >= 0 and c.end <= len(text))))
                values = ((text[slice(*mark.span)], mark.label) for mark in marks)
                yield from (each for each in values if sum(map(str.isalnum, fold(each[0]).text)) >= _LEAST_SOUGHT)


def correct_part(piece: Piece, share: Share, corrections: Sequence[Correction]) -> tuple[str, Share]:
    """Return the text that a part of a long text now writes, and its marks.

    What is hidden across a cut belongs to the earlier part. Both parts work out its end from the same corrections.
    """
    found, length = share.findings, len(piece.text)
    taken = min(_reach(corrections, share.taken), OVERLAP, length) if piece.offset else 0
    text = (piece.text + piece.after)[: _reach(corrections, max(length, found[-1].end_char if found else 0))]
    if taken > share.taken:
        found = list(outside(text, found, [Finding(0, taken, "")]))
    clipped = (c._replace(start=max(c.start, taken), end=min(c.end, len(text))) for c in corrections)
    return text, Share(correct(text, found, (c for c in clipped if c.start < c.end)), taken)


def with_kept_overhang(text: str, length: int, edits: list[Edit]) -> list[Edit]:
    """The next part leaves out the `text` past `length`, so what stays of it must be written as edits."""
    gaps, position = [], length
    for start, end, _ in [*edits, Edit(len(text), len(text), "")]:
        if start > position:
            gaps.append(Edit(position, start, text[position:start]))
        position = max(position, end)
    return sorted([*edits, *gaps]) if gaps else edits


def _reach(corrections: Sequence[Correction], position: int) -> int:
    for correction in sorted(corrections, key=lambda c: c.start):
        if correction.decision == "hide" and correction.start < position < correction.end:
            position = correction.end
    return position
