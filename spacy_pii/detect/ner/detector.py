"""From tag probabilities to findings in the original text."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from spacy_pii.detect.ner.iob import decode
from spacy_pii.detect.ner.repeats import repeats
from spacy_pii.detect.ner.windows import Pieces, Splitter
from spacy_pii.findings import Finding
from spacy_pii.text.folding import fold

DEFAULT_THRESHOLD = 0.5

#: Takes the ids of some windows, and gives a row for each piece of each window.
Network = Callable[[list[list[int]]], Sequence[NDArray[np.float32]]]


def stitch(pieces: Pieces, rows: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
    """One row for each piece of the text, from the window in which it has context on both sides."""
    windows = zip(pieces.windows, rows, strict=True)
    return np.concatenate([row[1 + w.keep_start - w.start : 1 + w.keep_end - w.start] for w, row in windows])


def find(text: str, splitter: Splitter, network: Network, labels: Sequence[str], threshold: float) -> list[Finding]:
    """What a tagger finds in a text, with the recurrences of its names."""
    plain = fold(text)
    pieces = splitter.split(plain.text)
    if not pieces.ids:
        return []
    findings = decode(plain.text, pieces.offsets, stitch(pieces, network(splitter.inputs(pieces))), labels, threshold)
    findings += repeats(plain.text, findings, splitter.is_common)
    if plain.text == text:
        return findings
    spans = (plain.span(finding.start_char, finding.end_char) for finding in findings)
    return [replace(f, start_char=start, end_char=end) for f, (start, end) in zip(findings, spans, strict=True)]
