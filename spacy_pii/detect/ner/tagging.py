"""Run a model over the windows of a text, for one row of tag probabilities for each wordpiece."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from spacy_pii.detect.ner.iob import decode
from spacy_pii.detect.ner.windows import Pieces, Splitter
from spacy_pii.findings import Finding


class Model(Protocol):
    """An export, or the tagger that is being trained."""

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def splitter(self) -> Splitter: ...

    def probabilities(self, windows: list[list[int]]) -> Sequence[NDArray[np.float32]]:
        """Return a row for each piece of each window."""


class Tagged(NamedTuple):
    """A model's answer for a text, which can be read at any threshold."""

    text: str
    offsets: Sequence[tuple[int, int]]
    probabilities: NDArray[np.float32]
    labels: Sequence[str]

    def predictions(self, threshold: float) -> list[Finding]:
        return decode(self.text, self.offsets, self.probabilities, self.labels, threshold) if self.offsets else []


def tag(model: Model, text: str) -> Tagged:
    pieces = model.splitter.split(text)
    rows = stitch(pieces, model.probabilities(model.splitter.inputs(pieces))) if pieces.ids else np.empty(0, np.float32)
    return Tagged(text, pieces.offsets, rows, model.labels)


def stitch(pieces: Pieces, rows: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
    """Return one row for each piece of the text, from the window in which it has context on both sides."""
    windows = zip(pieces.windows, rows, strict=True)
    return np.concatenate([row[1 + w.keep_start - w.start : 1 + w.keep_end - w.start] for w, row in windows])
