"""`restore` on a file. Records go cell by cell, since an original may hold a comma or a quote."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from spacy_pii.cells import Edit
from spacy_pii.formats.base import Edits, Format, Piece, Unit
from spacy_pii.restoring.restorer import Restorer


def restored(restorer: Restorer, document: Format[Any]) -> Iterator[tuple[Unit, Edits]]:
    """Yield each unit with the edits that put its originals back."""
    for unit, following in pairwise(chain(document.read(), [None])):
        assert unit is not None
        if isinstance(unit, Piece):  # the restorer holds back what may go on in the text's next piece
            goes_on = isinstance(following, Piece) and following.offset > 0
            texts = [(unit.text, restorer.feed(unit.text) + ("" if goes_on else restorer.flush()))]
        elif unit.fault:
            raise unit.error(document.file_name, unit.fault)
        else:
            texts = [(cell.text, restorer.restore(cell.text)) for cell in unit.cells]
        yield unit, [[Edit(0, len(old), new)] if new != old else [] for old, new in texts]
