"""A vector for each span: static, in context, or of a window in which the span is marked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spacy_pii.errors import InputError, SettingError
from spacy_pii.evaluation.cluster.encoders import Encoder, exported_encoder, pretrained_encoder
from spacy_pii.evaluation.cluster.spans import Span
from spacy_pii.text.folding import fold

Vectors = NDArray[np.float32]
#: A span's first piece, and the one after its last.
Range = tuple[int, int]

#: Pieces in a window, as in the paper.
CONTEXT = 100
_PROBES = 32
_STATIC_CHARACTERS = 500  # spaCy's tokenizer is quadratic on runs of symbols


@dataclass(frozen=True, slots=True)
class Embedding:
    """One way to embed spans, as ``--embedding`` names it."""

    kind: str
    model: str = ""
    layer: int | None = None

    @classmethod
    def parse(cls, name: str) -> "Embedding":
        """
        >>> Embedding.parse("HF:google-bert/bert-base-cased@8")
        Embedding(kind='hf', model='google-bert/bert-base-cased', layer=8)
        """
        kind, _, model = (part.strip() for part in name.partition(":"))
        kind = kind.lower()
        if kind in ("hf", "wic") and (match := re.fullmatch(r"(.+)@(-?\d{1,4})", model)):
            return cls(kind, match[1], int(match[2]))
        if kind in (("spacy", "export", "hf", "wic") if model else ("bundled",)):
            return cls(kind, model)
        raise SettingError(
            "Unknown embedding. Give bundled, export:FOLDER, spacy:PIPELINE, hf:MODEL[@LAYER], wic:MODEL[@LAYER]."
        )

    def __str__(self) -> str:
        return self.kind + (f":{self.model}" if self.model else "") + ("" if self.layer is None else f"@{self.layer}")

    def embed(self, spans: Sequence[Span], advance: Callable[[int], None], context: int = CONTEXT) -> Vectors:
        """A row for each span. It is zero where the model knows nothing of the span."""
        if self.kind == "spacy":
            rows = static(self.model, spans)
        elif self.kind in ("bundled", "export"):
            rows = in_context(exported_encoder(self.model or None), spans, context)
        else:
            encoder = pretrained_encoder(self.model, self.layer)
            rows = (marked if self.kind == "wic" else in_context)(encoder, spans, context)
        vectors = []
        for row in rows:
            vectors.append(row)
            advance(1)
        return np.array(vectors, dtype=np.float32)


def static(pipeline: str, spans: Sequence[Span]) -> Iterator[Vectors]:
    """The mean vector of a span's words. A word without one counts in lower case, or not at all."""
    import spacy

    try:
        nlp = spacy.load(pipeline)
    except OSError:
        raise InputError(f"{pipeline} is neither an installed spaCy pipeline nor the folder of one.") from None
    vocab = nlp.vocab
    if not vocab.vectors.size:
        raise InputError(f"{pipeline} has no word vectors. Name an `md` or `lg` pipeline.")
    for span in spans:
        tokens = nlp.make_doc(fold(span.text[:_STATIC_CHARACTERS]).text)
        words = [token.text if token.has_vector else token.lower_ for token in tokens if not token.is_space]
        yield _mean(
            np.array([vocab.get_vector(word) for word in words if vocab.has_vector(word)]), vocab.vectors_length
        )


def in_context(encoder: Encoder, spans: Sequence[Span], context: int) -> Iterator[Vectors]:
    """The mean state of a span's pieces. Spans that lie close together are read in one window."""
    size = min(context, encoder.longest)
    drift = position_effect(encoder, spans, size)
    for ids, ranges in _pieces(encoder, spans):
        for window in windows(ranges, len(ids), size):
            states = encoder.states(ids[window.start : window.end])[len(encoder.before) :][: window.end - window.start]
            states = states - drift[: len(states)]
            for first, last in window.ranges:
                yield _mean(states[first - window.start : last - window.start], states.shape[1])


def position_effect(encoder: Encoder, spans: Sequence[Span], size: int) -> Vectors:
    """What each position in a window adds to a state. Left in, it sorts spans by where they happen to stand.

    The probes are cut from the set's text at random, so a label that always opens a document keeps its own vector.
    """
    random = np.random.default_rng(0)
    some = [spans[index] for index in np.unique(random.integers(len(spans), size=_PROBES))]
    text = [piece for ids, _ in _pieces(encoder, some) for piece in ids] or [0]
    starts = random.integers(len(text), size=_PROBES)
    probes = ([text[(start + step) % len(text)] for step in range(size)] for start in starts)
    mean = np.mean([encoder.states(probe)[len(encoder.before) :][:size] for probe in probes], axis=0)
    # A smooth curve keeps the effect of position, and drops that of the words that happened to be there.
    curves = np.polynomial.legendre.legvander(np.linspace(-1, 1, size), max(1, size // 10))
    return (curves @ np.linalg.lstsq(curves, mean - mean.mean(axis=0), rcond=None)[0]).astype(np.float32)


def marked(encoder: Encoder, spans: Sequence[Span], context: int) -> Iterator[Vectors]:
    """The mean state of a whole window, with the span between ``<t>`` and ``</t>``: XL-LEXEME's input and pooling."""
    opening, closing = (encoder.tokenizer.encode(mark, add_special_tokens=False).ids for mark in ("<t>", "</t>"))
    size = max(1, min(context, encoder.longest) - len(opening) - len(closing))
    for ids, ranges in _pieces(encoder, spans):
        for first, last in ranges:
            [(start, end, _)] = windows([(first, last)], len(ids), size)
            last = min(last, end)
            yield encoder.states([*ids[start:first], *opening, *ids[first:last], *closing, *ids[last:end]]).mean(axis=0)


class Window(NamedTuple):
    start: int
    end: int
    ranges: list[Range]


def windows(ranges: Sequence[Range], length: int, size: int) -> Iterator[Window]:
    """Windows of `size` pieces for sorted ranges. A range has a sixth of that on each side, unless it is long.

    >>> [window[:2] for window in windows([(0, 2), (70, 72), (500, 502)], 1000, 100)]
    [(0, 100), (451, 551)]
    """

    def around(group: list[Range]) -> Window:
        first, last = group[0][0], max(last for _, last in group)
        start = max(0, min(first - max(0, size - (last - first)) // 2, length - size))
        return Window(start, min(length, start + size), group)

    def fits(first: int, last: int) -> bool:
        return min(length, last + size // 6) - max(0, first - size // 6) <= size

    groups: list[list[Range]] = []
    for first, last in ranges:
        if groups and fits(groups[-1][0][0], last):
            groups[-1].append((first, last))
        else:
            groups.append([(first, last)])
    return map(around, groups)


def _pieces(encoder: Encoder, spans: Sequence[Span]) -> Iterator[tuple[list[int], list[Range]]]:
    """Each document's pieces, and which of them overlap each of its spans."""
    for _, group in groupby(spans, key=lambda span: span.number):
        own = list(group)
        plain = fold(own[0].document.text)
        encoding = encoder.tokenizer.encode(plain.text, add_special_tokens=False)
        offsets = [plain.span(*offset) for offset in encoding.offsets]
        starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
        yield encoding.ids, [(bisect_right(ends, span.start), bisect_left(starts, span.end)) for span in own]


def _mean(rows: Vectors, width: int) -> Vectors:
    return rows.mean(axis=0) if len(rows) else np.zeros(width, dtype=np.float32)
