"""The word before "et al." is a surname, and "et al." is no part of any name."""

import re
from collections.abc import Iterator

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.detect.filters.machine import unpainted
from spacy_pii.findings import Finding, paint
from spacy_pii.lang.tables import words

#: "et Al" is French for "and Al".
_ET_AL = re.compile(r"\b(?:et\.?\s{1,2}al|ET\.?\s{1,2}AL|Et\.? Al(?=\.))(?![\w-])")
#: A surname, perhaps with initials after it.
_AUTHOR = re.compile(
    r"(?<![\w'-])(?![a-z]+[ ,])"
    r"([^\W\d_](?:[^\W\d_]|['-]){1,40}(?:,? [A-Z](?:[. -]{0,2}[A-Z]){0,2})?)(?:(?<=[A-Z])\.)?,?\s{1,2}\Z"
)
_REACH = 60


def cited_authors(evidence: Evidence) -> Iterator[Finding]:
    """The surnames before "et al.", also those that are everyday words, such as Du, He and May."""
    for mark in _ET_AL.finditer(evidence.text):
        author = _AUTHOR.search(evidence.text, max(0, mark.start() - _REACH), mark.start())
        if author and not author[1].islower():
            yield Finding(*author.span(1), "PERSON", None, 0.9, "model")


def fit_to_citations(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Cut "et al" out of each prediction, and take the surname before it for nothing else."""
    text = evidence.text
    if not (spans := [mark.span() for mark in _ET_AL.finditer(text)]):
        yield from predictions
        return
    marks = paint(len(text), spans)
    authors = {author.end_char: author.start_char for author in cited_authors(evidence)}
    for piece in (piece for prediction in predictions for piece in unpainted(prediction, text, marks)):
        start = authors.get(piece.end_char, -1)
        before = text[piece.start_char : max(start, 0)].strip().lower()
        is_in_name = before and (
            not evidence.is_common(before) or evidence.is_name(before) or before in words("particles")
        )
        if start < piece.start_char or is_in_name:
            yield piece
        else:  # as in "As Du et al. show"
            yield Finding(start, piece.end_char, "PERSON", None, piece.score, piece.source)
