"""IOB tags on wordpieces, to and from character spans.

Tag 0 is outside; label `i` has the tags `2i + 1` (begin) and `2i + 2` (inside).
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from spacy_pii.findings import Finding
from spacy_pii.labels import ON_REQUEST
from spacy_pii.lang.vocabulary import MARKS

#: The tag of a piece that counts neither way.
IGNORED = -1

# Two characters of one word. Chinese and Japanese have no spaces, so there only a run of katakana counts as a word.
_INSIDE_WORD = re.compile(rf"(?:[^\W_\u3005\u3040-\u30ff\u3400-\u9fff]|[{MARKS}]){{2}}|[\u30a1-\u30fa\u30fc]{{2}}")


def encode(
    offsets: Sequence[tuple[int, int]], spans: Iterable[tuple[int, int, str]], labels: Sequence[str]
) -> NDArray[np.int64]:
    """The tag of each piece. A span whose label is not among `labels` is ignored; the longest span wins.

    >>> encode([(0, 2), (3, 6), (6, 8), (9, 12)], [(3, 8, "PERSON"), (9, 12, "IGNORE")], ["PERSON"]).tolist()
    [0, 1, 2, -1]
    """
    tags = np.zeros(len(offsets), dtype=np.int64)
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    for start, end, label in sorted(spans, key=lambda span: (span[2] in labels, span[1] - span[0])):
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if label not in labels:
            tags[first:last] = IGNORED
        elif first < last:
            tags[first:last] = 2 * labels.index(label) + 2
            tags[first] -= 1
    return tags


def decode(
    text: str,
    offsets: Sequence[tuple[int, int]],
    probabilities: NDArray[np.float32],
    labels: Sequence[str],
    threshold: float,
) -> list[Finding]:
    """Turn each piece's tag probabilities into predictions of whole words, which the filters then check.

    A piece is flagged when its labels together reach the threshold, so that doubt between PERSON and ORG
    hides nothing. The labels that are off by default are summed apart from the others. A finding's score is
    the mean of that sum over its pieces.
    """
    begin, inside = probabilities[:, 1::2], probabilities[:, 2::2]
    findings = []
    for group in (begin + inside) * _groups(tuple(labels)):
        total = group.sum(axis=1)
        if not (flagged := list(_flagged(text, offsets, total, threshold))):
            continue
        begins, best = (begin.sum(axis=1) > inside.sum(axis=1)).tolist(), group.argmax(axis=1).tolist()
        for start, end, run in _runs(text, offsets, flagged, begins, best, labels):
            label = labels[group.take(run, axis=0).sum(axis=0).argmax()]
            score = min(1.0, round(float(total.take(run).sum() / len(run)), 4))
            findings.append(Finding(start, end, label, None, score, "model"))
    return findings


@lru_cache(maxsize=8)
def _groups(labels: tuple[str, ...]) -> NDArray[np.float32]:
    """Factors that keep the labels that are on by default, and factors that keep the others."""
    on_request = np.array([[label in ON_REQUEST for label in labels]], dtype=np.float32)
    return np.stack([1 - on_request, on_request])


def _flagged(
    text: str, offsets: Sequence[tuple[int, int]], total: NDArray[np.float32], threshold: float
) -> Iterator[int]:
    """The pieces that reach the threshold, if their word does: halfway between its best piece and its mean.

    Judged by its best piece alone, a long and rare word would have many chances to be a false hit.
    """

    def continues(i: int) -> bool:
        pair = text[offsets[i][0] - 1 : offsets[i][0] + 1] if 0 < i < len(offsets) else ""
        if not _INSIDE_WORD.match(pair) or pair[0].isdigit() or pair[1].isdigit():
            return False
        return not (pair[0].islower() and pair[1].isupper())

    last, reached, least = 0, False, np.float32(threshold)
    for i in (total >= threshold).nonzero()[0].tolist():
        if i >= last:
            first, last = i, i + 1
            while continues(first):
                first -= 1
            while continues(last):
                last += 1
            word = total[first:last].tolist()
            reached = (max(word) + sum(word) / len(word)) / 2 >= least
        if reached:
            yield i


def _runs(
    text: str,
    offsets: Sequence[tuple[int, int]],
    flagged: list[int],
    begins: list[bool],
    best: list[int],
    labels: Sequence[str],
) -> Iterator[tuple[int, int, list[int]]]:
    """Join flagged pieces into runs of whole words: their start, their end and their pieces."""
    start = end = 0
    run: list[int] = []
    for i in flagged:
        left, right = offsets[i]
        while left < right and text[left].isspace():
            left += 1
        if left == right:
            continue
        if run and left >= end:
            gap = text[end:left]
            same = best[i] == best[run[-1]]
            one_name = same and gap in ("", " ") and labels[best[i]] == "PERSON" and text[end - 1] not in ",;"
            inside = same and not begins[i] and (i == run[-1] + 1 or gap in ("", " ", "-"))
            if not (one_name or inside):
                yield start, end, run
                run = []
        if not run:
            start = left
            while start > end and _INSIDE_WORD.match(text, start - 1):
                start -= 1
        run.append(i)
        if right > end:
            end = right
            while _INSIDE_WORD.match(text, end - 1):
                end += 1
    if run:
        yield start, end, run
