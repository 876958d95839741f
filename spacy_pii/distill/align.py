"""A teacher's quotes, found again in the text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from spacy_pii.gold.labelled import IGNORE, Mark

_RUN = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+|\d+")
_SIMILAR = 0.85

Stretch = tuple[int, int]


def align(text: str, quotes: Iterable[tuple[str, str]]) -> tuple[Mark, ...] | None:
    """Mark every mention of each quote with its label. None means that some quote is not in the text.

    >>> [(span.start, span.end) for span in align("Ask Zoë  Berg. Berg knows.", [("Zoe Berg", "P"), ("Berg", "P")])]
    [(4, 13), (15, 19)]
    >>> align("Ask Zoë.", [("John Doe", "PERSON")]) is None
    True
    """
    labels: dict[str, list[str]] = {}
    for quote, label in quotes:
        labels.setdefault(quote.strip(), []).append(label)
    runs = [run.span() for run in _RUN.finditer(text)]
    inside_a_run = {at for start, end in runs for at in range(start + 1, end)}
    marks: list[Mark] = []
    for quote in sorted(labels, key=len, reverse=True):
        exact = [at.span() for at in re.finditer(re.escape(quote), text) if inside_a_run.isdisjoint(at.span())]
        found = quote and (exact or _similar(text, runs, quote))
        if not found:
            return None
        free = [(s, e) for s, e in found if not any(mark.start <= s and e <= mark.end for mark in marks)]
        for (start, end), label in zip(free, _labels(quote, labels[quote], len(free)), strict=True):
            marks += _beside(marks, Mark(start, end, label), text)
    return tuple(sorted(marks, key=lambda mark: mark.start))


def _labels(quote: str, listed: list[str], mentions: int) -> list[str]:
    """A label for each mention. Teachers often list a recurring name once, but "45" may be an age and a dose."""
    if len(listed) >= mentions:
        return listed[:mentions]
    if quote.isdigit() and len(quote) < 4:
        return [IGNORE] * mentions
    return listed + listed[-1:] * (mentions - len(listed))


def _beside(marks: list[Mark], new: Mark, text: str) -> list[Mark]:
    """What is left of a mark that longer ones partly cover."""
    start = max([new.start, *(mark.end for mark in marks if mark.start <= new.start < mark.end)])
    end = min([new.end, *(mark.start for mark in marks if mark.start < new.end <= mark.end)])
    rest = re.compile(r"\S(?:.*\S)?", re.DOTALL).search(text, start, end)
    return [Mark(*rest.span(), new.label)] if rest else []


def _similar(text: str, runs: list[Stretch], quote: str) -> list[Stretch]:
    """The stretches most like a quote, whatever their case, accents and punctuation. Their digits must be its own."""
    wanted = "".join(map(_bare, _RUN.findall(quote)))
    digits = re.sub(r"\D", "", wanted)
    matcher = SequenceMatcher(b=wanted, autojunk=False)
    scores: dict[Stretch, float] = {}
    for stretch, candidate in _candidates(text, runs, len(wanted)):
        matcher.set_seq1(candidate)
        if re.sub(r"\D", "", candidate) == digits and matcher.quick_ratio() >= _SIMILAR:
            scores[stretch] = matcher.ratio()
    best = max([_SIMILAR, *scores.values()])
    return [stretch for stretch, score in scores.items() if score == best]


def _candidates(text: str, runs: list[Stretch], length: int) -> Iterator[tuple[Stretch, str]]:
    """Each sequence of whole runs that has about `length` letters and digits."""
    bare = [_bare(text[start:end]) for start, end in runs]
    for first in range(len(runs)):
        candidate = ""
        for last in range(first, len(runs)):
            candidate += bare[last]
            if len(candidate) > length * 1.4:
                break
            if len(candidate) >= length * 0.7:
                yield (runs[first][0], runs[last][1]), candidate


def _bare(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", word.casefold()) if char.isalnum())
